import cvxpy as cp
import numpy as np
import pytest

import cantelli as ct
from tests import problems


@pytest.mark.parametrize("positive", ["a", "b"])
@pytest.mark.parametrize("ranks", [(4, 4), (3, 4), (4, 2)])
def test_it_misses_least_at_the_rate(ranks, positive, rng):
    covariances = [problems.covariance(rng, 4, rank) for rank in ranks]
    gap = 5 * sum(covariances) @ rng.normal(size=4)
    classes = ct.ClassMoments([np.zeros(4), gap], covariances, labels=["a", "b"])
    bound = ct.worst_case_error(
        ct.rules.minimax(classes, false_alarm_rate=0.1, positive=positive), classes
    )
    alarm = classes.labels.index(positive)
    assert bound.per_class[1 - alarm] <= 0.1

    # The most deviations that the positive class can have, when the other has three.
    normal, roots = cp.Variable(4), [each.whitening.factor.T for each in classes.moments]
    room = cp.Maximize(normal @ gap - 3 * cp.norm(roots[1 - alarm] @ normal))
    most = cp.Problem(room, [cp.norm(roots[alarm] @ normal) <= 1]).solve()
    assert bound.per_class[alarm] == pytest.approx(1 / (1 + most**2), abs=1e-6)


@pytest.mark.parametrize(
    ("means", "variances", "expected"),
    [
        ([0, 2], [1, 1], [0.1, 1]),
        ([0, 0], [1, 1], [0, 1]),
        ([1e9, 1e9 + 1], [0, 0], [0, 0]),
        ([0, -2], [0, 1], [0, 0.2]),
        ([0, 4], [1, 0], [0.1, 0]),
    ],
)
def test_the_rate_holds_in_degenerate_cases(means, variances, expected):
    classes = ct.ClassMoments(means, variances)
    bound = ct.worst_case_error(ct.rules.minimax(classes, false_alarm_rate=0.1), classes)
    assert bound.per_class[0] <= 0.1 and bound.per_class == pytest.approx(expected, abs=1e-6)


def test_it_takes_two_classes():
    with pytest.raises(ct.InputError, match="a false-alarm rate takes two classes; got 3"):
        ct.rules.minimax(ct.ClassMoments([0, 1, 2], [1, 1, 1]), false_alarm_rate=0.1)
