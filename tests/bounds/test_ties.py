"""Small whole numbers make exact ties, touching regions and flat directions common."""

import numpy as np
import pytest

import cantelli as ct
from tests.oracles import precise
from tests.properties.accuracy import on_supports


def whole_problem(rng):
    """q, moments, and twice q's matrix on the support, all in whole numbers."""
    d = rng.integers(1, 5)
    root = rng.integers(-2, 3, (d + 1, rng.integers(0, d + 2)))
    Q = -root @ root.T * rng.choice([1, 1, 1, -1])
    Q[-1, -1] += rng.choice([0, 0, 0, -1, 1])
    factor, mean = rng.integers(-2, 3, (d, rng.integers(0, d + 2))), rng.integers(-3, 4, d)
    frame = np.block([[factor, mean[:, None]], [np.zeros(factor.shape[1], int), 1]])
    q = ct.Quadratic(Q[:-1, :-1], 2 * Q[-1, :-1], Q[-1, -1])
    return q, mean, factor @ factor.T, frame.T @ Q @ frame


@pytest.mark.parametrize("batch", range(10))
def test_emptiness_is_decided_as_exact_arithmetic_does(batch):
    for seed in range(100 * batch, 100 * batch + 100):
        q, mean, covariance, on_support = whole_problem(np.random.default_rng(seed))
        classes = ct.ClassMoments([mean, mean], [covariance, covariance])
        padded = ct.worst_case_probability(q, classes[0])
        classes = on_supports(classes)
        closed = ct.worst_case_probability(q, classes[0])
        strict = ct.worst_case_error(q, classes)
        sign = precise.highest_sign(on_support)

        assert (closed.upper > 0) == (sign >= 0), seed
        assert strict.per_class[0] == (closed.upper if sign > 0 else 0), seed
        assert (ct.gaussian_error(q, classes).per_class[0] == 0) >= (sign <= 0), seed
        # Variance that rounding could hide adds little, even where q only touches the support.
        assert closed.lower <= padded.upper <= closed.upper + (1e-12 if sign < 0 else 1e-5), seed
        for bound in closed, strict, padded:
            assert bound.verify() and bound.upper - bound.lower <= 1e-7, seed


def test_rivals_that_win_only_ties_compete_for_the_variance():
    """The last class is lost at -2 and at 2 alone: a fifth for either, and a quarter for both."""
    scores = [ct.Quadratic.about(end, -1, 0, 0) for end in (-2, 2)] + [ct.Quadratic(None, 0, 0)]
    classes = ct.ClassMoments([0, 0, 0], [1, 1, 1], priors=[0, 0, 1])
    bound = ct.worst_case_error(ct.Rule(scores), classes)
    assert bound.verify() and 0.25 <= bound.upper <= bound.lower + 1e-6


def test_a_threshold_at_the_peak_is_not_below_it():
    score = ct.Quadratic(-2, 4, 1)  # 3 at its peak, where an atom may sit
    for variance in np.linspace(0.01, 3, 60):
        threshold = ct.guaranteed_threshold(score, ct.Moments(0.3, variance), 0.01)
        assert 3 <= threshold.value < 3 + 1e-13 and threshold.verify()


def test_a_curvature_near_its_own_rounding_leaves_the_bound():
    """Such a curvature puts the crest of q about 1e16 deviations away."""
    moments, flat = ct.Moments([0, 0], np.eye(2)), np.array([[-1.0, 1], [1, -1]])
    expected = ct.worst_case_probability(ct.Quadratic(flat, [1, 2], -5), moments).upper
    for ulps in range(0, 200, 5):
        q = ct.Quadratic(flat - ulps * 2.0**-52 * np.eye(2), [1, 2], -5)
        bound = ct.worst_case_probability(q, moments)
        assert bound.upper == pytest.approx(expected, rel=1e-9) and bound.verify()
