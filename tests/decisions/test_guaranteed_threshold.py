import math

import numpy as np
import pytest

import cantelli as ct
from tests import problems
from tests.oracles import sdp

LINE = ct.Quadratic(None, 1, 0)
PADDING = 16 * np.finfo(float).eps  # of each variance, for two features


@pytest.mark.parametrize("kind", problems.KINDS)
@pytest.mark.parametrize(("d", "rank"), [(1, None), (4, 2), (5, None)])
@pytest.mark.parametrize("rate", [0.999, 0.3, 1e-3, 1e-12])
def test_the_bound_there_is_the_rate(kind, d, rank, rate, rng):
    A, b, c, mean, covariance = problems.region(rng, d, kind, rank)
    moments = ct.Moments(mean, covariance)
    cut = ct.guaranteed_threshold(ct.Quadratic(A, b, c), moments, rate)
    assert cut.bound.upper <= rate and cut.verify()

    def bound(threshold):
        return ct.worst_case_probability(ct.Quadratic(A, b, c - threshold), moments).upper

    passed = ct.Quadratic(A, b, c - cut.value)
    if cut.bound.upper and ct.worst_case_probability(passed, moments.unpadded()).upper:
        assert bound(float(cut)) == pytest.approx(rate, rel=1e-9, abs=0)
    else:  # the score's peak on the support, just under which more than the rate can lie
        assert bound(cut.value - 1e-9 * (1 + abs(cut.value))) > rate


@pytest.mark.parametrize("kind", ["mixed", "convex", "centred", "linear"])
def test_agrees_with_the_semidefinite_program(kind, rng):
    A, b, c, mean, covariance = problems.region(rng, 4, kind)
    cut = ct.guaranteed_threshold(ct.Quadratic(A, b, c), ct.Moments(mean, covariance), 0.05)
    assert sdp.worst_probability(A, b, c - cut.value, mean, covariance) == pytest.approx(
        0.05, abs=1e-7
    )


@pytest.mark.parametrize(
    ("score", "mean", "covariance", "rate", "value"),
    [
        ((None, 2, 1), 5, 9, 0.1, 29),
        ((None, 1, 0), 1e9, 1, 0.2, 1e9 + 2),
        ((None, 1e-150, 0), 0, 1, 0.2, 2e-150),
        ((1e150, 0, 0), 0, 1, 0.5, 2e150),
        ((np.eye(3), np.zeros(3), 0), np.zeros(3), np.eye(3), 1e-12, 3e12),
        ((-1, 0, 0), 3, 1, 0.2, -1),
        ((-1, 0, 7), 3, 1, 0.01, 7),
        ((-1, 0, 0), 0, 1, 0.5, 0),
        ((None, 0, 4), 1, 1, 0.1, 4),
        ((1, 1, 0), 0.1, 0, 0.1, 0.11),
        ((None, [1, -1], 3), [1, 0], np.ones((2, 2)), 0.1, 4 + 3 * math.sqrt(2 * PADDING)),
    ],
)
def test_known_values(score, mean, covariance, rate, value):
    cut = ct.guaranteed_threshold(ct.Quadratic(*score), ct.Moments(mean, covariance), rate)
    assert cut.value == pytest.approx(value, rel=1e-11, abs=0)
    assert cut.bound.upper <= rate and cut.verify()


@pytest.mark.parametrize("kind", ["mixed", "convex", "centred", "linear"])
def test_under_drift(kind, rng):
    A, b, c, mean, covariance = problems.region(rng, 3, kind)
    moments, drift = ct.Moments(mean, covariance), ct.Drift(0.5, 1.2)
    cut = ct.guaranteed_threshold(ct.Quadratic(A, b, c), moments, 0.02, drift=drift)
    bound = ct.worst_case_probability(ct.Quadratic(A, b, c - cut.value), moments, drift=drift)
    assert (bound.upper, bound.lower) == pytest.approx((0.02, 0.02), rel=1e-6) and cut.verify()


@pytest.mark.parametrize("drift", [None, ct.Drift(0.2, 1.1)])
@pytest.mark.parametrize(("A", "fixed_rule"), [(None, True), (None, False), (np.eye(2), False)])
def test_the_limit_there_is_the_rate(A, fixed_rule, drift):
    moments = ct.Moments([0, 1], np.eye(2), count=400)
    cut = ct.guaranteed_threshold(ct.Quadratic(A, [1, 2], 0), moments, 0.05, drift=drift)
    limit = cut.limit(0.9, fixed_rule=fixed_rule)
    bound = ct.worst_case_probability(ct.Quadratic(A, [1, 2], -limit), moments, drift=drift)
    assert limit > cut.value and "limit=" in repr(cut)
    assert bound.limit(0.9, fixed_rule=fixed_rule) == pytest.approx(0.05, rel=1e-8)


def test_too_few_rows_vouch_for_no_threshold():
    assert ct.guaranteed_threshold(LINE, ct.Moments(0, 1, count=298), 0.01).limit() == math.inf
    assert ct.guaranteed_threshold(LINE, ct.Moments(0, 1, count=299), 0.01).limit() < math.inf
    with pytest.raises(ct.InputError, match="count="):
        ct.guaranteed_threshold(LINE, ct.Moments(0, 1), 0.01).limit()


@pytest.mark.parametrize("rate", [0, 1, -0.1, 5, math.nan, "1%", None, 1e-200])
def test_refuses_a_bad_rate(rate):
    with pytest.raises(ct.InputError, match=f"rate must be .* got {rate!r}"):
        ct.guaranteed_threshold(LINE, ct.Moments(0, 1), rate)


@pytest.mark.parametrize(("rate", "value"), [(0.2, -1), (0.05, 0)])
def test_a_bounded_score_under_drift(rate, value):
    score, moments = ct.Quadratic(-np.diag([1, 9]), [0, 0], 0), ct.Moments([4, 0], np.eye(2))
    cut = ct.guaranteed_threshold(score, moments, rate, drift=ct.Drift(1))
    assert cut.value == pytest.approx(value, abs=1e-8) and cut.verify()
