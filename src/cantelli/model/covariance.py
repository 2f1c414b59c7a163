"""Deciding whether a matrix is a covariance, and saying why not."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cantelli.model.arrays import EPS, Flags, Floats
from cantelli.model.errors import MomentError, quoted
from cantelli.model.whitening import (
    CLEARLY_FREE,
    Whitening,
    correlation_of,
    lost_variance,
    needs_padding,
    whiten_padded,
)

_SINGLE_EPS = 2.0**-23
# The most that a correlation matrix may be asymmetric or indefinite, in double and in single
# precision: enough for one that was inverted twice or lost digits to cancellation, too little
# for a typo.
_DOUBLE_DEFECT = 1e-10
_SINGLE_DEFECT = 1e-4
# The error that shows as a negative eigenvalue may be larger in a direction that hides it.
_DEFICIT_MARGIN = 4


def epsilon_of(values: Any) -> float:
    """The machine epsilon of the precision in which these numbers were held."""
    return _SINGLE_EPS if np.asarray(values).dtype == np.float32 else EPS


@np.errstate(over="ignore")
def fits_single(values: Floats) -> bool:
    """Whether single precision holds every one of these numbers exactly."""
    return np.array_equal(values, values.astype(np.float32))


@np.errstate(over="ignore", invalid="ignore")  # only a matrix that is refused can overflow
def checked_whitening(
    covariance: Floats, eps: float, subject: str, features: Sequence[object]
) -> Whitening:
    """Whiten ``covariance``, or refuse it if it is wrong by more than floating-point rounding.

    The padding covers rounding at machine epsilon ``eps``, and any asymmetry or negative
    eigenvalue, since those show how large the errors really are.
    """
    variances = covariance.diagonal()
    least = variances.argmin()
    if variances[least] <= 0:
        _check_variances(covariance, subject, features)

    correlation, deviations = correlation_of(covariance)
    asymmetry = correlation - correlation.T
    worst = int(asymmetry.argmax())
    defect = asymmetry.item(worst)
    size = len(variances)
    if defect <= _allowed_defect(eps):
        whitening = whiten_padded(correlation, deviations, _padding(size, eps, defect))
        if whitening is not None:
            return whitening

    # Single precision shows in the numbers themselves, even after a conversion or in a file.
    if fits_single(covariance):
        eps = _SINGLE_EPS
    allowed = _allowed_defect(eps)
    if defect > allowed:
        row, column = divmod(worst, size)
        raise MomentError(
            f"{subject} is not symmetric: for features {features[row]!r} and {features[column]!r} "
            f"it holds both {covariance[row, column]} and {covariance[column, row]}."
        )
    is_finite = np.isfinite(correlation).all()
    deficit = max(-float(np.linalg.eigvalsh(correlation)[0]), 0.0) if is_finite else np.inf
    if deficit > allowed:
        raise MomentError(f"{subject} is impossible: {_explain(covariance, features)}")
    padding = _padding(size, eps, defect) + _DEFICIT_MARGIN * deficit
    whitening = whiten_padded(correlation, deviations, padding)
    assert whitening is not None
    return whitening


def _allowed_defect(eps: float) -> float:
    return _DOUBLE_DEFECT if eps == EPS else _SINGLE_DEFECT


def _padding(dimension: int, eps: float, asymmetry: Any) -> Any:
    return lost_variance(dimension, eps) + dimension * asymmetry


def _check_variances(covariance: Floats, subject: str, features: Sequence[object]) -> None:
    for index in np.flatnonzero(covariance.diagonal() <= 0).tolist():
        feature, variance = features[index], covariance[index, index]
        if variance < 0:
            raise MomentError(
                f"{subject} is impossible: feature {feature!r} has negative variance {variance:g}."
            )
        partners = np.flatnonzero(np.abs(covariance[index]) + np.abs(covariance[:, index]))
        if partners.size:
            raise MomentError(
                f"{subject} is impossible: feature {feature!r} has no variance, yet covaries with "
                f"{quoted(features[k] for k in partners.tolist())}. "
                "If rounding did that, give more digits."
            )


def _explain(covariance: Floats, features: Sequence[object]) -> str:
    """Name a few features whose correlations can't all hold, and the likely cause."""
    correlation, deviations = correlation_of(covariance)
    row, column = divmod(int(np.abs(np.triu(correlation, 1)).argmax()), len(correlation))
    if abs(correlation[row, column]) > 1 + 1e-9:
        culprits = np.array([row, column])
        fault = f"it implies a correlation of {correlation[row, column]:.10g} between features"
    else:
        weakest = np.linalg.eigh(correlation)[1][:, 0]
        culprits = np.sort(np.flatnonzero(np.abs(weakest) > 0.05 * np.abs(weakest).max()))
        fault = "it is not positive semidefinite, so no data has its correlations among features"

    block = np.ix_(culprits, culprits)
    direction = np.linalg.eigh(correlation[block])[1][:, 0] / deviations[culprits]
    deficit = -(direction @ covariance[block] @ direction) / np.abs(direction).sum() ** 2
    decimals = next((n for n in range(13) if (covariance.round(n) == covariance).all()), 0)
    if decimals and deficit <= 0.5 * 10.0**-decimals:
        advice = f"Rounding to {decimals} decimals is the likely cause: give more digits."
    else:
        advice = "Compute it from complete rows in double precision, and don't round it."
    return f"{fault} {quoted(features[k] for k in culprits.tolist())}. {advice}"


def plain_factors(covariances: Floats, eps: float) -> tuple[Floats, Floats, Flags]:
    """The factors and deviations of a stack, and which are plainly valid and of full rank.

    Those get the factor that `checked_whitening` would give them. The others need it.
    """
    deviations = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    correlations = covariances / (deviations[:, :, None] * deviations[:, None])
    asymmetries = (correlations - correlations.mT).max(axis=(1, 2))
    is_plain = asymmetries <= _allowed_defect(eps)
    size = deviations.shape[1]
    paddings = _padding(size, eps, asymmetries)
    norms = (np.abs(correlations) @ np.ones(size)).max(axis=1)
    diagonals = np.einsum("nii->ni", correlations)  # a view
    diagonals += np.where(needs_padding(norms, paddings), paddings, 0.0)[:, None]
    identity = np.eye(size)
    correlations[~is_plain] = identity
    try:
        factors = np.linalg.cholesky(correlations)
    except np.linalg.LinAlgError:  # it doesn't say which
        is_plain &= np.linalg.eigvalsh(correlations)[:, 0] > CLEARLY_FREE**2
        correlations[~is_plain] = identity
        factors = np.linalg.cholesky(correlations)
    is_plain &= factors.diagonal(axis1=1, axis2=2).min(axis=1) > CLEARLY_FREE
    return factors * deviations[:, :, None], deviations, is_plain
