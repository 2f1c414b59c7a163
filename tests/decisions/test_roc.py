import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

import cantelli as ct
from cantelli.papers.figures import cooke_example_1, cooke_example_2
from tests import problems

LINE = ct.Quadratic(None, 1, 0)


@pytest.mark.parametrize("kind", problems.KINDS)
@pytest.mark.parametrize(("d", "rank"), [(1, None), (3, 0), (4, 2), (12, None)])
@pytest.mark.parametrize(
    ("drift", "points"), [(None, 40), (ct.Drift(0, 1.2), 6), (ct.Drift(0.2), 4)]
)
def test_points_equal_single_calls(kind, d, rank, drift, points, rng):
    A, b, c, mean, covariance = problems.region(rng, d, kind, rank)
    other = mean + 3 * rng.normal(size=d), problems.covariance(rng, d) / 9
    classes = ct.ClassMoments([mean, other[0]], [covariance, other[1]])
    roc = ct.worst_case_roc(ct.Quadratic(A, b, c), classes, points=points, drift=drift)
    cuts = [ct.Quadratic(A, b, c - threshold) for threshold in roc.thresholds]
    false, missed = np.transpose(
        [ct.worst_case_error(q, classes, drift=drift).per_class for q in cuts]
    )
    assert len(cuts) == points
    np.testing.assert_allclose(roc.false_positive_rate, false, rtol=1e-9)
    np.testing.assert_allclose(roc.true_positive_rate, 1 - missed, atol=1e-9)


def likelihood_ratio(classes):
    first, second = ct.rules.qda(classes).scores
    return second - first


# The settings are those of Cooke's figures 1 and 3; the values, from the semidefinite program.
@pytest.mark.parametrize(
    ("classes", "score", "thresholds", "false", "missed"),
    [
        (
            cooke_example_1(),
            ct.Quadratic(None, [1, 0], 0),
            [2.5, 1.625, 0.5],
            [0.13793103448, 0.27467811159, 0.8],
            [0.8, 0.34594594595, 0.13793103448],
        ),
        (
            cooke_example_1(),
            ct.Quadratic(np.diag([0, 1]), [12, 0], 0),
            [30, 19.38629436111989, 12, 6],
            [0.19037077872, 0.34604259391, 0.57731894168, 0.8602082825],
            [0.8, 0.34284472285, 0.2, 0.13793103448],
        ),
        (
            cooke_example_2(),
            ct.Quadratic(None, [0.5] * 4, 0),
            [1, -0.5358983848622456, -1.5],
            [0.1, 0.3181072831, 0.8],
            [0.75, 0.3181072831, 0.19672131148],
        ),
        (
            cooke_example_2(),
            likelihood_ratio(cooke_example_2()),
            [4, 1, 0, -1, -3],
            [0.11372003832, 0.24907242886, 0.36795085421, 0.5971245443, 1],
            [0.75984874694, 0.47972100119, 0.40649099693, 0.34454198173, 0.24947799032],
        ),
    ],
)
def test_cookes_curves(classes, score, thresholds, false, missed):
    roc = ct.worst_case_roc(score, classes, thresholds=thresholds)
    np.testing.assert_allclose(roc.false_positive_rate, false, atol=1e-10)
    np.testing.assert_allclose(1 - roc.true_positive_rate, missed, atol=1e-10)
    assert roc.auc == ct.worst_case_roc(score, classes).auc


def test_ties_raise_no_alarm():
    roc = ct.worst_case_roc(LINE, ct.ClassMoments([0.1, 0.3], [0, 0]), thresholds=[0, 0.1, 0.3])
    assert roc.false_positive_rate.tolist() == [0, 0, 1]
    assert (roc.true_positive_rate.tolist(), roc.auc) == ([0, 1, 1], 1)
    assert ct.worst_case_roc(ct.Quadratic(None, 0, 3), ct.ClassMoments([0, 5], [1, 1])).auc == 0


def test_the_auc_of_a_linear_score():
    classes = ct.ClassMoments([1e9, 1e9 + 12], [9, 16])
    assert ct.worst_case_roc(LINE, classes).auc == pytest.approx(144 / 169)
    assert ct.worst_case_roc(LINE, classes, positive=0).auc == 0
    drifted = ct.worst_case_roc(LINE, classes, drift=ct.Drift(1, 2))
    assert drifted.auc == pytest.approx(25 / (25 + 100))


