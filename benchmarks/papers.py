"""The published formulas."""

from functools import partial

import numpy as np

import cantelli as ct
from benchmarks import peers
from benchmarks.harness import Floor, Peer, Topic
from benchmarks.inputs import Region, gaussian_pair, region
from benchmarks.peers import CONIC, CVXPY, EIGH
from cantelli.papers import cooke, frigyik_gupta

topic = Topic("The papers")

# These answer a wider question than the formula does, so only the times compare.
EXACT = Peer("CVXPY, for the exact worst case")
CHECKS = Floor("`ClassMoments` alone")
EIGH_AND_SVD = Floor("whitening + `eigh` + `svd`")


@topic.race("`cooke.upper_bound`", EXACT, [5])
def reflection_beside_cvxpy(rng, d):
    problem = region(rng, d)
    rivals = peers.each_solver(peers.union, [peers.whitened(*problem)])
    return lambda: cooke.upper_bound(*problem.checked()), *rivals


@topic.race("`cooke.upper_bound`", EIGH, [400])
def reflection_beside_floor(rng, d):
    problem = region(rng, d)
    floor = partial(peers.whiten_and_eigh, problem.A, problem.covariance)
    return lambda: cooke.upper_bound(*problem.checked()), floor


@topic.race("`cooke.vertex_form`", CVXPY, [2, 30], vertex=True)
@topic.race("`cooke.closed_form`", CVXPY, [2, 30])
def symmetric(rng, d, vertex=False):
    A, variances, reach = rng.uniform(0.1, 1, d), rng.uniform(0.1, 1, d) / d, rng.uniform(2, 4)
    b, c = 1 - 2 * A[0] * reach, A[0] * reach**2 - reach
    if vertex:
        job = partial(cooke.vertex_form, A, reach, variances)
    else:
        b, c = rng.normal(), -reach
        job = partial(cooke.closed_form, A, b, c, variances)
    Q = peers.whitened(np.diag(A), b * np.eye(d)[0], c, np.zeros(d), np.diag(variances))
    return lambda: job().value, *peers.each_solver(peers.union, [Q])


def whiten_eigh_and_svd(A, covariance):
    """Proportional covariances leave the axes free, and making them orthogonal takes an SVD."""
    peers.whiten_and_eigh(A, covariance)
    np.linalg.svd(covariance)


@topic.race("`cooke.symmetric_form`", EIGH_AND_SVD, [(2, 400)], floor=whiten_eigh_and_svd)
@topic.race("`cooke.symmetric_form`", EIGH, [(2, 400)], floor=peers.whiten_and_eigh)
def symmetric_form(rng, size, floor):
    means, (covariance, _) = gaussian_pair(rng, size[1])
    return (
        lambda: cooke.symmetric_form(ct.ClassMoments(means, [covariance, 2 * covariance])),
        partial(floor, covariance, covariance),
    )


@topic.race("`cooke.mass_at_mean`", Floor("filling its points"), [400])
def mass_at_mean(rng, d):
    job = partial(cooke.mass_at_mean, rng.uniform(0.1, 1, d), 0.1)
    return job, partial(np.ones, job().points.shape)


@topic.race("`frigyik_gupta.convex_bound`", CVXPY, [5, 30])
def convex(rng, d):
    """The region is an ellipsoid about the other class's mean."""
    (mean, center), (covariance, shape) = gaussian_pair(rng, d)
    problem = Region(-shape, 2 * shape @ center, 1 - center @ shape @ center, mean, covariance)
    rivals = peers.each_solver(peers.union, [peers.whitened(*problem)])
    return lambda: frigyik_gupta.convex_bound(*problem.checked()).value, *rivals


PAIRS = [(2, 1), (2, 100)]
# The machine's hyperplane has the least larger error, which is no less than the least total.
MACHINE = Peer("CVXPY, for the minimax hyperplane", lambda ours, theirs: ours <= theirs + 1e-4)


@topic.race("`frigyik_gupta.upper_bound`", MACHINE, PAIRS)
def linear_upper_bound(rng, size):
    pair = gaussian_pair(rng, size[1])
    rivals = peers.each_solver(peers.minimax_error, *pair)
    return lambda: frigyik_gupta.upper_bound(ct.ClassMoments(*pair)).value, *rivals


@topic.race("`frigyik_gupta.lower_bound`", CONIC, PAIRS)
def shared_point(rng, size):
    pair = gaussian_pair(rng, size[1])
    rivals = peers.each_solver(peers.pair_overlap, *pair)
    return lambda: frigyik_gupta.lower_bound(ct.ClassMoments(*pair)).value, *rivals


def means_only(classes):
    return frigyik_gupta.means_only_bound(classes.means.ravel())


@topic.race("`frigyik_gupta.means_only_bound`", CHECKS, [(2, 1)], formula=means_only)
@topic.race(
    "`frigyik_gupta.midpoint_shift`", CHECKS, [(2, 1)], formula=frigyik_gupta.midpoint_shift
)
@topic.race(
    "`frigyik_gupta.equal_prior_shift`", CHECKS, [(2, 1)], formula=frigyik_gupta.equal_prior_shift
)
def one_line(rng, size, formula):
    classes = partial(ct.ClassMoments, rng.normal(size=size[0]), np.full(size[0], rng.lognormal()))
    return lambda: formula(classes()), classes
