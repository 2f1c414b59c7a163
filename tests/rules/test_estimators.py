import numpy as np
import pandas as pd
import pytest
from sklearn import clone, decomposition, linear_model, preprocessing, svm
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import cantelli as ct

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CLASSIFIERS = [
    LinearDiscriminantAnalysis(),
    LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
    QuadraticDiscriminantAnalysis(reg_param=0.01),
    GaussianNB(),
    linear_model.LogisticRegression(),
    linear_model.RidgeClassifier(),
    linear_model.RidgeClassifierCV(fit_intercept=False),
    linear_model.SGDClassifier(random_state=0),
    svm.LinearSVC(),
]
STEPS = [
    [],
    [preprocessing.StandardScaler(), "passthrough"],
    [preprocessing.StandardScaler(with_mean=False), decomposition.PCA(5, whiten=True)],
    [preprocessing.MinMaxScaler((-1, 3)), decomposition.TruncatedSVD(4)],
    [make_pipeline(preprocessing.RobustScaler(), SelectKBest(k=6)), preprocessing.MaxAbsScaler()],
    [decomposition.IncrementalPCA(6), preprocessing.MinMaxScaler(), LinearDiscriminantAnalysis()],
]


def wine(classes):
    X, y = load_wine(return_X_y=True, as_frame=True)
    return X[y < classes], np.array(["red", "amber", "white"])[y[y < classes]]


def assert_same_predictions(model, X):
    noise = np.random.default_rng(0).normal(size=(1000, X.shape[1]))
    probes = pd.concat(
        [X, pd.DataFrame(X.mean().values + X.std().values * noise, columns=X.columns)]
    )
    rule = ct.rules.from_estimator(model)
    assert rule.features == tuple(X.columns)
    assert (rule.predict(probes) == model.predict(probes)).all()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("steps", STEPS, ids=range(len(STEPS)))
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=repr)
def test_predictions_equal_the_estimators(classifier, steps, classes):
    X, y = wine(classes)
    assert_same_predictions(clone(make_pipeline(*steps, classifier)).fit(X, y), X)


@pytest.mark.parametrize("model", [svm.SVC(kernel="linear"), svm.NuSVC(kernel="linear")], ids=repr)
def test_libsvm(model):
    X, y = wine(2)
    assert_same_predictions(model.fit(X, y), X)


def test_libsvm_gives_a_tie_to_the_second_class():
    model = svm.SVC(kernel="linear").fit([[-1], [1]], ["a", "b"])
    assert ct.rules.from_estimator(model).predict([[0]]) == model.predict([[0]]) == ["b"]


def test_sparse_coefficients():
    X, y = wine(2)
    assert_same_predictions(linear_model.SGDClassifier(random_state=0).fit(X, y).sparsify(), X)


def test_rows_far_from_the_origin():
    X, y = wine(3)
    model = make_pipeline(preprocessing.StandardScaler(), GaussianNB()).fit(X + 1e8, y)
    assert_same_predictions(model, X + 1e8)


def test_an_estimator_is_a_rule_for_the_bounds():
    X, y = wine(2)
    classes, model = ct.ClassMoments.from_data(X, y), LinearDiscriminantAnalysis().fit(X, y)
    own = ct.worst_case_error(ct.rules.lda(classes), classes).upper
    assert ct.worst_case_error(model, classes).upper == pytest.approx(own, rel=1e-3)


class Contrary(GaussianNB):
    pass


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (RandomForestClassifier(2), "RandomForestClassifier is not"),
        (Contrary(), "Contrary is not"),
        (svm.SVC(), "SVC with kernel='rbf'"),
        (svm.SVC(kernel="linear"), "SVC lets pairs of classes vote"),
        (make_pipeline(preprocessing.Normalizer(), GaussianNB()), "step Normalizer is not"),
        (make_pipeline(preprocessing.MinMaxScaler(clip=True), GaussianNB()), "clip=True"),
    ],
)
def test_other_models_are_refused_by_name(model, message):
    with pytest.raises(ct.InputError, match=message):
        ct.rules.from_estimator(model.fit(*wine(3)))


def test_an_unfitted_model_is_refused():
    with pytest.raises(ct.InputError, match="GaussianNB is not fitted"):
        ct.rules.from_estimator(GaussianNB())


def test_a_component_of_pure_rounding_is_refused():
    X, y = wine(2)
    X = X.iloc[:, :3].assign(total=X.iloc[:, :3].sum(axis=1))
    model = make_pipeline(decomposition.PCA(whiten=True, svd_solver="full"), GaussianNB())
    with pytest.raises(ct.InputError, match="rounding error"):
        ct.rules.from_estimator(model.fit(X, y))
    ignores_it = make_pipeline(decomposition.PCA(), linear_model.RidgeClassifier())
    assert_same_predictions(ignores_it.fit(X, y), X)


class Altering(SelectKBest):
    """A selector that also changes the values that it keeps."""

    def __init__(self, change=None):
        super().__init__(k=4)
        self.change = change

    def transform(self, X):
        return self.change(super().transform(X))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("classifier", [LinearDiscriminantAnalysis(), GaussianNB()], ids=repr)
@pytest.mark.parametrize(
    "change", [np.negative, np.log, np.square, np.fliplr, np.round, lambda X: X.clip(max=1000)]
)
def test_a_rule_that_differs_from_its_model_is_refused(change, classifier, classes):
    model = clone(make_pipeline(Altering(change), classifier)).fit(*wine(classes))
    with pytest.raises(ct.InputError, match="does not predict as its fitted attributes say"):
        ct.rules.from_estimator(model)


def test_a_harmless_subclass_a_frozen_model_and_steps_without_copies_are_read():
    X, y = wine(3)
    model = make_pipeline(
        Altering(np.array), preprocessing.StandardScaler(copy=False), GaussianNB()
    )
    assert_same_predictions(FrozenEstimator(model.fit(X, y)), X)


@pytest.mark.parametrize("unit", [1e-4, 1.0, 1e12])
@pytest.mark.parametrize("steps", STEPS[1:], ids=range(1, len(STEPS)))
def test_single_precision_and_units_do_not_fail_the_comparison(steps, unit):
    X, y = wine(3)
    X = (X * unit).astype(np.float32)
    model = clone(make_pipeline(*steps, LinearDiscriminantAnalysis())).fit(X, y)
    assert (ct.rules.from_estimator(model).predict(X) == model.predict(X)).all()
