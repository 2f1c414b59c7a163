"""A few axes that hold all the best hyperplanes of two classes, for a Cholesky factor each.

Whiten by ``S0 + S1``, and let T be ``S0 - S1`` there. Every normal of the frontier is then
``(I + t T)^-1 gap`` for some |t| < 1, which polynomials in T approach geometrically. So their
span is diagonalised in place of the whole space.
"""

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.linalg import invert_lower
from cantelli.solvers.frontier import Frontier

# If one class weighs nine times the other in the normal, the margins lose about 4**-AXES.
AXES = 12


def reduced_frontiers(gaps: Floats, firsts: Floats, seconds: Floats) -> tuple[Floats, Frontier]:
    """`AXES` rows for each problem, and its frontier on them. The covariances have full rank."""
    roots = np.array([invert_lower(factor) for factor in np.linalg.cholesky(firsts + seconds)])
    tilts, size = firsts - seconds, min(AXES, gaps.shape[1])

    # T has its spectrum in (-1, 1), where Chebyshev's polynomials stay well apart.
    basis = [gaps[:, None] @ roots.mT]
    for degree in range(1, size):
        moved = basis[-1] @ roots @ tilts @ roots.mT
        basis.append(moved if degree == 1 else 2 * moved - basis[-2])
    axes = np.linalg.qr(np.concatenate(basis, axis=1).mT).Q.mT @ roots
    axes = np.linalg.eigh(axes @ tilts @ axes.mT).eigenvectors.mT @ axes

    if size < AXES:  # axes without a gap change nothing, and let problems of any size stack
        axes = np.concatenate([axes, np.zeros((len(axes), AXES - size, size))], axis=1)
    first, second = (np.vecdot(axes @ each, axes).clip(1e-30) for each in (firsts, seconds))
    return axes, Frontier(np.vecdot(axes, gaps[:, None]), first, second)
