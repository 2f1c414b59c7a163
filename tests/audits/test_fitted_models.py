"""A model that was fitted before the audit."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import cantelli as ct
from tests import problems


def test_a_fitted_model_is_judged_as_it_is_or_refitted_on_request(rng):
    X, y = problems.labelled_rows(rng, [200, 200], 2, gap=8.0)
    backwards = LogisticRegression().fit(X, 1 - y)
    for model in (backwards, FrozenEstimator(backwards)):
        with pytest.raises(ct.InputError, match=r"refit=False .* refit=True"):
            ct.audit(X, y, model=model)
        result = ct.audit(X, y, model=model, refit=False)
        assert result["model"].held_out.estimate == np.mean(backwards.predict(X) != y) > 0.95
        assert not result.passes(1.0) and result.verdict == "a better rule exists"
        assert result.to_dict()["refit"] is False and "as it is" in result.notes[-1]

    refitted = ct.audit(X, y, model=backwards, refit=True)
    assert refitted == ct.audit(X, y, model=LogisticRegression()) and refitted.passes(0.4)
    assert refitted.to_dict()["refit"] is True and ct.audit(X, y).to_dict()["refit"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": GaussianNB(), "refit": False}, "GaussianNB is not fitted"),
        ({"model": GaussianNB(), "refit": "no"}, "True, False or None"),
        ({"refit": False}, "without a model"),
    ],
)
def test_a_senseless_refit_is_refused(options, message, rng):
    with pytest.raises(ct.InputError, match=message):
        ct.audit(*problems.labelled_rows(rng, [10, 10], 1), **options)


@pytest.mark.parametrize("model", [LogisticRegression(), SVC()])
def test_a_fitted_model_gets_the_figures_of_its_scores(model, rng):
    X, y = problems.labelled_rows(rng, [200, 200], 3)
    model.fit(X[::2], y[::2])
    X, y = X[1::2], y[1::2]
    found = ct.audit(X, y, model=model, refit=False)["model"]
    scored = ct.audit_scores(model.decision_function(X), y, positive=1, threshold=0)["model"]
    assert found.worst_case.estimate == pytest.approx(scored.worst_case.estimate)
    assert found.worst_case.limit == pytest.approx(scored.worst_case.limit, rel=0.05)
    assert found.gaussian == pytest.approx(scored.gaussian, rel=0.02)
    errors = np.count_nonzero(model.predict(X) != y)
    clopper_pearson = stats.beta.ppf(0.95, errors + 1, len(y) - errors)
    assert found.held_out.limit == pytest.approx(clopper_pearson)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_fitted_quadratic_model_gets_the_worst_case_of_its_rule(classes, rng):
    X, y = problems.labelled_rows(rng, [5000] * classes, 2, gap=6.0)
    model = GaussianNB().fit(X[::50], y[::50])
    figures = ct.audit(X, y, model=model, refit=False)["model"]
    exact = ct.worst_case_error(model, ct.ClassMoments.from_data(X, y)).upper
    assert figures.worst_case.assumes == "feature moments"
    assert figures.worst_case.estimate == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize("model", [LogisticRegression(), KNeighborsClassifier()])
def test_columns_are_matched_by_name(model, rng):
    X, y = problems.labelled_rows(rng, [60, 60], 3)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model.fit(frame, y)
    expected = ct.audit(frame, y, model=model, refit=False)["model"]
    for rows, features in (
        (frame[["c", "a", "b"]].assign(extra=rng.normal(size=120)), None),
        (X[:, ::-1], ["c", "b", "a"]),
    ):
        found = ct.audit(rows, y, model=model, refit=False, features=features)["model"]
        assert (found.held_out, found.worst_case) == (expected.held_out, expected.worst_case)
    with pytest.raises(ct.InputError, match=r"missing:\s+- b"):
        ct.audit(frame[["a", "c"]], y, model=model, refit=False)
    with pytest.raises(ct.InputError, match=r"has 2 features, but .* expecting 3"):
        ct.audit(X[:, :2], y, model=model.fit(X, y), refit=False)


def test_labels_are_matched_to_the_models_classes(rng):
    X, codes = problems.labelled_rows(rng, [60, 60, 60], 2, gap=2.0)
    y = np.array(["ash", "elm", "oak"])[codes]
    model = LogisticRegression().fit(X, y)
    with pytest.raises(ct.InputError, match=r"y holds 0, 1.* the model's classes are 'ash'"):
        ct.audit(X, codes, model=model, refit=False)

    kept = y != "ash"  # the model may still answer with a class that the rows lack
    predicted = model.predict(X[kept])
    figures = ct.audit(X[kept], y[kept], model=model, refit=False)["model"]
    assert "ash" in predicted and figures.held_out.estimate == np.mean(predicted != y[kept])
    assert figures.worst_case.assumes == "score moments"
