"""What every check of a proof is built from.

The checks use the inputs and the proof alone. They allow for rounding and nothing more: a
proof passes if it holds for inputs that differ from the given ones in their last digits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.errors import ProofError
from cantelli.model.linalg import cholesky
from cantelli.model.moments import Moments
from cantelli.proofs.certificate import Certificate

PRECISION = 1e-9


class Span(NamedTuple):
    """A number that rounding leaves somewhere between two ends."""

    least: float
    most: float


def whitened_precision(moments: Moments) -> float:
    """The relative error allowed in `whitened`. A thin direction magnifies its axes' rounding."""
    return PRECISION + rounding(moments.dimension) / moments.whitening.thinnest


def whitened(certificate: Certificate, moments: Moments) -> Floats:
    """The matrix of a certificate in coordinates with mean 0 and covariance I."""
    factor, deviations = moments.whitening.factor, moments.whitening.deviations
    miss = np.abs(factor @ factor.T - moments.covariance)
    allowed = PRECISION + 2 * moments.whitening.padding
    if not (miss <= allowed * np.outer(deviations, deviations)).all():
        raise ProofError("the covariance has changed since it was factored.")
    axes, matrix, size = certificate.axes, certificate.matrix, len(certificate.axes)
    if axes.shape != (size, moments.dimension) or matrix.shape != (size + 1, size + 1):
        raise ProofError("the certificate has the wrong shape.")
    if not np.array_equal(matrix, matrix.T):
        raise ProofError("the certificate's matrix is not symmetric.")
    change = np.zeros((size + 1, factor.shape[1] + 1))
    change[:-1, :-1] = axes @ factor
    change[:, -1] = *(axes @ (moments.mean - certificate.center)), 1.0
    pulled_back: Floats = change.T @ matrix @ change
    return pulled_back


def require_semidefinite(matrix: Floats, slack: Floats, fault: str) -> Floats:
    """Return the Cholesky factor of the matrix with its slack."""
    # Cholesky's success does not depend on the scale of each row, as eigenvalues' would.
    factor = cholesky(matrix + np.diag(slack + 1e-300))
    if factor is None or not np.isfinite(factor).all():
        raise ProofError(f"the certificate {fault}.")
    return factor


def require_one_each(parts: Sequence[object], count: int, what: str) -> None:
    if len(parts) != count:
        raise ProofError(f"expected one {what} for each of {count} classes; got {len(parts)}.")


def require_masses(points: Floats, weights: Floats) -> None:
    if not (np.isfinite(points).all() and (weights >= 0).all()):
        raise ProofError("the witness has a negative weight, or a point that is not finite.")
