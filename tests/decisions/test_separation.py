"""The numbers behind the report's pictures."""

import itertools

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score, roc_curve

import cantelli as ct

Y = np.arange(600) % 2


@pytest.fixture
def scores(rng):
    return rng.gamma(4, size=600) + 6 * Y + 100


def audited(scores, y=Y, **options):
    return ct.audit_scores(scores, y, positive=1, threshold=107.5, **options)


@pytest.mark.parametrize(
    "options",
    [{}, {"order": 4}, {"order": 6}]
    + [{"shape": shape} for shape in ("unimodal", "symmetric", "symmetric-unimodal")],
)
def test_the_witness_and_the_roc_have_the_audits_own_worst_case(scores, options):
    audit = audited(scores, **options)
    separation, classes = audit.separation(), audit["model"].per_class
    for code, side in enumerate((1, -1)):
        start, end, weight = np.transpose(separation.witness(code))
        past, width = np.maximum(side * (start - 107.5), side * (end - 107.5)), end - start
        lost = np.divide(past, width, out=1.0 * (past >= 0), where=width > 0).clip(0, 1)
        worst = classes[code].worst_case.estimate
        assert weight @ lost == pytest.approx(worst, abs=0.005 * ("order" in options) + 1e-9)
        assert weight @ (start + end) / 2 / weight.sum() == pytest.approx(
            scores[code == Y].mean(), abs=0.1
        )
    curves = separation.seen_roc, separation.gaussian_roc, separation.worst_roc
    figures = [(e.held_out.estimate, e.gaussian, e.worst_case.estimate) for e in classes]
    for curve, false, missed in zip(curves, *figures, strict=True):
        assert curve.at_cutoff == pytest.approx((false, 1 - missed))
        assert np.diff(curve[:2]).min() > -1e-9
        assert np.hypot(curve[0] - false, curve[1] - (1 - missed)).min() < 1e-6


def test_the_empirical_roc_is_part_of_scikit_learns(scores):
    scores = scores.round(1)  # with ties, some on the threshold
    curve = audited(scores).separation().seen_roc
    exact = np.round(roc_curve(Y, scores, drop_intermediate=False)[:2], 9)
    assert set(zip(*np.round(curve[:2], 9), strict=True)) <= set(zip(*exact, strict=True))
    assert curve.auc == pytest.approx(roc_auc_score(Y, scores)) and len(curve[0]) <= 600 / 5 + 3


def test_the_other_positive_class_mirrors_everything(scores):
    audit = audited(scores.round(1))
    usual, other = audit.separation(), audit.separation(positive=0)
    assert other.labels == (1, 0) and other.edges == pytest.approx(usual.edges)
    assert other.histogram(0) == pytest.approx(usual.histogram(1))
    assert np.array(other.witness(0)) == pytest.approx(np.array(usual.witness(1)))
    for name in ("seen_roc", "gaussian_roc", "worst_roc"):
        first, second = getattr(usual, name), getattr(other, name)
        assert second.auc == pytest.approx(first.auc)
        assert second.at_cutoff == pytest.approx(1 - np.array(first.at_cutoff[::-1]))


def test_a_histogram_is_close_to_the_rows_and_keeps_each_error_on_its_side(scores):
    separation = audited(scores).separation()
    edges = separation.edges
    for code in (0, 1):
        own, below = scores[code == Y], np.cumsum(separation.histogram(code))
        exact = np.mean(own[:, None] <= edges[1:], axis=0)
        assert below[:-1] == pytest.approx(exact[:-1], abs=9 / 300)  # the longest run
        assert below[-1] == pytest.approx(1)
        assert below[edges[1:] == 107.5] == pytest.approx(np.mean(own <= 107.5))


def test_rows_can_move_within_a_run_and_leave_the_histogram_as_it_was(scores):
    moved, highest = scores.copy(), np.argsort(scores)[-3:]
    offsets = scores[highest] - scores[highest].mean()
    moved[highest] -= 2 * offsets  # the class keeps its two moments
    assert np.abs(moved - scores).max() > 0.5 and moved[highest].min() > np.sort(scores)[-6]
    before, after = (audited(each).separation() for each in (scores, moved))
    assert after.edges == pytest.approx(before.edges)
    assert after.histogram(1) == pytest.approx(before.histogram(1))


def test_a_lone_mistake_is_not_placed(rng):
    scores = rng.normal(100 + 15 * Y)
    scores[0] = 113
    separation = audited(scores).separation()
    wrong = separation.histogram(0)[separation.edges[:-1] >= 107.5]
    assert wrong == pytest.approx(np.full(len(wrong), 1 / 300 / len(wrong)))


@pytest.mark.parametrize(("rows", "groups"), [(38, None), (600, np.arange(600) // 40)])
def test_few_rows_or_groups_show_only_two_moments(scores, rows, groups):
    separation = audited(scores[:rows], Y[:rows], groups=groups, order=6).separation()
    assert separation.histogram(0) is separation.seen_roc is None and separation.order == 2


def test_two_classes_rank_as_a_published_table_would(cancer):
    by_class = cancer[0].groupby(cancer[1])
    audit = ct.audit(*cancer)
    priors = [each.prior for each in audit.classes]
    expected = ct.rank_features(by_class.mean(), by_class.std(), counts=[357, 212], priors=priors)
    ranking = audit.rank_features()
    assert ranking.features == expected.features and (ranking.order == expected.order).all()
    assert np.array(ranking.bayes[:2]) == pytest.approx(np.array(expected.bayes[:2]))
    assert (ranking.bayes.limit > expected.bayes.limit).all()  # the audit counted its priors


def test_more_classes_rank_by_their_mean_pairwise_auc():
    X, y = load_wine(return_X_y=True)
    X, priors, total, weight = X[:, :3], [0.5, 0.3, 0.2], 0, 0
    for i, j in itertools.combinations(range(3), 2):
        first, second = X[y == i], X[y == j]
        k = abs(first.mean(0) - second.mean(0)) / np.sqrt(
            first.var(0, ddof=1) + second.var(0, ddof=1)
        )
        total += priors[i] * priors[j] * np.array([norm.cdf(k), k**2 / (1 + k**2)])
        weight += priors[i] * priors[j]
    ranking = ct.audit(X, y, priors=priors).rank_features()
    assert np.array(ranking.auc[:2]) == pytest.approx(total / weight)
    assert ranking.order.tolist() == np.argsort(-total[1]).tolist()
    assert f"{total[0, 0] / weight:.3f}" in repr(ranking)
