"""The symmetric eigendecomposition, by the quickest door into LAPACK."""

import numpy as np
from scipy.linalg import lapack

from cantelli.model.arrays import Floats


def eigh(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues in rising order, and eigenvectors as columns.

    NumPy's wrapper costs as much as a small problem. For large ones it wins: SciPy's
    wheels bring a second BLAS, whose threads fight NumPy's for the cores.
    """
    if 0 < len(matrix) <= 32:
        values, vectors, failed = lapack.dsyev(matrix, lower=1)
        if not failed:
            return values, vectors
    return np.linalg.eigh(matrix)
