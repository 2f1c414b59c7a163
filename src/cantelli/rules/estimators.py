"""Reading the decision function out of fitted scikit-learn models."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn import decomposition, linear_model, preprocessing, svm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from cantelli.model.arrays import EPS, Floats
from cantelli.model.errors import InputError
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule, against_zero
from cantelli.rules.discriminant import gaussian_score

# Types are matched exactly, since a subclass may predict in another way.
_LINEAR = (
    LinearDiscriminantAnalysis,
    linear_model.LogisticRegression,
    linear_model.LogisticRegressionCV,
    linear_model.RidgeClassifier,
    linear_model.RidgeClassifierCV,
    linear_model.SGDClassifier,
    svm.LinearSVC,
)
_LIBSVM = (svm.SVC, svm.NuSVC)
_CLASSIFIERS = (*_LINEAR, *_LIBSVM, QuadraticDiscriminantAnalysis, GaussianNB)
_PROJECTIONS = (decomposition.PCA, decomposition.IncrementalPCA)
_TRANSFORMERS = (
    *_PROJECTIONS,
    decomposition.TruncatedSVD,
    LinearDiscriminantAnalysis,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)

# A rule is compared with its model at these multiples of the step that changes a score by 1.
_PROBE_RADII = np.geomspace(0.1, 1000, 64)
# Relative to a score's terms. It covers single precision, up to 1,000 deviations from the origin.
_RTOL = 1e-4


class _Affine(NamedTuple):
    """``(x - center) @ matrix + shift``. A flat matrix stands for a diagonal one.

    ``blur`` is the rounding error of each output, where an output may be nothing else.
    """

    center: Floats
    matrix: Floats
    shift: Floats | float = 0.0
    blur: Floats | None = None

    def pull_back(self, q: Quadratic) -> Quadratic:
        """q of this map's output, as a function of its input."""
        A, matrix = q.A, self.matrix
        if self.blur is not None and q.terms(self.blur) - abs(q.value) > 1e-3:
            raise InputError(
                "the model leans on a PCA component that holds nothing but rounding error, so its "
                "predictions can't be reproduced. Keep fewer components than the data's rank."
            )
        if matrix.ndim == 1:  # invertible, so q keeps its center
            center = self.center + (q.center - self.shift) / matrix
            A = None if A is None else A * np.outer(matrix, matrix)
            return Quadratic.about(center, A, matrix * q.gradient, q.value)
        value, gradient = q.expand(np.zeros(q.dimension) + self.shift)
        A = None if A is None else matrix @ A @ matrix.T
        return Quadratic.about(self.center, A, matrix @ gradient, value)


def read_estimator(model: Any) -> Rule:
    *steps, classifier = list(_flatten(model)) or [model]
    if type(classifier) not in _CLASSIFIERS and not _is_minimax(classifier):
        raise InputError(
            f"{type(classifier).__name__} is not a linear or quadratic classifier that Cantelli "
            "can read. It takes a Rule, a Quadratic, a MinimaxClassifier, or one of scikit-learn's "
            f"{', '.join(kind.__name__ for kind in _CLASSIFIERS)}."
        )
    _require_fitted(classifier)
    scores = _scores(classifier)
    for step in reversed(steps):
        affine = _affine(step)
        scores = [affine.pull_back(score) for score in scores]
    features = getattr([*steps, classifier][0], "feature_names_in_", None)
    rule = Rule(scores, labels=classifier.classes_, features=features)
    # A subclass, or another release of scikit-learn, may not do what its attributes say.
    if not reproduces(rule, model, _probes(rule)):
        raise InputError(
            f"this {type(model).__name__} does not predict as its fitted attributes say, so its "
            "rule can't be read. Transform the rows first, or pass it to audit as a black box."
        )
    return rule


def reproduces(rule: Rule, model: Any, rows: Floats) -> bool:
    """Whether the rule's scores differ from one another as the model's own do, on these rows."""
    given: Any = rows.copy()  # a step with copy=False overwrites it
    if rule.features is not None:
        import pandas as pd  # slow to load

        given = pd.DataFrame(given, columns=list(rule.features))
    has_decisions = hasattr(model, "decision_function")  # all but GaussianNB
    try:
        with np.errstate(all="ignore"):
            theirs = (model.decision_function if has_decisions else model.predict_log_proba)(given)
    except ValueError:  # an affine map would take any finite row
        return False
    if theirs.ndim == 1:
        theirs = np.column_stack([np.zeros(len(rows)), theirs])

    ours = np.column_stack([q.on_rows(rows) for q in rule.scores])
    # The two may differ by a constant in each row. A class with prior 0 has no finite score.
    errors = ours - theirs
    finite = ~np.isneginf(theirs)
    highest = errors.max(axis=1, where=finite, initial=-np.inf)
    lowest = errors.min(axis=1, where=finite, initial=np.inf)
    terms = sum(q.terms(np.abs(rows - q.center)) for q in rule.scores)
    return bool(np.all(np.abs(highest - lowest) <= _RTOL * (terms + np.median(terms))))


