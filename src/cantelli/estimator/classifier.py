"""The minimax probability machine as a scikit-learn classifier."""

import warnings
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, compute_class_weight, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cantelli.audits.folds import FOLDS
from cantelli.audits.units import TREATMENT
from cantelli.estimator.duels import Duels, Goal, fit_duels, pairs_of, vote
from cantelli.estimator.held_out import Evidence, Limits, judge
from cantelli.estimator.training import NEVER_OUT, Rows, deal, trainings, without_leaks
from cantelli.limits.binomial import check_confidence
from cantelli.limits.units.clusters import clusters_of
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.checked import as_floats, float_or_nan
from cantelli.model.drift import half_space_margin
from cantelli.model.errors import InputError
from cantelli.model.labels import encode, positive_index, require_classes
from cantelli.model.names import column_names
from cantelli.model.subjects import index_groups
from cantelli.model.tally import named_features
from cantelli.rules.hyperplane import checked_goal

_BATCH_CELLS = 2**20


class MinimaxClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The hyperplane with the least worst-case error for the classes' means and covariances.

    This is the minimax probability machine of Lanckriet, El Ghaoui, Bhattacharyya and Jordan.
    With more than two classes, each pair has a hyperplane and they vote.

    Parameters
    ----------
    objective : "largest" or "total"
        Minimise the larger class error, or the error over all rows. The latter may find that
        always picking the commoner class is safest.
    false_alarm_rate : float, optional
        For two classes: miss the ``positive`` one as seldom as can be, while the confidence
        limit on the other's worst case, from held-out rows, is at most this rate.
    positive : label, optional
        The class that an alarm stands for. By default the second of `classes_`.
    shrinkage : "auto" or float from 0 to 1
        How far each covariance moves towards a diagonal one. 0 is the textbook machine.
    class_weight : mapping by label, or "balanced", optional
        What an error in each class costs. "largest" is balanced as it is.
    independent : bool
        Assert that every row is a draw of its own, and use every column. By default, rows are kept
        together where a column names their subject, where they are copies, or where their order
        shows runs; and columns of subjects or copies of the label are ignored.
    confidence : float
        The level of the limits.
    random_state : int, RandomState or None
        Seeds the folds and the limits. Only with ``false_alarm_rate`` does it affect predictions.

    Attributes
    ----------
    coef_, intercept_ : (pairs, d) and (pairs,) arrays
        Above 0 the second class of a pair wins. Pairs run (0, 1), (0, 2), ..., (1, 2), ...
    worst_case_error_, worst_case_limit_ : float
        A five-fold cross-fitted estimate of the worst error over all distributions with the
        classes' moments, and its approximate upper limit. A limit of ``1 - max(priors_)`` or
        more is uninformative.
    class_errors_, class_limits_ : (classes,) arrays
        The same for each class. They are 1 for a class of fewer than five rows or groups.
    priors_ : (classes,) array
        The classes' shares of all the weight, by which their errors are totalled.
    positive_ : label, or None without ``false_alarm_rate``
    notes_ : tuple of str
        Which rows were kept together, and which columns were ignored.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> model = MinimaxClassifier().fit(*load_breast_cancer(return_X_y=True))
    >>> 0.2 < model.worst_case_error_ < model.worst_case_limit_ < 0.35
    True
    """

    def __init__(
        self,
        *,
        objective: Literal["largest", "total"] = "largest",
        false_alarm_rate: float | None = None,
        positive: Hashable | None = None,
        shrinkage: Literal["auto"] | float = "auto",
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        independent: bool = False,
        confidence: float = 0.95,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.objective = objective
        self.false_alarm_rate = false_alarm_rate
        self.positive = positive
        self.shrinkage = shrinkage
        self.class_weight = class_weight
        self.independent = independent
        self.confidence = confidence
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the rule, and cross-fit its worst case.

        Whole-number weights count as repeats of a row, and others as its importance. Rows with
        the same value in ``groups`` share a fold.
        """
        self.__dict__.pop("_limits", None)  # a fit that fails leaves the model unfitted
        rate = checked_goal(self.objective, self.false_alarm_rate, self.positive)
        shrinkage = self._intensity()
        check_confidence(self.confidence)
        notes: list[str] = []
        if groups is None and not self.independent:
            groups = index_groups(X, notes)
        with _as_input_error():
            rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
            rows, shares, keys = self._read(X, y, sample_weight, groups)
            costs = self._costs(shares)
        goal, self.priors_ = self._goal(rate, costs, shares), costs * shares / (costs @ shares)

        with named_features(column_names(X)):
            if not self.independent:
                rows, keys = without_leaks(rows, column_names(X), keys, notes)
            clusters = clusters_of(rows.X, rows.codes, keys, independent=self.independent)
            folds = deal(rows, clusters, rng)
            used = np.flatnonzero(np.bincount(folds)[:FOLDS]).tolist()
            duels = fit_duels(list(trainings(rows, folds, [None, *used], shrinkage)), goal)
        self.coef_, self.intercept_ = duels[0].hyperplanes()
        fitted = dict(zip(used, duels[1:], strict=True))
        weights = np.ones(len(folds)) if rows.weights is None else rows.weights
        values = judge(rows, folds, fitted)
        evidence = Evidence(
            values, rows.codes, folds, clusters.owners, weights, self.priors_, self.confidence, rng
        )
        if rate is not None:
            evidence = self._set_detector(rate, goal.quiet, evidence, folds, fitted)
        self.positive_ = None if rate is None else self.classes_[1 - goal.quiet]
        self.class_errors_ = evidence.errors()
        self.worst_case_error_ = min(float(self.priors_ @ self.class_errors_), 1.0)
        self.notes_ = (*notes, *clusters.notes(TREATMENT))
        if rate is None:
            self._warn_if_constant()
        self._limits = Limits(evidence)
        return self

    @property
    def worst_case_limit_(self) -> float:
        check_is_fitted(self)
        return self._limits.get()[0]

    @property
    def class_limits_(self) -> Floats:
        check_is_fitted(self)
        return self._limits.get()[1]

    def decision_function(self, X: ArrayLike) -> Floats:
        """For two classes the score, above 0 for the second. For more, each class's votes."""
        check_is_fitted(self)
        with _as_input_error():
            rows: Floats = validate_data(self, X, reset=False, dtype=np.float64)
        if len(self.classes_) == 2:
            scores: Floats = rows @ self.coef_[0] + self.intercept_
            return scores
        return np.concatenate(
            [
                vote(rows[batch] @ self.coef_.T + self.intercept_, len(self.classes_))
                for batch in gen_batches(len(rows), _BATCH_CELLS // len(self.coef_) + 1)
            ]
        )

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The label of each row."""
        scores = self.decision_function(X)
        return self.classes_.take(scores > 0 if scores.ndim == 1 else scores.argmax(axis=1))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A stored model may be older than these attributes.
        defaults = {"independent": False} | ({"notes_": ()} if "_limits" in state else {})
        super().__setstate__(defaults | state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_limits")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.false_alarm_rate is None
        tags.classifier_tags.poor_score = self.false_alarm_rate is not None
        return tags

    def _intensity(self) -> float | None:
        if isinstance(self.shrinkage, str) and self.shrinkage == "auto":
            return None
        if 0 <= float_or_nan(self.shrinkage) <= 1:
            return float(self.shrinkage)
        raise InputError(f"shrinkage must be 'auto' or from 0 to 1; got {self.shrinkage!r}.")

    def _read(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, groups: ArrayLike | None
    ) -> tuple[Rows, Floats, Integers | None]:
        """The rows that have weight, each class's weight, and each row's group."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        weights = None if sample_weight is None else _as_weights(sample_weight, len(y))
        if weights is not None and not weights.all():
            kept = weights > 0
            groups = None if groups is None else encode(groups, len(y), "groups")[1][kept]
            X, y, weights = X[kept], y[kept], weights[kept]
        labels, codes = encode(y, len(y), "y")
        check_classification_targets(y)
        require_classes(labels, np.bincount(codes).tolist(), 1, "fit")
        self.classes_: NDArray[Any] = np.array(labels, y.dtype)
        rows = Rows(X, codes, None if weights is None else _as_rows_worth(weights, codes))
        rows.require_room(len(labels))
        keys = None if groups is None else encode(groups, len(y), "groups")[1]
        return rows, np.bincount(codes, weights).astype(np.float64), keys

    def _costs(self, shares: Floats) -> Floats:
        if self.class_weight is None:
            return np.ones(len(shares))
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            return 1 / shares
        costs = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_)
        if (costs := as_floats(costs, "class_weight")).min() <= 0:
            raise InputError(f"class_weight must be positive; got {self.class_weight!r}.")
        return costs

    def _goal(self, rate: float | None, costs: Floats, shares: Floats) -> Goal:
        if rate is not None:
            if len(shares) > 2:
                raise InputError(
                    "Only binary classification is supported with a false_alarm_rate; "
                    f"got {len(shares)} classes. Merge them into two."
                )
            quiet = 1 - positive_index(self.classes_.tolist(), self.positive)
            return Goal(np.eye(2)[quiet], False, half_space_margin(rate), quiet)
        if self.objective == "total":
            return Goal(costs * shares, True)
        return Goal(np.ones(len(costs)) if self.class_weight == "balanced" else costs, False)

    def _warn_if_constant(self) -> None:
        constant = np.flatnonzero(~self.coef_.any(axis=1))
        if not len(constant):
            return
        loser, winner = self.classes_[pairs_of(len(self.classes_))[:, constant[0]]].tolist()
        if self.intercept_[constant[0]] < 0:
            loser, winner = winner, loser
        warnings.warn(
            f"this model always picks {winner!r} over {loser!r}, whatever the features: the two "
            "overlap so much that no hyperplane has a better worst case. The default objective "
            "and class_weight give a hyperplane wherever the means differ.",
            stacklevel=3,
        )

    def _set_detector(
        self, rate: float, quiet: int, evidence: Evidence, folds: Integers, fitted: dict[int, Duels]
    ) -> Evidence:
        """Average the folds' scores: the mean varies no more than they do, so their limit holds."""
        own: Flags = evidence.codes == quiet
        if (folds[own] != NEVER_OUT).all() and evidence.meet(rate, quiet):
            shares = np.bincount(folds[own], evidence.weights[own], FOLDS)[list(fitted)]
            coefficients, intercepts = zip(
                *(each.hyperplanes() for each in fitted.values()), strict=True
            )
            self.coef_ = np.average(coefficients, 0, shares)
            self.intercept_ = np.average(intercepts, 0, shares) - evidence.shift
            return evidence
        warnings.warn(
            f"class {self.classes_.tolist()[quiet]!r} has too few independent rows to show a "
            f"false-alarm rate of {rate:g}, so this model never raises an alarm. It takes about "
            f"{4 / rate:.0f}, and more for a useful detector.",
            stacklevel=3,
        )
        self.coef_ = np.zeros((1, self.n_features_in_))
        self.intercept_ = np.array([2.0 * quiet - 1])
        return replace(evidence, values=np.where(own, 1.0, -1.0), shift=0.0)


@contextmanager
def _as_input_error() -> Iterator[None]:
    """scikit-learn's complaints keep their words, and become Cantelli's."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


def _as_weights(sample_weight: ArrayLike, rows: int) -> Floats:
    weights = as_floats(sample_weight, "sample_weight")
    if weights.shape not in ((), (rows,)):
        raise InputError(f"sample_weight must have shape ({rows},); got {weights.shape}.")
    if weights.min() < 0 or not weights.any():
        raise InputError("sample_weight can't be negative, nor zero for every row.")
    return np.broadcast_to(weights, rows)


def _as_rows_worth(weights: Floats, codes: Integers) -> Floats:
    """Weights that are not repeats are scaled to add up to each class's effective size (Kish's)."""
    if (weights == weights.round()).all():
        return weights
    shares = weights / np.bincount(codes, weights)[codes]
    return shares / np.bincount(codes, shares**2)[codes]
