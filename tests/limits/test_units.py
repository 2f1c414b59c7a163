"""Dependent rows must not pass for evidence, and independent ones must not pay for that."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import cantelli as ct
from cantelli.limits.units.clusters import clusters_of
from cantelli.limits.units.design import Design
from tests import problems


def autoregressive(rng, rows, width, rho):
    noise = rng.normal(size=(rows, width))
    noise[0] /= np.sqrt(1 - rho**2)
    return lfilter([np.sqrt(1 - rho**2)], [1, -rho], noise, axis=0)


def visits(rng, column=None, shuffle=False):
    """30 patients with 10 visits each, and labels that are random by patient."""
    patients = np.arange(300) // 10
    X = rng.normal(size=(30, 40))[patients] + 0.3 * rng.normal(size=(300, 40))
    frame, y = pd.DataFrame(X).add_prefix("x"), rng.permutation(30)[patients] % 2
    if column:
        frame[column] = patients + 100
    order = rng.permutation(300) if shuffle else np.arange(300)
    return frame.iloc[order].reset_index(drop=True), y[order]


def whole_visits(rng):
    X, y = visits(rng, shuffle=True)
    return X.round(), y


def indexed_visits(rng):
    """So noisy that only the index shows the patients."""
    X, y = visits(rng, "patient_id", shuffle=True)
    return X.set_index("patient_id") + 0.7 * rng.normal(size=(300, 40)), y


def coded_visits(rng):
    """The one column that tells the classes apart is a code, in an array."""
    animals = rng.permutation(300) // 15
    y = animals // 10
    return np.column_stack([animals + 100 * y, rng.normal(size=300)]), y


def recoded_label(rng):
    y = rng.permutation(300) % 2
    return np.column_stack([rng.normal(size=(300, 3)), 2 + 2 * y]), y


def jittered(rng, jitter):
    originals = rng.permutation(400) // 10
    return rng.normal(size=(40, 50))[originals] + jitter * rng.normal(size=(400, 50)), originals % 2


NOISE = {
    "patient": lambda rng: visits(rng, "patient", shuffle=True),
    "patient_id": lambda rng: visits(rng, "patient_id"),
    "unnamed visits": visits,
    "shuffled visits": lambda rng: visits(rng, shuffle=True),
    "whole numbers": whole_visits,
    "an index of patients": indexed_visits,
    "codes": coded_visits,
    "a recoded label": recoded_label,
    "jitter of 1e-15": lambda rng: jittered(rng, 1e-15),
    "jitter of 0.01": lambda rng: jittered(rng, 0.01),
    "AR(1)": lambda rng: (autoregressive(rng, 1000, 20, 0.99), np.arange(1000) // 500),
    "random walk": lambda rng: (rng.normal(size=(1000, 20)).cumsum(0), np.arange(1000) // 500),
}


@pytest.mark.parametrize("name", NOISE)
def test_noise_passes_no_gate(name, rng):
    X, y = NOISE[name](rng)
    result = ct.audit(X, y)
    assert result.notes
    assert not any(result.passes(0.5, rule.name) for rule in result.rules)


def test_the_estimator_warns_that_it_ignores_a_copy_of_the_label(rng):
    X, y = recoded_label(rng)
    with pytest.warns(UserWarning, match="label in another coding: 'x3'"):
        assert ct.MinimaxClassifier().fit(X, y).coef_[0, 3] == 0
    assert ct.MinimaxClassifier(independent=True).fit(X, y).score(X, y) == 1


@pytest.mark.filterwarnings("ignore:Ignored as the label")
@pytest.mark.parametrize("name", NOISE)
def test_the_estimator_promises_nothing_on_noise(name, rng):
    model = ct.MinimaxClassifier().fit(*NOISE[name](rng))
    assert model.notes_ and model.worst_case_limit_ >= 0.5


@pytest.mark.parametrize(("rows", "rho"), [(1000, 0.99), (1000, 0.95), (100, 0.85)])
def test_the_held_out_limit_covers_a_slow_series(rows, rho, rng):
    y = 2 * np.arange(rows) // rows
    for _ in range(10):
        result = ct.audit(autoregressive(rng, rows, 20, rho), y)
        assert min(rule.held_out.limit for rule in result.rules) >= 0.5


def test_an_index_of_subjects_counts_as_their_column_does(rng):
    X, y = indexed_visits(rng)
    with pytest.warns(UserWarning, match="patient_id|independent ones"):
        summary = ct.summarize(X.assign(y=y), "y")
    assert summary.effective_counts.tolist() == [15, 15]
    with pytest.raises(ct.InputError, match="30 groups"):
        ct.order_statistic_threshold(X["x0"], 0.01)
    assert "30 groups" in ct.audit_scores(X["x0"], y, positive=1, threshold=0).notes[0]
    assert not ct.audit(X, y, independent=True).notes


def test_an_index_of_patients_yields_to_a_column_of_their_families(rng):
    X, y = indexed_visits(rng)
    X["family_id"] = X.index // 2
    for notes in ct.audit(X, y).notes, ct.MinimaxClassifier().fit(X, y).notes_:
        assert "come in 15 groups" in " ".join(notes)


def test_a_column_of_names_becomes_no_feature(rng):
    names = np.repeat([f"Ann {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"], 10)
    X = pd.DataFrame({"name": names, "x": rng.normal(size=200)})
    assert ct.audit(X, rng.integers(2, size=200)).features == ("x",)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_chance_ties_among_many_scores_are_no_copies(dtype, rng):
    scores = rng.normal(size=(150_000, 1)).astype(dtype).astype(float)
    assert len(np.unique(scores.astype(np.float32))) < len(scores)
    assert not clusters_of(scores, np.zeros(len(scores), np.intp), None).findings


def test_pasted_scores_are_found_though_they_are_rounded(rng):
    for _ in range(20):
        with pytest.raises(ct.InputError, match="Copied rows"):
            ct.order_statistic_threshold(np.tile(rng.normal(size=20).round(1), 5), 0.05)


@pytest.mark.parametrize("name", ["unnamed visits", "jitter of 0.01", "AR(1)"])
def test_independence_can_be_asserted(name, rng):
    X, y = NOISE[name](rng)
    assert "independent=True" in ct.audit(X, y).notes[-1]
    result = ct.audit(X, y, independent=True)
    assert not result.notes and result["lda"].held_out.estimate < 0.1
    assert not ct.MinimaxClassifier(independent=True).fit(X, y).notes_


def test_the_estimator_gives_no_weight_to_a_subjects_number(rng):
    X, y = visits(rng, "patient_id")
    model = ct.MinimaxClassifier().fit(X, y)
    assert model.coef_[0, -1] == 0 and "'patient_id'" in model.notes_[0]


HONEST = {
    "gaussian": lambda rng, shape: rng.normal(size=shape),
    "lognormal": lambda rng, shape: rng.lognormal(size=shape),
    "counts": lambda rng, shape: rng.poisson(3, size=shape).astype(float),
    "one decimal": lambda rng, shape: rng.normal(size=shape).round(1),
}


@pytest.mark.parametrize("law", HONEST)
@pytest.mark.parametrize("is_sorted", [False, True])
def test_independent_rows_are_left_alone(law, is_sorted, rng):
    changed = []
    for _ in range(100):
        rows, width = rng.integers(60, 400), rng.integers(3, 12)
        y = np.arange(rows) % 2
        X = HONEST[law](rng, (rows, width))
        X[:, 1:] += X[:, :1] + y[:, None]  # so that a sort gives every column a trend
        order = np.argsort(X[:, 0], kind="stable") if is_sorted else rng.permutation(rows)
        changed.append(bool(clusters_of(X[order], y[order], None).findings))
    assert np.mean(changed) <= 0.05


def test_an_audit_of_independent_rows_is_that_under_the_assertion(rng):
    X, y = problems.labelled_rows(rng, [200, 150], 5)
    assert ct.audit(X, y) == ct.audit(X, y, independent=True)


def test_groups_that_differ_little_cost_little(rng):
    X, y = problems.labelled_rows(rng, [2500, 2500], 4, gap=3.5)
    grouped, alone = ct.audit(X, y, groups=rng.integers(51, size=5000)), ct.audit(X, y)
    assert grouped["lda"].held_out.limit < 1.15 * alone["lda"].held_out.limit
    assert grouped["lda"].worst_case.limit < 1.15 * alone["lda"].worst_case.limit


@pytest.mark.parametrize("rho", [0.0, 0.2, 0.7])
def test_the_design_effect_is_kishs(rho, rng):
    owners = np.arange(40_000) // 10
    values = np.sqrt(rho) * rng.normal(size=4000)[owners] + np.sqrt(1 - rho) * rng.normal(
        size=40_000
    )
    effects = Design.of_rows(np.zeros(40_000, int), owners).effects(values, 0.95)
    assert effects == pytest.approx([1 + 9 * rho], rel=0.08)


def test_each_feature_is_ranked_at_its_own_effective_size(rng):
    subjects = np.arange(4000) // 20
    y = subjects % 2
    columns = {
        "by row": rng.normal(2 * y),
        "by subject": rng.normal(size=200)[subjects] + 2 * y,
        "spread by subject": rng.normal(2 * y, rng.choice([0.1, 2], 200)[subjects]),
    }
    ranking = ct.audit(pd.DataFrame(columns), y, groups=subjects).rank_features()
    assert min(ranking["by row"].counts) > 1300
    assert ranking["by subject"].counts == [100, 100]
    assert max(ranking["spread by subject"].counts) < 500


def test_blocks_leave_the_picture_of_the_scores(rng):
    y = np.arange(1000) // 500
    result = ct.audit(autoregressive(rng, 1000, 2, 0.9) + 3 * y[:, None], y)
    assert "blocks" in result.notes[0] and result.separation().has_rows


def test_scores_in_a_time_series_get_a_wider_limit(rng):
    y = np.arange(1000) // 500
    scores = autoregressive(rng, 1000, 1, 0.9)[:, 0] + 4 * y
    found, asserted = (
        ct.audit_scores(scores, y, positive=1, threshold=2, independent=each)["model"]
        for each in (False, True)
    )
    assert found.held_out.estimate == asserted.held_out.estimate
    assert found.held_out.limit > 1.5 * asserted.held_out.limit


def test_pasted_scores_are_no_more_evidence_for_a_threshold(rng):
    scores = rng.normal(size=200)
    once = ct.order_statistic_threshold(scores, 0.05)
    assert ct.order_statistic_threshold(np.tile(scores, 5), 0.05) == once
    with pytest.raises(ct.InputError, match="needs 59 scores, and these 100 are worth 20"):
        ct.order_statistic_threshold(np.tile(scores[:20], 5), 0.05)


def test_a_threshold_for_subjects_keeps_its_confidence(rng):
    subjects, kept = np.arange(1000) // 10, []
    for _ in range(200):
        scores = 0.8 * rng.normal(size=100)[subjects] + 0.6 * rng.normal(size=1000)
        kept.append(ct.order_statistic_threshold(scores, 0.1, groups=subjects) >= 1.2816)
    assert np.mean(kept) >= 0.93
