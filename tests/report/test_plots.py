import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import cantelli as ct


@pytest.fixture
def ax():
    return Figure(figsize=(4, 3), dpi=40).add_subplot()


@pytest.mark.parametrize("plot", ["errors", "scores", "roc", "confusion", "drift", "features"])
def test_each_plot_draws_hostile_names_on_the_given_axes(plot, hostile):
    """Math mode would fail on these names, and a missing glyph would warn."""
    results = [hostile] + [hostile.rank_features()] * (plot != "confusion")
    figure = Figure(dpi=40)
    for result, ax in zip(results, figure.subplots(2), strict=False):
        assert getattr(result, f"plot_{plot}")(ax) is ax and ax.has_data()
    figure.savefig(io.BytesIO(), format="png")
    assert not pyplot.get_fignums()


def test_without_axes_a_plot_makes_its_own(plain):
    ax = plain.plot_drift()
    assert pyplot.gca() is ax
    pyplot.close(ax.figure)


def test_drift_starts_at_the_limit_and_crosses_guessing_at_the_tolerance(plain, ax):
    for line, rule in zip(plain.plot_drift(ax).lines, plain.rules, strict=False):
        shifts, limits = line.get_data()
        assert limits[0] == pytest.approx(rule.worst_case.limit)
        crossing = np.interp(plain.guessing_error, limits, shifts)
        assert crossing == pytest.approx(plain.drift_tolerance(rule=rule.name) or 0, abs=0.005)


@pytest.mark.parametrize("name", ["lda", "qda", "minimax"])
def test_drift_from_moments_is_exact_for_a_cut_and_safe_for_qda(name, ax):
    classes = ct.ClassMoments([0, 9], [1, 4], priors=[0.7, 0.3])
    lines = ct.rank_features([0, 9], [1, 2], priors=[0.7, 0.3]).plot_drift(ax).lines
    shifts, errors = lines[["lda", "qda", "minimax"].index(name)].get_data()
    rule = getattr(ct.rules, name)(classes)
    exact = [ct.worst_case_error(rule, classes, drift=ct.Drift(s)).upper for s in shifts[::5]]
    assert np.all(errors[::5] >= np.array(exact) - 1e-6)
    assert name == "qda" or errors[::5] == pytest.approx(exact, rel=1e-5)


def test_a_bound_draws_its_confusion(ax):
    classes = ct.ClassMoments([0, 4, 10], [1, 1, 1])
    ct.worst_case_error(ct.rules.lda(classes), classes).plot_confusion(ax)
    assert ax.images[0].get_array()[1, [0, 2]].tolist() == pytest.approx([0.2, 0.1])


def test_a_plot_that_does_not_apply_says_why(plain, three, ax):
    scores = ct.audit_scores(np.arange(20.0), np.arange(20) // 10, positive=1, threshold=9.5)
    for draw, message in (
        (lambda: three.plot_roc(ax), "two classes"),
        (lambda: plain.plot_roc(ax, positive="other"), "got 'other'"),
        (lambda: plain.plot_scores(ax, rule="svm"), "no rule 'svm'"),
        (lambda: plain.plot_features(ax, top=0), "1 or more"),
        (lambda: scores.plot_features(ax), "no features"),
        (lambda: ct.rank_features([1, 1], [1, 2]).plot_roc(ax), "equal means"),
        (lambda: ct.rank_features([0, 1e308], [1, 1e308]).plot_scores(ax), "larger unit"),
    ):
        with pytest.raises(ct.InputError, match=message):
            draw()
    assert not ax.has_data()
