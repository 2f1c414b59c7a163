import math

import numpy as np
import pytest

import cantelli as ct

CUT, PAIR = ct.Quadratic(None, 1, -4), ct.ClassMoments([0, 8], [1, 1])


def test_a_half_space():
    assert 2 - 1e-9 < ct.drift_tolerance(CUT, PAIR, 0.2) <= 2
    assert ct.drift_tolerance(CUT, PAIR, 0.2, scale=1.5) == pytest.approx(1)


@pytest.mark.parametrize("count", [2, 3])
def test_the_error_just_holds_there(count):
    covariances = [np.eye(2), np.diag([2, 1]), np.diag([1, 3])]
    classes = ct.ClassMoments([[0, 0], [9, 0], [0, 9]][:count], covariances[:count])
    rule = (ct.rules.qda if count == 2 else ct.rules.lda)(classes)
    shift = ct.drift_tolerance(rule, classes, 0.2)
    at, past = (ct.worst_case_error(rule, classes, drift=ct.Drift(shift * k)) for k in (1, 1.002))
    assert at.upper <= 0.2 < past.upper and at.verify()


def test_a_rule_that_no_shift_can_break():
    guess, classes = ct.Quadratic(None, 0, -1), ct.ClassMoments([0, 1], [1, 1], priors=[0.9, 0.1])
    assert ct.drift_tolerance(guess, classes, 0.2) == math.inf


def test_a_class_beyond_the_largest_shift_is_not_called_unbreakable():
    assert ct.drift_tolerance(CUT, ct.ClassMoments([0, 8], [1e-30, 1e-30]), 0.2) == 1e12


@pytest.mark.parametrize(
    ("max_error", "message"), [(0.05, "already 0.0588235, above"), (20, "max_error must be .* 20")]
)
def test_refusals(max_error, message):
    with pytest.raises(ct.InputError, match=message):
        ct.drift_tolerance(CUT, PAIR, max_error)


def test_priors_whose_sum_rounds_above_one():
    drawn = (np.random.default_rng(seed).dirichlet([3, 3]) for seed in range(3000))
    pairs = (ct.ClassMoments([0, 8], [1, 1], priors=priors) for priors in drawn)
    classes = next(each for each in pairs if each.priors @ np.ones(2) > 1)
    rule = ct.rules.lda(classes)
    drift = ct.Drift(ct.drift_tolerance(rule, classes, 0.99))
    assert 0.99 - 1e-8 < ct.worst_case_error(rule, classes, drift=drift).upper <= 0.99
