"""The worst-case probabilities of many regions at once."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cantelli.bounds.probability import worst_case_probability
from cantelli.model.arrays import EPS, Floats, rounding
from cantelli.model.checked import as_reals
from cantelli.model.covariance import epsilon_of, fits_single, plain_factors
from cantelli.model.drift import Drift, as_drift, half_space_bound
from cantelli.model.errors import InputError
from cantelli.model.moments import Moments
from cantelli.model.names import each_by_name, feature_names, listed
from cantelli.model.quadratic import Quadratic, plain_expansions
from cantelli.solvers.canonical import SMALL
from cantelli.solvers.worst_regions import worst_regions

_ENTRIES = 2**17  # of the matrices in one block
# With fewer problems or more features, stacking saves nothing over single calls.
_FEWEST, _MOST_FEATURES = 12, 64
# A positive trace of this share of the curvature's terms is beyond the reach of their rounding.
_ROBUST = 1e-3


def worst_case_probabilities(
    A: ArrayLike | None,
    b: ArrayLike,
    c: ArrayLike,
    means: ArrayLike,
    covariances: ArrayLike,
    *,
    drift: Drift | None = None,
) -> Floats:
    """The largest ``P(x'Ax + b'x + c >= 0)`` for each of a batch of problems.

    Each value is the `upper` of `worst_case_probability`, which also gives the proof. Leading
    axes broadcast as in NumPy, and the work goes block by block, in bounded memory. The features
    of Series and data frames are matched by name.

    Parameters
    ----------
    A : (..., d, d) array, or None for half-spaces
    b, means : (..., d) arrays
    c : (...) array
    covariances : (..., d, d) array
    drift : Drift, optional
        How far each distribution may move from its moments.

    Examples
    --------
    One circle at three squared radii, for two sizes of noise:

    >>> noises = np.array([1, 2]).reshape(2, 1, 1, 1) * np.eye(2)
    >>> worst_case_probabilities(np.eye(2), [0, 0], [-4, -10, -40], [0, 0], noises).round(6)
    array([[0.5 , 0.2 , 0.05],
           [1.  , 0.4 , 0.1 ]])
    """
    drift = as_drift(drift)
    given = {"b": (b, 1), "c": (c, 0), "means": (means, 1), "covariances": (covariances, 2)}
    shape, arrays = _broadcast(_matched(given if A is None else {**given, "A": (A, 2)}))
    eps = max(map(epsilon_of, listed(covariances)), default=EPS)  # stacking may hide a float32
    count, size = math.prod(shape), arrays[0].shape[-1]
    is_stacked = count >= _FEWEST and size <= _MOST_FEATURES
    values, step = np.full(count, np.nan), max(_ENTRIES // size**2, 1)
    for start in range(0, count, step):
        block = values[start : start + step]
        index = np.unravel_index(np.arange(start, start + len(block)), shape or 1)[: len(shape)]
        if is_stacked:
            with np.errstate(all="ignore"):  # what overflows ends as NaN
                block[:] = _stacked(drift, eps, *(each[index] for each in arrays))
        for row in np.flatnonzero(np.isnan(block)).tolist():
            block[row] = _single(tuple(int(axis[row]) for axis in index), arrays, drift, eps)
    return values.reshape(shape)


def _matched(given: dict[str, tuple[ArrayLike, int]]) -> dict[str, tuple[ArrayLike, int]]:
    """Put every Series and data frame, alone or in a list, in one order of the features."""
    arrays = [each for values, rank in given.values() if rank for each in listed(values)]
    features = feature_names(*arrays)
    if features is None:
        return given
    return {
        name: (each_by_name(values, features, name, square=rank == 2) if rank else values, rank)
        for name, (values, rank) in given.items()
    }


def _broadcast(given: dict[str, tuple[ArrayLike, int]]) -> tuple[tuple[int, ...], list[Floats]]:
    """The batch's shape, and a view of each array with all of those axes."""
    arrays = [as_reals(values, name) for name, (values, _) in given.items()]
    arrays = [
        np.array(a, copy=None, ndmin=r) for a, (_, r) in zip(arrays, given.values(), strict=True)
    ]
    ranks, size = [rank for _, rank in given.values()], arrays[0].shape[-1]
    leading = [each.shape[: each.ndim - rank] for each, rank in zip(arrays, ranks, strict=True)]
    try:
        shape = np.broadcast_shapes(*leading)
        for each, outer, rank in zip(arrays, leading, ranks, strict=True):
            if not size or each.shape != outer + (size,) * rank:
                raise ValueError
    except ValueError:
        shapes = ", ".join(f"{name} {each.shape}" for name, each in zip(given, arrays, strict=True))
        raise InputError(
            "A and covariances must have shape (..., d, d), b and means (..., d), and c (...), "
            f"with leading axes that broadcast, even where d is 1; got {shapes}."
        ) from None
    return shape, [
        np.broadcast_to(a, shape + (size,) * r) for a, r in zip(arrays, ranks, strict=True)
    ]


def _single(index: tuple[int, ...], arrays: list[Floats], drift: Drift | None, eps: float) -> float:
    b, c, mean, covariance, *A = (each[index] for each in arrays)
    if eps > EPS and fits_single(covariance):
        covariance = covariance.astype(np.float32)  # as it was given
    try:
        q, moments = Quadratic(A[0] if A else None, b, c), Moments(mean, covariance)
        return worst_case_probability(q, moments, drift=drift).upper
    except InputError as error:
        where = f"in problem {list(index)}, " if index else ""
        raise type(error)(f"{where}{error}") from None


def _stacked(
    drift: Drift | None,
    eps: float,
    b: Floats,
    c: Floats,
    means: Floats,
    covariances: Floats,
    A: Floats | None = None,
) -> Floats:
    """As `canonical_form` and `worst_region`. Wherever they take special care, it gives NaN."""
    drift, A = drift or Drift(), None if A is None else (A + A.mT) * 0.5
    factors, deviations, is_plain = plain_factors(covariances, eps)
    constants, gradients, is_exact = plain_expansions(A, b, c, means)
    slopes = (gradients[:, None] @ factors)[:, 0] * 0.5
    is_plain &= is_exact & np.isfinite(slopes).all(axis=1)
    values = np.full(len(c), np.nan)
    is_flat = np.ones(len(c), bool) if A is None else ~A.any(axis=(1, 2))
    rows = is_plain & is_flat & slopes.any(axis=1)
    margins = -constants[rows] / (2 * np.hypot.reduce(slopes[rows], axis=1, initial=0.0))
    values[rows] = half_space_bound(margins, drift.shift, drift.scale)
    if A is None or drift.shift:
        return values

    terms = np.vecdot(np.vecdot(np.abs(A), deviations[:, None]), deviations) * drift.scale**2
    rows = is_plain & ~is_flat & (terms < 1e300)
    factors, terms = factors[rows] * drift.scale, terms[rows]
    curvature, rotations = np.linalg.eigh(factors.mT @ A[rows] @ factors)
    slopes = (slopes[rows, None] @ rotations)[:, 0] * drift.scale
    # Small eigenvalues are not redone, but raised by their error. Mostly that can't matter.
    doubts = np.where(np.abs(curvature).min(axis=1) <= SMALL * terms, terms, 0.0)
    curvature = curvature + rounding(b.shape[1]) * doubts[:, None]
    values[rows] = worst_regions(curvature, slopes, constants[rows], _ROBUST * doubts)
    return values
