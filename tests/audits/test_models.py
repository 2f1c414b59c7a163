import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    PredefinedSplit,
    RandomizedSearchCV,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import cantelli as ct
from cantelli.audits.folds import assign_folds
from tests import problems


def split(y):
    return PredefinedSplit(assign_folds(y, np.arange(len(y)), 0, np.random.default_rng(0)))


@pytest.mark.parametrize(
    ("model", "counts", "assumes"),
    [
        (make_pipeline(StandardScaler(), LogisticRegression()), [80, 60], "feature moments"),
        (LogisticRegression(), [40, 40, 40], "feature moments"),
        (QuadraticDiscriminantAnalysis(), [80, 60], "feature moments"),
        (SVC(), [40, 40, 40], "score moments"),
        (KNeighborsClassifier(), [80, 60], "score moments"),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.9), [80, 60], "score moments"),
        (OutputCodeClassifier(GaussianNB(), random_state=0), [80, 60], "score moments"),
    ],
)
def test_any_classifier_is_cross_fitted(model, counts, assumes, rng):
    X, y = problems.labelled_rows(rng, counts, 3)
    result = ct.audit(X, y, model=model)
    figures = result["model"]
    wrong = cross_val_predict(model, X, y, cv=split(y)) != y
    assert figures.held_out.estimate == pytest.approx(wrong.mean()) and wrong.any()
    for each in (figures, *figures.per_class):
        assert each.held_out.estimate <= each.worst_case.estimate <= each.worst_case.limit
    assert figures.worst_case.assumes == assumes and assumes in " ".join(str(result).split())
    assert "refitted" in result.notes[0] and not hasattr(model, "classes_")
    assert [type(each) for each in figures.fitted] == [type(model)] * 5
    assert result["lda"].held_out == ct.audit(X, y)["lda"].held_out
    assert result.passes(0.5) == result.passes(0.5, "model")


@pytest.mark.parametrize("model", [LogisticRegression(), GaussianNB()])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_readable_model_gets_the_worst_case_of_its_rule(model, classes, rng):
    X, y = problems.labelled_rows(rng, [5000] * classes, 2, gap=6.0)
    figures = ct.audit(X, y, model=model)["model"]
    moments = ct.ClassMoments.from_data(X, y)
    for measured, exact in (
        (figures.worst_case.estimate, ct.worst_case_error),
        (figures.gaussian, ct.gaussian_error),
    ):
        expected = np.mean([float(exact(each, moments)) for each in figures.fitted])
        assert measured == pytest.approx(expected, rel=0.05)


def test_a_black_box_gets_cantellis_bound_on_its_held_out_margins(rng):
    X, y = problems.labelled_rows(rng, [80, 60], 3)
    scores = cross_val_predict(SVC(), X, y, cv=split(y), method="decision_function")
    for each in ct.audit(X, y, model=SVC())["model"].per_class:
        own = scores[y == each.label]
        assert each.worst_case.estimate == pytest.approx(own.var() / np.mean(own**2))


def test_a_model_that_memorises_noise_is_uninformative(rng):
    X, y = problems.labelled_rows(rng, [30, 30], 5, gap=0.0)
    result = ct.audit(np.tile(X, (3, 1)), np.tile(y, 3), model=KNeighborsClassifier(1))
    assert not result.passes(1.0) and result.verdict == "inconclusive"


def test_a_poor_model_is_told_that_a_better_rule_exists(rng):
    X, y = problems.labelled_rows(rng, [100, 100], 2, gap=5.0)
    result = ct.audit(X, y, model=DummyClassifier())
    assert result.to_dict()["verdict"] == "a better rule exists" and "a better" in str(result)
    assert ct.audit(X, y, model=LogisticRegression()).verdict == "inconclusive"
    assert ct.audit(X, y).verdict is None


def test_the_seed_repeats_a_random_model_and_the_result_pickles(rng):
    X, y = problems.labelled_rows(rng, [40, 40], 4)
    first, second = (ct.audit(X, y, model=RandomForestClassifier(3)) for _ in range(2))
    assert first == second and str(pickle.loads(pickle.dumps(first))) == str(first)


def test_a_pipeline_sees_the_frame_with_its_text_and_gaps(rng):
    y = np.arange(100) % 2
    frame = pd.DataFrame({"dose": rng.normal(5 * y), "ward": rng.choice(["east", "west"], 100)})
    frame.loc[::9, "dose"] = np.nan
    frame.index += 1000
    columns = make_column_transformer((SimpleImputer(), ["dose"]), (OneHotEncoder(), ["ward"]))
    assert ct.audit(frame, y, model=make_pipeline(columns, LogisticRegression())).passes(0.45)
    with pytest.raises(ct.InputError, match=r"the model can't be fitted .*NaN"):
        ct.audit(frame[["dose"]], y, model=LogisticRegression())


