import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import cantelli as ct


@pytest.mark.filterwarnings("ignore:class .* too few independent rows")
@pytest.mark.filterwarnings("ignore:this model always picks")
@pytest.mark.filterwarnings("ignore:Skipping check check_array_api_input")
@pytest.mark.parametrize(
    "options", [{}, {"objective": "total"}, {"false_alarm_rate": 0.2}], ids=str
)
def test_every_check_passes(options):
    model = ct.MinimaxClassifier(**options)
    check_estimator(model)
    check_dataframe_column_names_consistency("MinimaxClassifier", model)


@pytest.mark.parametrize(
    ("load", "peer"), [(load_breast_cancer, 0.967), (load_wine, 0.989), (load_digits, 0.975)]
)
def test_accuracy_is_within_a_point_of_the_peer(load, peer):
    X, y = load(return_X_y=True)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(ct.MinimaxClassifier(), X, y, cv=folds).mean() >= peer - 0.01


def test_a_searched_pipeline_is_read_and_bounded(cancer):
    X, y = cancer
    pipeline = make_pipeline(StandardScaler(), ct.MinimaxClassifier())
    grid = {"minimaxclassifier__shrinkage": ["auto", 0, 0.5]}
    best = GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc").fit(X, y).best_estimator_
    rule = ct.rules.from_estimator(best)
    assert (rule.predict(X.iloc[:, ::-1]) == best.predict(X)).all()
    assert ct.worst_case_error(best, ct.ClassMoments.from_data(X, y)).verify()


def test_a_vote_is_not_read_as_scores():
    with pytest.raises(ct.InputError, match="MinimaxClassifier lets pairs of classes vote"):
        ct.rules.from_estimator(ct.MinimaxClassifier().fit(*load_iris(return_X_y=True)))
    with pytest.raises(ct.InputError, match="not fitted"):
        ct.rules.from_estimator(ct.MinimaxClassifier())


@pytest.mark.parametrize("shape", [(3000, 4), (30, 400)])
def test_a_pickle_holds_the_limits_and_no_rows(shape, rng):
    X, y = rng.normal(size=shape), np.arange(shape[0]) % 2
    saved = pickle.dumps(ct.MinimaxClassifier().fit(X + y[:, None], y))
    assert len(saved) < 1500 + 8 * shape[1]
    again = ct.MinimaxClassifier().fit(X + y[:, None], y)
    assert pickle.loads(saved).worst_case_limit_ == again.worst_case_limit_ < 1


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({"objective": "mean"}, {}, "objective must be"),
        ({"shrinkage": 2}, {}, "shrinkage must be.*got 2"),
        ({"confidence": 95}, {}, "confidence must be"),
        ({"false_alarm_rate": 5}, {}, "false_alarm_rate must be.*got 5"),
        ({"false_alarm_rate": 0.1, "objective": "total"}, {}, "different goals"),
        ({"false_alarm_rate": 0.1, "positive": "c"}, {}, "one of 'a', 'b'; got 'c'"),
        ({"false_alarm_rate": 0.1}, {"y": list("abc") * 4}, "binary.*got 3 classes"),
        ({"class_weight": {"a": 0}}, {}, "class_weight must be positive"),
        ({"class_weight": "even"}, {}, "class_weight"),
        ({}, {"y": ["a"] * 12}, "only one class, 'a', with 12 rows"),
        ({}, {"X": np.full((12, 1), np.nan)}, "NaN"),
        ({}, {"X": np.arange(12.0)[:, None] * 1e200}, "Rescale"),
        ({}, {"sample_weight": [-1] + [1] * 11}, "negative"),
        ({}, {"groups": [1, 2]}, "groups must hold one value for each of 12 rows"),
        ({}, {"X": np.ones((4000, 1)), "y": np.arange(4000) // 2}, "2000 classes"),
    ],
)
def test_bad_input(options, arguments, message):
    given = {"X": np.arange(12.0)[:, None], "y": list("ab") * 6, **arguments}
    with pytest.raises(ct.InputError, match=message):
        ct.MinimaxClassifier(**options).fit(**given)


def test_a_failed_fit_leaves_the_model_unfitted():
    model = ct.MinimaxClassifier().fit([[0], [1], [5], [6]], [0, 0, 1, 1])
    with pytest.raises(ct.InputError, match="positive= goes with"):
        model.set_params(positive=1).fit([[0, 0], [1, 1]], [0, 1])
    with pytest.raises(NotFittedError):
        model.predict([[0]])


def test_a_pickle_of_the_first_release_opens_whole():
    model = pickle.loads(Path(__file__).with_name("iris-21226d7.pickle").read_bytes())
    X, y = load_iris(return_X_y=True)
    assert (model.worst_case_error_, model.worst_case_limit_) == pytest.approx(
        (0.1764316, 0.3256765)
    )
    assert model.class_limits_ == pytest.approx([0.11997109, 0.5281301, 0.49380276])
    assert model.score(X, y) == 146 / 150 and model.notes_ == ()
    assert model.get_params() == ct.MinimaxClassifier().get_params()
    assert model.fit(X, y).score(X, y) > 0.95