def _probes(rule: Rule) -> Floats:
    """Random points about the scores' centers, at distances that suit the features' units."""
    slopes = np.zeros(rule.dimension)
    for q in rule.scores:
        curvatures = 0.0 if q.A is None else np.sqrt(np.abs(q.A.diagonal()))
        slopes = np.maximum(slopes, np.abs(q.gradient) + curvatures)
    steps = 1 / np.where(slopes > EPS**2, slopes, 1.0)  # the rule ignores a feature without slope
    centers = np.resize([q.center for q in rule.scores], (len(_PROBE_RADII), rule.dimension))
    noise = np.random.default_rng(0).standard_normal(centers.shape)
    probes: Floats = centers + _PROBE_RADII[:, None] * steps * noise
    return probes


def _is_minimax(model: Any) -> bool:
    """By name, since the estimator is built on this layer."""
    kind = type(model)
    return (kind.__module__, kind.__name__) == (
        "cantelli.estimator.classifier",
        "MinimaxClassifier",
    )


def _flatten(model: Any) -> Iterator[Any]:
    if type(model) is Pipeline:
        for _, step in model.steps:
            yield from _flatten(step)
    elif type(model) in (GridSearchCV, RandomizedSearchCV) and hasattr(model, "best_estimator_"):
        yield from _flatten(model.best_estimator_)
    elif type(model) is FrozenEstimator:
        yield from _flatten(model.estimator)
    elif model is not None and not (isinstance(model, str) and model == "passthrough"):
        yield model


def _require_fitted(model: Any) -> None:
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise InputError(f"this {type(model).__name__} is not fitted: call fit first.") from None


def _scores(model: Any) -> list[Quadratic]:
    kind = type(model)
    if kind is QuadraticDiscriminantAnalysis:
        parts = zip(model.means_, model.rotations_, model.scalings_, model.priors_, strict=True)
        return [
            gaussian_score(mean, (_dense(axes) / np.sqrt(scales)).T, np.log(scales).sum(), prior)
            for mean, axes, scales, prior in parts
        ]
    if kind is GaussianNB:
        return [
            gaussian_score(mean, np.diag(variances**-0.5), np.log(variances).sum(), prior)
            for mean, variances, prior in zip(
                model.theta_, _dense(model.var_), model.class_prior_, strict=True
            )
        ]

    if kind in _LIBSVM and model.kernel != "linear":
        raise InputError(f"{kind.__name__} with kernel={model.kernel!r} is not linear.")
    if (kind in _LIBSVM or _is_minimax(model)) and len(model.classes_) > 2:
        raise InputError(
            f"{kind.__name__} lets pairs of classes vote, which no set of scores reproduces. "
            "Use LinearSVC or cantelli.rules.minimax."
        )
    if getattr(getattr(model, "_label_binarizer", None), "y_type_", "").startswith("multilabel"):
        raise InputError(f"this {kind.__name__} predicts several labels for a row, not one.")
    normals = np.atleast_2d(_dense(model.coef_))
    offsets = np.broadcast_to(_dense(model.intercept_), len(normals))
    if kind in _LIBSVM:  # libsvm gives a tie to the second class
        offsets = np.nextafter(offsets, np.inf)
    scores = [Quadratic(None, b, c) for b, c in zip(normals, offsets, strict=True)]
    return list(against_zero(scores[0])) if len(scores) == 1 else scores


def _affine(step: Any) -> _Affine:
    kind = type(step)
    if not (kind in _TRANSFORMERS or isinstance(step, SelectorMixin)):
        raise InputError(
            f"the pipeline step {kind.__name__} is not an affine map that Cantelli can read. "
            "Transform the rows first, and take their moments."
        )
    if getattr(step, "clip", False):
        raise InputError(f"the pipeline step {kind.__name__} is not affine with clip=True.")
    _require_fitted(step)
    zeros, ones = np.zeros(step.n_features_in_), np.ones(step.n_features_in_)

    if kind is preprocessing.StandardScaler:
        center = step.mean_ if step.with_mean else zeros
        return _Affine(center, ones / step.scale_ if step.with_std else ones)
    if kind is preprocessing.RobustScaler:
        center = step.center_ if step.with_centering else zeros
        return _Affine(center, ones / step.scale_ if step.with_scaling else ones)
    if kind is preprocessing.MinMaxScaler:
        return _Affine(step.data_min_, _dense(step.scale_), step.feature_range[0])
    if kind is preprocessing.MaxAbsScaler:
        return _Affine(zeros, ones / step.scale_)
    if kind in _PROJECTIONS:
        variances = step.explained_variance_
        scales = np.maximum(np.sqrt(variances), np.finfo(variances.dtype).eps) if step.whiten else 1
        matrix = _dense(step.components_).T / scales
        sizes = np.abs(step.mean_) + np.sqrt(variances @ step.components_**2)
        return _Affine(step.mean_, matrix, blur=EPS * sizes @ np.abs(matrix))
    if kind is decomposition.TruncatedSVD:
        return _Affine(zeros, _dense(step.components_).T)
    if kind is LinearDiscriminantAnalysis:
        width = len(step.get_feature_names_out())
        center = step.xbar_ if step.solver == "svd" else zeros
        return _Affine(center, _dense(step.scalings_[:, :width]))
    return _Affine(zeros, (np.arange(len(zeros))[:, None] == step.get_support(indices=True)) * 1.0)


def _dense(values: Any) -> Floats:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=np.float64)
