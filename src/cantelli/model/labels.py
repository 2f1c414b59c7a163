"""Labels and priors: which classes there are, and how much each weighs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cantelli.model.arrays import Floats, Integers, rounding
from cantelli.model.checked import as_floats
from cantelli.model.errors import InputError, counted, quoted
from cantelli.model.names import positions

type Priors = ArrayLike | Mapping[Any, float] | None

# Up to so many labels, comparing every row with each beats looking every row up.
_FEW = 3
_SAMPLE = 500
# Priors typed to seven digits, such as thirds, still sum to 1.
_SUM_TOLERANCE = 1e-6


def encode(values: ArrayLike, rows: int, what: str) -> tuple[tuple[Hashable, ...], Integers]:
    """Return the sorted distinct values, and each row's index among them."""
    column: Any = values
    if (
        hasattr(column, "factorize")
        and len(column) == rows
        and not isinstance(column.dtype, np.dtype)
    ):
        # pandas holds text and categories in forms that are dear to turn into objects.
        places, found = column.factorize(use_na_sentinel=False)
        labels, codes = encode(np.asarray(found), len(found), what)
        return labels, codes[places]
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{what} must hold one value for each row, but holds lists.") from None
    if array.dtype.kind == "U" and not hasattr(values, "dtype"):
        array = np.array(values, object)  # NumPy would have turned NaN and numbers into text
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{what} must hold one value for each of {rows} rows; got {array.shape}.")
    try:
        distinct, codes = _distinct(array.ravel())
        missing = any(value is None or value != value for value in distinct)
    except TypeError:
        raise InputError(f"{what} has missing values, or mixes text with numbers.") from None
    if missing:
        raise InputError(f"{what} has missing values (NaN or None). Drop those rows.")
    return tuple(distinct.tolist()), codes


def _distinct(array: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """What ``np.unique`` gives, without sorting all the rows if a sample shows few values."""
    seen = np.unique(array[:: len(array) // _SAMPLE + 1])
    if len(array) < _SAMPLE or len(seen) > _SAMPLE // 2:
        return np.unique(array, return_inverse=True)
    codes: NDArray[Any]
    if len(seen) <= _FEW:
        codes = np.full(len(array), -1, np.int8)
        for index in range(len(seen)):
            codes += (array == seen[index : index + 1]) * np.int8(index + 1)
    elif array.dtype == object:
        places = defaultdict(lambda: -1, zip(seen, range(len(seen)), strict=True))
        codes = np.fromiter(map(places.__getitem__, array), np.intp, len(array))
    else:
        codes = seen[:-1].searchsorted(array)
        codes[seen[codes] != array] = -1
    codes = codes.astype(np.intp, copy=False)
    if len(missed := np.flatnonzero(codes < 0)):
        seen, moved = np.unique(np.concatenate([seen, array[missed]]), return_inverse=True)
        codes = moved[codes]
        codes[missed] = moved[-len(missed) :]
    return seen, codes


def require_classes(labels: Sequence[Hashable], counts: Sequence[int], least: int, to: str) -> None:
    """Refuse a single class, and any class with fewer than ``least`` rows."""
    if len(labels) < 2:
        found = "no rows"
        if labels:
            found = f"only one class, {labels[0]!r}, with {counted(counts[0], 'row')}"
        raise InputError(f"the data has {found}. Two classes are needed.")
    for label, count in zip(labels, counts, strict=True):
        if count < least:
            raise InputError(
                f"class {label!r} has only {counted(count, 'row')}, too few to {to}: "
                f"each class needs at least {least}."
            )


def require_two(labels: Sequence[Hashable], job: str) -> None:
    if len(labels) != 2:
        raise InputError(f"{job} takes two classes; got {len(labels)}: {quoted(labels)}.")


def positive_index(labels: Sequence[Hashable], positive: Hashable | None) -> int:
    """Which of two classes an alarm stands for. By default it is the second."""
    require_two(labels, "a false-alarm rate")
    if not isinstance(positive, Hashable) or positive not in (None, *labels):
        raise InputError(f"positive must be one of {quoted(labels)}; got {positive!r}.")
    return 1 if positive is None else labels.index(positive)


def per_class(values: Priors, labels: Sequence[Hashable], what: str) -> Floats:
    """One number for each class in label order, from a sequence or a mapping by label."""
    if hasattr(values, "keys"):  # a pandas Series counts too: value_counts() is not in label order
        by_label: dict[Hashable, float] = dict(values)  # type: ignore[arg-type]
        positions(labels, list(by_label), f"the classes and the {what} name different labels")
        values = [by_label[label] for label in labels]
    numbers = as_floats(values, what)  # type: ignore[arg-type]
    if numbers.shape != (len(labels),):
        raise InputError(
            f"{what} must hold one number for each class ({quoted(labels)}); "
            f"got {numbers.tolist()}."
        )
    return numbers


def label_array(labels: Sequence[Hashable]) -> NDArray[Any]:
    """The labels as an array in which each keeps its type."""
    if len(set(map(type, labels))) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, object)


def as_priors(priors: Priors, labels: Sequence[Hashable]) -> Floats:
    """Return priors in label order, from a sequence, a mapping by label, or "equal".

    A mapping may leave out one class, which takes the rest.
    """
    if priors is None or (isinstance(priors, str) and priors == "equal"):
        priors = np.full(len(labels), 1 / len(labels))
    if isinstance(priors, str):
        raise InputError(f"priors must be numbers or 'equal'; got {priors!r}.")
    if hasattr(priors, "keys"):
        priors = _with_remainder(dict(priors), labels)  # type: ignore[arg-type]
    values = per_class(priors, labels, "priors")
    if values.min() < 0:
        label = labels[int(values.argmin())]
        raise InputError(f"priors can't be negative, but class {label!r} has {values.min():g}.")
    if abs(values.sum() - 1) > _SUM_TOLERANCE:
        raise InputError(f"priors must sum to 1, but {values.tolist()} sum to {values.sum():.7g}.")
    # Priors that were normalised once keep every digit, as when they come back from a file.
    settled = abs(values.sum() - 1) <= rounding(len(values))
    return values if settled else as_floats(values / values.sum(), "priors")


def _with_remainder(priors: dict[Any, float], labels: Sequence[Hashable]) -> dict[Any, float]:
    """If a mapping leaves out exactly one class, that class has the rest of the probability."""
    unnamed = [label for label in labels if label not in priors]
    if not priors or len(unnamed) != 1 or len(priors) != len(labels) - 1:
        return priors
    named = math.fsum(as_floats(list(priors.values()), "priors").ravel())
    if named > 1 - _SUM_TOLERANCE:  # a forgotten class must not drop out of the error in silence
        raise InputError(
            f"the priors sum to {named:.7g}, and leave nothing for class {unnamed[0]!r}. "
            "Give every class its prior."
        )
    return priors | {unnamed[0]: 1 - named}


def guessing_error(weights: Floats) -> Any:
    """What always picking the heaviest class loses, along the last axis, without cancellation."""
    return np.sort(weights)[..., :-1].sum(axis=-1)


def beats(error: float, guessing: float) -> bool:
    """Whether an error is informative: below that of guessing by more than rounding."""
    return bool(error < guessing * (1 - 1e-9))
