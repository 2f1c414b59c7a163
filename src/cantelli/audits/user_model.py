"""Checking, cloning and calling the user's scikit-learn classifier."""

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils import _safe_indexing
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import check_is_fitted

from cantelli.model.arrays import Integers
from cantelli.model.errors import InputError, quoted
from cantelli.model.names import column_names


def is_refitted(model: Any, refit: object) -> bool:
    """Whether the audit fits clones of this classifier. A fitted one leaves that to the user."""
    is_estimator = hasattr(model, "get_params") and hasattr(model, "__sklearn_tags__")
    if isinstance(model, type) or not (is_estimator and is_classifier(model)):
        raise InputError(
            f"model must be an instance of a scikit-learn classifier; got {model!r}. "
            "Any other model can be audited by its held-out scores, with audit_scores."
        )
    if not isinstance(refit, bool | np.bool_ | None):
        raise InputError(f"refit must be True, False or None; got {refit!r}.")

    name = type(model).__name__
    is_fitted = _is_fitted(model)
    if refit is None and is_fitted:
        raise InputError(
            f"this {name} is already fitted. Pass refit=False to judge it as it is, on rows that "
            "it has not seen, or refit=True to judge clones that are fitted on these rows."
        )
    if refit is None or refit:
        return True
    if not is_fitted:
        raise InputError(
            f"refit=False judges a fitted model, but this {name} is not fitted. "
            "Fit it on other rows first, or leave refit out."
        )
    return False


def _is_fitted(model: Any) -> bool:
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def fitted_clone(
    model: Any, X: Any, y: NDArray[Any], units: Integers, chosen: Integers, seed: int
) -> Any:
    """A clone that the seed repeats, fitted on the chosen rows. ``units`` has each row's group."""
    # The memo of a deep copy holds every new object, however deeply it is nested: estimators in
    # a parameter grid, cross-validation splitters, the owner of a bound method.
    memo: dict[int, Any] = {}
    fresh = copy.deepcopy(clone(model), memo)
    parts = [part for part in memo.values() if hasattr(part, "__dict__")]
    for part in parts:
        _require_unfitted(part)
        if "random_state" in vars(part) and part.random_state is None:
            part.random_state = seed % 2**32

    rows = _safe_indexing(X, chosen)
    needs_groups = any(map(_splits_by_group, parts))
    if needs_groups and np.bincount(units).max() == 1:
        raise InputError(
            "the model's own cross-validation splits by group, but the audit has no groups. "
            "Pass them as groups=."
        )
    try:
        if not needs_groups:
            return fresh.fit(rows, y[chosen])
        with config_context(enable_metadata_routing=True):  # which finds the splitter
            return fresh.fit(rows, y[chosen], groups=units[chosen])
    except (TypeError, ValueError, IndexError, NotImplementedError) as error:
        raise InputError(
            f"the model can't be fitted on four fifths of the rows: {error}"
        ) from error


def _require_unfitted(part: Any) -> None:
    """What is still fitted in a clone may have been fitted on the held-out rows."""
    if isinstance(part, FrozenEstimator) or "n_features_in_" in vars(part):
        raise InputError(
            f"the model holds a fitted {type(part).__name__}, which can't be refitted and may have "
            "seen these rows. Unfreeze it, or fit the whole model on other rows and pass "
            "refit=False."
        )


def _splits_by_group(part: Any) -> bool:
    is_splitter = hasattr(part, "get_n_splits")
    return is_splitter and bool(get_routing_for_object(part).consumes("split", ["groups"]))


def call(method: Callable[[Any], Any], rows: Any) -> NDArray[Any]:
    """A fitted model's output on a copy of the rows, which a step with copy=False overwrites."""
    try:
        return np.asarray(method(copy.deepcopy(rows)))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"the model can't classify the held-out rows: {error}") from error


def class_columns(fitted: Any, labels: Sequence[Hashable]) -> Integers:
    """Where each of the audit's labels stands among the model's classes, which may be more."""
    if not hasattr(fitted, "classes_"):
        raise InputError(
            f"the model can't classify the held-out rows: this {type(fitted).__name__} has no "
            "classes_. A search needs its own refit=True."
        )
    if any(np.ndim(label) for label in fitted.classes_):
        raise InputError("the model predicts several labels for a row, not one.")
    known = np.asarray(fitted.classes_).tolist()
    if unknown := [label for label in labels if label not in known]:
        raise InputError(
            f"y holds {quoted(unknown)}, but the model's classes are {quoted(known)}. "
            "Code y as the model's training labels were."
        )
    return np.array([known.index(label) for label in labels])


def listed_columns(frame: Any, features: Iterable[str] | None) -> Any:
    """The frame without the columns that ``features`` leaves out, unless that renames them all."""
    listed = set(() if features is None else features)
    names = column_names(frame) or ()
    if not listed or not listed < set(names):
        return frame
    return _safe_indexing(frame, [name for name in names if name in listed], axis=1)


def with_fitted_columns(fitted: Any, X: Any, features: Sequence[str] | None) -> Any:
    """The columns of X that the model was fitted on, in its order, if both have names.

    ``features`` name an array's columns. The model itself objects to any that it misses.
    """
    wanted = list(getattr(fitted, "feature_names_in_", ()))
    if wanted and features is not None and column_names(X) is None:
        import pandas as pd  # slow to load

        X = pd.DataFrame(X, columns=list(features))
    given = set(column_names(X) or ())
    shared = [name for name in wanted if name in given]
    return _safe_indexing(X, shared, axis=1) if shared else X


def with_shuffled_column(X: Any, place: int, rng: np.random.Generator) -> Any:
    """A copy of an array or a frame, in which one column's values have changed rows."""
    shuffled = _safe_indexing(X, rng.permutation(len(X)))
    if hasattr(X, "set_column"):  # Arrow
        return X.set_column(place, X.field(place), shuffled.column(place))
    if hasattr(X, "with_columns"):  # Polars
        return X.with_columns(shuffled.to_series(place))
    X = X.copy()
    if isinstance(X, np.ndarray):
        X[:, place] = shuffled[:, place]
    else:
        X.isetitem(place, shuffled.iloc[:, place].array)
    return X
