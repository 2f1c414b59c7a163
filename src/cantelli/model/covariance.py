"""Deciding whether a matrix is a covariance, and saying why not."""

from collections.abc import Sequence

import numpy as np

from cantelli.model.arrays import Flags, Floats
from cantelli.model.errors import MomentError, quoted
from cantelli.model.whitening import CLEARLY_FREE, Whitening, correlation_of, lost_variance, whiten

# In correlation units: enough for a matrix that was inverted twice, too little for a typo.
_ASYMMETRY = 1e-10


@np.errstate(over="ignore", invalid="ignore")  # only a matrix that is refused can overflow
def checked_whitening(covariance: Floats, subject: str, features: Sequence[object]) -> Whitening:
    """Whiten ``covariance``, or refuse it if it is wrong by more than floating-point rounding."""
    variances = covariance.diagonal()
    least = variances.argmin()
    if variances[least] <= 0:
        _check_variances(covariance, subject, features)

    correlation, deviations = correlation_of(covariance)
    asymmetry = correlation - correlation.T
    worst = int(asymmetry.argmax())
    if asymmetry.item(worst) > _ASYMMETRY:
        row, column = divmod(worst, len(variances))
        raise MomentError(
            f"{subject} is not symmetric: for features {features[row]!r} and {features[column]!r} "
            f"it holds both {covariance[row, column]} and {covariance[column, row]}."
        )

    whitening = whiten(correlation, deviations)
    if whitening.rank < len(variances) and not _is_semidefinite(correlation, whitening):
        raise MomentError(f"{subject} is impossible: {_explain(covariance, features)}")
    return whitening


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


def _is_semidefinite(correlation: Floats, whitening: Whitening) -> bool:
    tolerance = 64 * lost_variance(len(correlation))
    rest = np.setdiff1d(np.flatnonzero(whitening.deviations), whitening.pivots)
    explained = whitening.factor[rest] / whitening.deviations[rest, None]
    residual = correlation[np.ix_(rest, rest)] - explained @ explained.T
    return bool(np.abs(residual).max(initial=0.0) <= tolerance)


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
    return f"{fault} {quoted(features[k] for k in culprits)}. {advice}"


def plain_factors(covariances: Floats) -> tuple[Floats, Floats, Flags]:
    """The factors and deviations of a stack, and which are plainly valid and of full rank.

    Those get the factor that `checked_whitening` would give them. The others need it.
    """
    deviations = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    correlations = covariances / (deviations[:, :, None] * deviations[:, None])
    is_plain = (np.abs(correlations - correlations.mT) <= _ASYMMETRY).all(axis=(1, 2))
    identity = np.eye(deviations.shape[1])
    correlations[~is_plain] = identity
    try:
        factors = np.linalg.cholesky(correlations)
    except np.linalg.LinAlgError:  # it doesn't say which
        is_plain &= np.linalg.eigvalsh(correlations)[:, 0] > CLEARLY_FREE**2
        correlations[~is_plain] = identity
        factors = np.linalg.cholesky(correlations)
    is_plain &= factors.diagonal(axis1=1, axis2=2).min(axis=1) > CLEARLY_FREE
    return factors * deviations[:, :, None], deviations, is_plain