def test_wide_data_is_read_only_where_that_is_cheap(rng):
    X, y = problems.labelled_rows(rng, [20, 20], 300, gap=20.0)
    kinds = (ct.audit(X, y, model=m)["model"] for m in (LogisticRegression(), GaussianNB()))
    assert [each.worst_case.assumes for each in kinds] == ["feature moments", "score moments"]


def test_four_rules_and_many_classes_fit_80_columns(rng):
    X, y = problems.labelled_rows(rng, [12] * 6, 1, gap=7.0)
    lines = str(ct.audit(X, y, model=DecisionTreeClassifier())).splitlines()
    assert max(map(len, lines)) <= 80 and not any("…" in line for line in lines)
    assert [len(line.split()) for line in lines if line.startswith("5  ")] == [10]


@pytest.mark.parametrize("model", [LinearRegression(), LogisticRegression, "svm"])
def test_only_classifiers_are_taken(model, rng):
    with pytest.raises(ct.InputError, match="scikit-learn classifier"):
        ct.audit(*problems.labelled_rows(rng, [10, 10], 1), model=model)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(("method", "cut"), [("decision_function", 16.0), ("predict_proba", 0.99)])
def test_margins_are_measured_from_a_moved_threshold(method, cut, positive, rng):
    X, y = problems.labelled_rows(rng, [300, 300], 1, gap=8.0 if cut > 1 else 4.0)
    inner = LinearDiscriminantAnalysis()
    model = FixedThresholdClassifier(
        inner, threshold=cut, response_method=method, pos_label=positive
    )
    scores = cross_val_predict(inner, X, y, cv=split(y), method=method)
    scores = scores[:, positive] if scores.ndim == 2 else scores * (2 * positive - 1)
    expected = ct.audit_scores(scores, y, positive=positive, threshold=cut)["model"].worst_case
    found = ct.audit(X, y, model=make_pipeline(StandardScaler(), model))["model"].worst_case
    assert found.estimate == pytest.approx(expected.estimate)


def test_nothing_fitted_may_hide_in_a_model_that_is_refitted(rng):
    X, y = problems.labelled_rows(rng, [20, 20], 2)
    tree = DecisionTreeClassifier().fit(X, y)
    frozen = FrozenEstimator(tree)
    pipeline = Pipeline([("last", GaussianNB())])
    for model in (
        frozen,
        make_pipeline(StandardScaler(), CalibratedClassifierCV(frozen)),
        GridSearchCV(pipeline, {"last": [frozen]}),
        RandomizedSearchCV(pipeline, [{"last": (GaussianNB(), frozen)}], n_iter=2),
        make_pipeline(FunctionTransformer(tree.predict_proba), GaussianNB()),
    ):
        with pytest.raises(ct.InputError, match=r"holds a fitted .* refit=False"):
            ct.audit(X, y, model=model, refit=True)


def test_an_identifier_never_reaches_the_model(rng):
    frame, y = pd.DataFrame({"id": range(100), "noise": rng.normal(size=100)}), np.arange(100) // 50
    with pytest.raises(ct.InputError, match="the model uses 'id'"):
        ct.audit(frame, y, model=DecisionTreeClassifier())
    assert ct.audit(frame, y, model=DecisionTreeClassifier(), features=list(frame)).passes(0.4)
    assert not ct.audit(frame, y, model=DecisionTreeClassifier(), features=["noise"]).passes(1.0)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_an_identifier_that_the_model_drops_is_harmless(library, rng):
    y = np.arange(100) // 50
    columns = {"dose": rng.normal(5 * y), "id": np.arange(100)}
    module = pytest.importorskip(library)
    frame = module.table(columns) if library == "pyarrow" else module.DataFrame(columns)
    model = make_pipeline(make_column_transformer((StandardScaler(), ["dose"])), SVC())
    assert ct.audit(frame, y, model=model).passes(0.4)
    assert ct.audit(frame, y, model=model.fit(frame, y), refit=False).passes(0.4)
    with pytest.raises(ct.InputError, match="the model uses 'id'"):
        ct.audit(frame, y, model=SVC().fit(frame, y), refit=False)


def test_a_model_may_not_use_a_copy_of_the_label_in_an_array(rng):
    y = rng.integers(2, size=100)
    with pytest.raises(ct.InputError, match="the model uses 'x1'"):
        ct.audit(np.column_stack([rng.normal(size=100), 2 + 2 * y]), y, model=LogisticRegression())


def test_listing_every_column_allows_text(rng):
    y = np.arange(100) % 2
    frame = pd.DataFrame({"id": range(100), "dose": rng.normal(6 * y)})
    frame["ward"] = rng.choice(["east", "west"], 100)
    frame["name"] = [f"patient {row}" for row in range(100)]
    columns = make_column_transformer(
        (StandardScaler(), ["id", "dose"]), (OneHotEncoder(), ["ward"])
    )
    model = make_pipeline(columns, LogisticRegression())
    assert ct.audit(frame, y, model=model, features=list(frame.columns)).passes(0.4)


