"""Moment sequences of one variable. A size is the order, or classes x order."""

import contextlib
from functools import partial

import cvxpy as cp
import numpy as np
from scipy.optimize import linprog

from benchmarks import peers
from benchmarks.bounds import upper, verified
from benchmarks.harness import Floor, Peer, Topic, within
from benchmarks.inputs import skewed_sample
from benchmarks.peers import CVXPY
from cantelli import univariate as uv

topic = Topic("Moment sequences")

GRID = np.linspace(-12, 12, 2000)
HIGHS = Peer("HiGHS on 2,000 atoms", within(5e-3))


class Law:
    """A skewed law's raw moments, and linear programs over the weights of the grid's atoms."""

    def __init__(self, rng, order, shift=0.0):
        powers = np.vander(skewed_sample(rng) + shift, order + 1, True)
        self.moments = powers.mean(axis=0)
        self.threshold = rng.choice(GRID[(GRID > 1.5) & (GRID < 4)])
        self._orthonormal = np.linalg.inv(np.linalg.qr(powers / np.sqrt(len(powers))).R)

    def programs(self, gains, powers=None):
        """The most gain, with and without presolve. ``powers`` are the moments of each atom."""
        powers = np.vander(GRID, len(self.moments), True) if powers is None else powers
        equations = {
            "A_eq": (powers @ self._orthonormal).T,
            "b_eq": self.moments @ self._orthonormal,
        }

        def solve(presolve):
            return -linprog(-1.0 * gains, **equations, options={"presolve": presolve}).fun

        return partial(solve, True), partial(solve, False)


@topic.race("`worst_case_tail` and `verify()`", HIGHS, [4, 12], then=verified)
@topic.race("`worst_case_tail`, on an interval", HIGHS, [3, 11], support=(-12, 12))
@topic.race("`worst_case_tail`", HIGHS, dict.fromkeys([2, 4, 8, 12], 100))
def tail(rng, order, support=None, then=upper):
    law = Law(rng, order)

    def job():
        sequence = uv.MomentSequence(law.moments, support=support)
        return then(uv.worst_case_tail(sequence, law.threshold))

    return job, *law.programs(law.threshold <= GRID)


@topic.race("`worst_case_tail`, symmetric and unimodal", HIGHS, [2])
def shaped_tail(rng, order):
    """The peer's atoms are uniform laws about the mean."""
    law, widths = Law(rng, order), np.linspace(0.01, 12, len(GRID))
    mean = law.moments[1]
    powers = np.column_stack(np.broadcast_arrays(1, mean, mean**2 + widths**2 / 3))
    gains = (0.5 - (law.threshold - mean) / (2 * widths)).clip(0)

    def job():
        sequence = uv.MomentSequence(law.moments)
        return uv.worst_case_tail(sequence, law.threshold, shape="symmetric-unimodal").upper

    return job, *law.programs(gains, powers)


@topic.race("`largest_mass`", HIGHS, [4, 12])
def largest_mass(rng, order):
    law = Law(rng, order)
    return (
        lambda: uv.largest_mass(uv.MomentSequence(law.moments), law.threshold).upper,
        *law.programs(law.threshold == GRID),
    )


@topic.race("`representing_measure`", Peer(HIGHS.name), [4, 12], ask=uv.representing_measure)
@topic.race("`broken_condition`", Peer(HIGHS.name), [4, 12], ask=uv.broken_condition)
@topic.race("`has_measure`", Peer(HIGHS.name), [4, 12], ask=uv.has_measure)
def existence(rng, order, ask):
    law = Law(rng, order)
    return partial(ask, law.moments), *law.programs(0 * GRID)


@topic.race("`MomentSequence.from_samples`", Floor("means of powers"), [(1000, 4), (1_000_000, 8)])
def from_samples(rng, size):
    sample, order = skewed_sample(rng, size[0]), size[1]
    return (
        partial(uv.MomentSequence.from_samples, sample, order),
        lambda: np.vander(sample - sample.mean(), order + 1).mean(axis=0),
    )


@topic.race("`best_case_bayes_error`", Peer(f"{HIGHS.name}, each class"), [(2, 4), (8, 8)])
def best_case(rng, size):
    """The peer only finds some law for each class."""
    laws = [Law(rng, size[1], rng.normal()) for _ in range(size[0])]
    programs = [law.programs(0 * GRID)[1] for law in laws]
    return (
        lambda: uv.best_case_bayes_error([law.moments for law in laws]).verify(),
        lambda: [solve() for solve in programs],
    )


@topic.race("`univariate.worst_case_bayes_error`", CVXPY, [(2, 4), (3, 8), (8, 4), (8, 8)])
def overlap(rng, size):
    count, order = size
    moments = [Law(rng, order, rng.normal()).moments for _ in range(count)]
    hankel = np.add.outer(*[np.arange(order // 2 + 1)] * 2)

    def program(solver):
        sets = peers.class_sets(count)
        shared = cp.Variable((len(sets), order + 1))
        constraints = [shared[row][hankel] >> 0 for row in range(len(sets))]
        for index, own in enumerate(moments):
            held = np.array([float(index in each) for each in sets])
            constraints.append((own / count - held @ shared)[hankel] >> 0)
        gains = np.array([len(each) - 1 for each in sets])
        with contextlib.suppress(cp.SolverError):  # its time counts even where it gives up
            return cp.Problem(cp.Maximize(gains @ shared[:, 0]), constraints).solve(solver=solver)

    # At higher orders SCS stops far from the answer, or not for minutes.
    rivals = peers.each_solver(program)[order > 4 :]
    return lambda: uv.worst_case_bayes_error(moments).upper, *rivals
