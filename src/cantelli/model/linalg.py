"""The quickest door into LAPACK for each size.

NumPy's wrappers cost as much as a small problem, so those go through SciPy's. Large ones
don't: SciPy's wheels bring a second BLAS, whose threads fight NumPy's for the cores.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from cantelli.model.arrays import Floats

_SMALL = 32


def eigh(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues in rising order, and eigenvectors as columns."""
    if 0 < len(matrix) <= _SMALL:
        values, vectors, failed = lapack.dsyevd(matrix, lower=1)
        if not failed:
            return values, vectors
    return np.linalg.eigh(matrix)


def cholesky(matrix: Floats) -> Floats | None:
    """The lower factor, or None if the matrix is not positive definite."""
    if len(matrix) <= _SMALL:
        factor, failed = lapack.dpotrf(matrix, lower=1)
    else:
        try:
            factor, failed = np.asarray(np.linalg.cholesky(matrix), np.float64), 0
        except np.linalg.LinAlgError:
            return None
    # OpenBLAS reports no failure for a pivot that is NaN, but any such reaches the last one.
    return None if failed or (len(factor) and math.isnan(factor.item(-1))) else factor


def invert_lower(factor: Floats) -> Floats:
    """The inverse of a lower triangular matrix, or of each in a stack, by halves."""
    size = factor.shape[-1]
    if factor.ndim == 2 and size <= _SMALL:
        inverse: Floats = lapack.dtrtri(factor, lower=1)[0]
        return inverse
    if size == 1:
        return 1 / factor
    half, inverse = size // 2, np.zeros(factor.shape)
    top = inverse[..., :half, :half] = invert_lower(factor[..., :half, :half])
    bottom = inverse[..., half:, half:] = invert_lower(factor[..., half:, half:])
    inverse[..., half:, :half] = -bottom @ (factor[..., half:, :half] @ top)
    return inverse


def positive_part(matrices: Floats) -> Floats:
    """Each symmetric matrix, of which the lower triangle is read, without its negative part."""
    values, axes = np.linalg.eigh(matrices)
    parts: Floats = (axes * values.clip(0)[..., None, :]) @ axes.mT
    return parts


def combined(weights: NDArray[Any], matrices: Floats) -> Floats:
    """The weighted sum of a stack, for each row of weights. ``np.tensordot`` is slow to start."""
    sums: Floats = weights @ matrices.reshape(len(matrices), -1)
    return sums.reshape(weights.shape[:-1] + matrices.shape[1:])