def test_an_unseen_probability_may_be_wholly_wrong(rng):
    X, y = problems.labelled_rows(rng, [100, 100], 1, gap=50.0)
    # All margins are 1. A share w at -1 would make the worst case 4 w (1 - w).
    share = 1 - 0.05 ** (1 / 100)
    for each in ct.audit(X, y, model=KNeighborsClassifier())["model"].per_class:
        assert each.worst_case.limit >= 0.9 * 4 * share * (1 - share)


def test_copies_are_found_by_text_that_only_the_model_reads(rng):
    texts = [f"word{row} and so on" for row in range(100)]
    frame = pd.DataFrame({"text": texts, "stars": rng.integers(5, size=100)})
    chosen, y = np.r_[:100, :60], rng.integers(2, size=100)
    model = make_pipeline(make_column_transformer((CountVectorizer(), "text")), SVC())
    result = ct.audit(frame.iloc[chosen], y[chosen], model=model)
    assert "Copied rows (60)" in " ".join(result.notes) and not result.passes(1.0)


def test_a_search_is_read_by_its_best_model(rng):
    X, y = problems.labelled_rows(rng, [30, 30], 2)
    search = GridSearchCV(LogisticRegression(), {"fit_intercept": [True, False]}, cv=2)
    assert ct.audit(X, y, model=search)["model"].worst_case.assumes == "feature moments"
    with pytest.raises(ct.InputError, match="can't classify the held-out rows"):
        ct.audit(X, y, model=search.set_params(refit=False))


@pytest.mark.parametrize("model", [LogisticRegression(), GaussianNB(), KNeighborsClassifier()])
def test_steps_without_copies_change_neither_the_figures_nor_the_rows(model, rng):
    X, y = problems.labelled_rows(rng, [60, 60], 2)
    for rows in (5 * X + 20, pd.DataFrame(5 * X + 20, columns=["a", "b"])):
        before = rows.copy()
        copying, in_place = (make_pipeline(StandardScaler(copy=c), model) for c in (True, False))
        assert ct.audit(rows, y, model=in_place) == ct.audit(rows, y, model=copying)
        fitted = clone(copying).fit(rows, y)
        expected = ct.audit(rows, y, model=fitted, refit=False)
        assert (
            ct.audit(rows, y, model=fitted.set_params(standardscaler__copy=False), refit=False)
            == expected
        )
        assert np.array_equal(rows, before)


def test_the_seed_repeats_an_inner_splitter_and_the_models_of_a_grid(rng):
    X, y = problems.labelled_rows(rng, [30, 30], 3, gap=1.0)
    tree = DecisionTreeClassifier(splitter="random")
    grid = {"last": [tree], "last__max_depth": [1, 2, 4]}
    splitter = StratifiedKFold(2, shuffle=True)
    search = GridSearchCV(Pipeline([("last", GaussianNB())]), grid, cv=splitter)
    assert ct.audit(X, y, model=search) == ct.audit(X, y, model=search)
    assert splitter.random_state is None and tree.random_state is None


def test_an_inner_search_gets_the_groups(rng):
    # Each subject has a class at random, which one neighbour of the same subject gives away.
    subjects = np.repeat(np.arange(30), 4)
    X = rng.normal(size=(30, 3))[subjects] + 0.01 * rng.normal(size=(120, 3))
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=GroupKFold(3))
    model = make_pipeline(StandardScaler(), search)
    result = ct.audit(X, subjects % 2, model=model, groups=subjects)
    assert max(each[-1].best_score_ for each in result["model"].fitted) < 0.8
    with pytest.raises(ct.InputError, match="Pass them as groups="):
        ct.audit(X, subjects % 2, model=model, independent=True)


@pytest.mark.filterwarnings("ignore:Outlier label")
@pytest.mark.parametrize("counts", [[60, 60], [40, 40, 40]])
def test_an_answer_that_is_no_class_is_an_error(counts, rng):
    X, y = problems.labelled_rows(rng, counts, 2)
    model = RadiusNeighborsClassifier(0.4, outlier_label=-1)
    predicted = cross_val_predict(model, X, y, cv=split(y))
    figures = ct.audit(X, y, model=model)["model"]
    assert -1 in predicted and figures.held_out.estimate == pytest.approx(np.mean(predicted != y))
    assert figures.worst_case.estimate >= figures.held_out.estimate


class Mirroring(SelectKBest):
    """Differs from a selector only between 4 and 4.001."""

    def transform(self, X):
        X = super().transform(X)
        return np.where((X > 4) & (X < 4.001), -X, X)


def test_a_rule_is_checked_on_the_audits_rows(rng):
    y = np.arange(200) % 2
    X = rng.normal(8 * y - 4)[:, None]
    model = make_pipeline(Mirroring(k=1), LogisticRegression()).fit(X, y)
    assert ct.audit(X, y, model=model, refit=False)["model"].worst_case.assumes == "feature moments"
    X[1:40:2, 0] = rng.uniform(4, 4.001, 20)
    figures = ct.audit(X, y, model=model, refit=False)["model"]
    assert figures.worst_case.assumes == "score moments" and figures.held_out.estimate == 0.1