@pytest.mark.parametrize("seed", range(12))
def test_no_finite_distributions_fall_below_the_auc(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(2, 4, 2)) + np.array([[[0, 0]], [[5, 0]]])
    points[1, 0], weights = points[0, 0] / 2, np.array([0.04, 0.32, 0.32, 0.32])
    covariances = [np.cov(each.T, aweights=weights, bias=True) for each in points]
    score = ct.Quadratic(rng.normal(size=(2, 2)) / 30, [1, 0], 0)
    roc = ct.worst_case_roc(score, ct.ClassMoments(weights @ points, covariances))
    area = np.diff(roc.false_positive_rate, append=1) @ roc.true_positive_rate
    assert 0 < area <= roc.auc <= weights @ (score(points[0])[:, None] < score(points[1])) @ weights


@pytest.mark.parametrize("positive", ["a", "b"])
def test_a_model_is_turned_to_the_positive_class(positive, rng):
    X, y = problems.labelled_rows(rng, [50, 50], 2, gap=5)
    labels = np.array(["a", "b"])[y]
    model, classes = LogisticRegression().fit(X, labels), ct.ClassMoments.from_data(X, labels)
    roc = ct.worst_case_roc(model, classes, positive=positive, thresholds=0)
    errors = [roc.false_positive_rate.item(), 1 - roc.true_positive_rate.item()]
    expected = ct.worst_case_error(model, classes).per_class
    assert errors == pytest.approx(expected if positive == "b" else expected[::-1])
    assert roc.positive == positive


def test_the_plot_keeps_labels_as_text():
    roc = ct.worst_case_roc(LINE, ct.ClassMoments([0, 5], [1, 1], labels=["a", r"$\frac{$"]))
    figure = Figure()
    axes = roc.plot(figure.subplots())
    figure.draw_without_rendering()
    assert "frac{$" in axes.get_ylabel()
    np.testing.assert_array_equal(axes.lines[0].get_xdata()[1:-2], roc.false_positive_rate)


@pytest.mark.parametrize(
    ("means", "options", "message"),
    [
        ([0, 1, 2], {}, "two classes; got 3"),
        ([0, 1], {"positive": "ill"}, "positive must be one of 0, 1; got 'ill'"),
        ([0, 1], {"points": 0}, "points must be .* got 0"),
        ([0, 1], {"points": 10**9}, "points must be"),
        ([0, 1], {"thresholds": [np.nan]}, "thresholds must be finite"),
        ([0, 1], {"thresholds": [[1, 2]]}, "flat list"),
    ],
)
def test_refusals(means, options, message):
    with pytest.raises(ct.InputError, match=message):
        ct.worst_case_roc(LINE, ct.ClassMoments(means, np.ones(len(means))), **options)


def test_a_class_on_the_peak_of_the_score_can_be_tied():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        (peak, mean), root = rng.normal(size=(2, 3)) * 3, rng.normal(size=(3, 3)) * [1, 0.1, 0.01]
        score = ct.Quadratic.about(peak, -root @ root.T, np.zeros(3), 0)
        roc = ct.worst_case_roc(score, ct.ClassMoments([mean, peak], [np.eye(3), np.zeros((3, 3))]))
        assert roc.auc <= 1 - 1 / (1 + np.sum((peak - mean) ** 2))


def test_detection_refuses_a_percentage():
    with pytest.raises(ct.InputError, match="fraction from 0 to 1; got 5"):
        ct.worst_case_roc(LINE, ct.ClassMoments([0, 5], [1, 1])).detection(5)


def test_a_class_on_a_sloping_ridge_of_the_score_can_be_tied():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        top, root = rng.normal(size=3) * [1, 0.03, 1], np.eye(3) + rng.normal(size=(3, 3)) / 3
        score = ct.Quadratic.about(top, np.diag([-1e7, -1e14, 0.1]), [0, 0, 1], 0)
        classes = ct.ClassMoments([np.zeros(3), top], [root @ root.T, np.zeros((3, 3))])
        tied = ct.worst_case_probability(score, classes[0]).lower
        assert ct.worst_case_roc(score, classes, points=1).auc <= 1 - tied
