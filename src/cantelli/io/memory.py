"""Refusing, before the work starts, covariance matrices that memory can't hold."""

import numpy as np

from cantelli.model.errors import InputError

# Measured at the peak of building a ClassMoments, in d x d matrices: copies and a factor for
# each class, and the workspace for checking one of them.
_MATRICES_PER_CLASS = 4
_WORKSPACE_MATRICES = 7


def require_memory(features: int, classes: int, *, inputs: int = 0) -> None:
    """Ask the system for the memory, and give it back untouched, which takes no time.

    ``inputs`` counts the matrices that are to be merged, each of which is copied once.
    """
    matrices = _MATRICES_PER_CLASS * classes + _WORKSPACE_MATRICES + inputs
    size = 8 * features**2 * matrices
    try:
        np.empty(size, np.uint8)
    except MemoryError:
        raise InputError(
            f"the covariances of {features:,} features need about {size / 1e9:,.1f} GB of memory, "
            "which is more than is left. Use fewer features, or a machine with more memory."
        ) from None
