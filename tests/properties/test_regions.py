"""One quadratic region."""

import numpy as np

import cantelli as ct
from cantelli.papers import cooke
from tests import problems
from tests.properties import hard
from tests.properties.accuracy import (
    BRACKET,
    assert_agree,
    assert_at_most,
    assert_proved,
    blur,
    steepness,
)
from tests.properties.laws import ExactMap, Law, extremal_region, grid_law, grid_quadratic, values
from tests.properties.seeds import seeded


@seeded(9)
def test_no_law_on_a_grid_beats_a_region_bound_in_any_coordinates(rng):
    d = rng.integers(1, 5)
    law, q, change = grid_law(rng, d), grid_quadratic(rng, d), ExactMap.drawn(rng, d)
    q = q.minus(float(rng.choice(values(q, law.points))))  # an atom is on the boundary
    moments = change.law(law).moments()
    bound = ct.worst_case_probability(q, law.moments())
    mapped = ct.worst_case_probability(change.quadratic(q), moments)

    for each in bound, mapped:
        assert each.verify()
        assert_at_most(law.mass(values(q, law.points) >= 0), each, blur(moments))
    moved = steepness(change.quadratic(q), moments, mapped.certificate.multiplier)
    rounding = blur(moments) + moved / (bound.upper or 1)
    assert_at_most(ct.worst_case_probability(q, law.moments().unpadded()).lower, mapped, rounding)
    supported = ct.worst_case_probability(change.quadratic(q), moments.unpadded())
    assert_at_most(supported.lower, bound, rounding)


@seeded(9)
def test_an_extremal_law_meets_its_region_bound(rng):
    d = rng.integers(1, 6)
    (law, q), change = extremal_region(rng, d), ExactMap.drawn(rng, d)
    actual, moments = law.mass(values(q, law.points) >= 0), change.law(law).moments()
    bound = ct.worst_case_probability(change.quadratic(q), moments)

    assert bound.verify()
    assert_at_most(actual, bound, blur(moments))
    assert_at_most(bound, actual + BRACKET + blur(moments) ** 0.5)  # some have no interior


@seeded(3)
def test_a_witness_counted_exactly_nearly_meets_its_own_bound(rng):
    A, b, c, mean, covariance = problems.region(rng, rng.integers(1, 5), rng.choice(problems.KINDS))
    q = ct.Quadratic(A, b, c)
    witness = ct.worst_case_probability(q, ct.Moments(mean, covariance)).witness
    law = Law.of(witness.points, witness.weights)
    actual, moments = law.mass(values(q, law.points) >= 0), law.moments()
    bound = ct.worst_case_probability(q, moments)

    assert_at_most(actual, bound, blur(moments))
    assert_at_most(bound, actual + BRACKET)


@seeded(10)
def test_a_hard_region_is_proved_and_ordered(rng):
    q, moments = hard.region(rng)
    bound, rounding = ct.worst_case_probability(q, moments), blur(moments)
    assert_proved(bound, BRACKET + rounding)
    assert_at_most(ct.gaussian_probability(q, moments), bound, rounding)
    assert_at_most(bound.lower, cooke.upper_bound(q, moments, whiten=rng.random() < 0.5), rounding)

    extra = rng.normal(size=q.dimension) * moments.whitening.deviations * 10 ** rng.uniform(-4, 0)
    wider = ct.Moments(moments.mean, moments.covariance + np.outer(extra, extra))
    assert_at_most(bound.lower, ct.worst_case_probability(q, wider), blur(moments, wider))


@seeded(3)
def test_any_affine_map_leaves_a_region_bound(rng):
    d = rng.integers(1, 7)
    A, b, c, mean, covariance = problems.region(rng, d, rng.choice(problems.KINDS))
    spectrum = rng.choice(["plain", "ill-conditioned"])
    matrix = hard.units(rng, d)[:, None] * hard.factor(rng, d, spectrum) @ hard.rotation(rng, d)
    inverse, shift = np.linalg.inv(matrix), matrix @ rng.normal(size=d) * 10
    q = ct.Quadratic.about(shift, inverse.T @ A @ inverse, b @ inverse, c)
    root = matrix @ np.linalg.cholesky(covariance)
    moments = ct.Moments(matrix @ mean + shift, root @ root.T)

    bound = ct.worst_case_probability(ct.Quadratic(A, b, c), ct.Moments(mean, covariance))
    moved = steepness(q, moments, bound.certificate.multiplier) / (bound.upper or 1)
    assert_agree(bound, ct.worst_case_probability(q, moments), blur(moments) + moved)
