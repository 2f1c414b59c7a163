import numpy as np
import pytest

import cantelli as ct
from tests import problems


def test_the_tolerance_of_a_hyperplane_nears_that_of_the_population(rng):
    """A margin of 3 deviations has 1 to spare before Cantelli's bound reaches a fifth."""
    result = ct.audit(*problems.labelled_rows(rng, [30_000] * 2, 2, gap=6.0))
    assert 0.96 < result.drift_tolerance(0.2, "lda") < 1
    assert result.drift_tolerance(0.05) is None


@pytest.mark.parametrize("classes", [2, 3])
def test_drifted_limits_cover_classes_that_really_moved(classes, rng):
    X, y = problems.labelled_rows(rng, [3000] * classes, 1, gap=8.0)
    for figures in ct.audit(X, y).rules:
        means = 8.0 * np.arange(classes) + np.append(0.5, np.full(classes - 1, -0.5))
        moved = ct.ClassMoments(means, np.ones(classes))
        exact = np.mean([ct.worst_case_error(rule, moved).upper for rule in figures.fitted])
        assert figures.drifted_limit(0) == figures.worst_case.limit < exact
        assert exact < figures.drifted_limit(0.5) < 1.7 * exact


@pytest.mark.parametrize("options", [{}, {"order": 6}, {"shape": "unimodal"}])
def test_a_score_that_drifts_is_a_threshold_that_moves(options, rng):
    y = np.arange(20_000) % 2
    # Between classes that lie farther apart, the move would also bring mislabelled rows nearer.
    scores = rng.normal(6 * y)
    before, after = (
        ct.audit_scores(scores - 2 * move * y, y, positive=1, threshold=3 - move, **options)
        for move in (0, 1)
    )
    limit = after["model"].worst_case.limit
    assert before["model"].drifted_limit(1) == pytest.approx(limit, rel=0.06)
    shift = before.drift_tolerance(limit)
    assert (
        before["model"].drifted_limit(shift) <= limit < before["model"].drifted_limit(shift + 1e-3)
    )


def test_the_report_gives_the_drift_up_to_guessing(cancer):
    result = ct.audit(*cancer)
    assert f"may shift by {result.drift_tolerance()} " in " ".join(str(result).split())
    with pytest.raises(ct.InputError, match="shift"):
        result["lda"].drifted_limit(-1)
