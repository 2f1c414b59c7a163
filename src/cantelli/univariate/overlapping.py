"""From what the solver says that classes share, to distributions that share it."""

from collections.abc import Sequence

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.moment_problem import MomentProblem
from cantelli.model.polynomial import power_sums
from cantelli.proofs.measure import Measure
from cantelli.solvers.sharing import Share, Sharer
from cantelli.univariate.atoms import any_atoms, rounded
from cantelli.univariate.risks import FixedClass, FreeClass

# An interior-point solver leaves a trace everywhere. One below this share adds nothing, and may
# yet fill much of the room that a narrow class has.
_TRACE = 1e-11


def overlapping_measures(
    classes: Sequence[FreeClass | FixedClass], shares: Sequence[Share]
) -> list[Measure]:
    trace = _TRACE * sum(each.weights.sum() for each in shares)
    atoms = {
        each.members: _fitted(_atoms(each), [classes[index] for index in each.members], trace)
        for each in shares
        if each.weights.sum() > trace
    }
    parts = [
        np.hstack([np.empty((2, 0)), *(own for members, own in atoms.items() if index in members)])
        for index in range(len(classes))
    ]
    # All shrink alike until each class has room, so that the overlaps stay level.
    load = 1.0
    for each, (points, masses) in zip(classes, parts, strict=True):
        for rows in each.features(points):
            load = max(load, np.linalg.eigvalsh((rows.T * masses) @ rows)[-1])
    return [
        each.witness(points, masses / load)
        for each, (points, masses) in zip(classes, parts, strict=True)
    ]


def _fitted(atoms: Floats, members: Sequence[Sharer], trace: float) -> Floats:
    """Rounding can move an atom off a narrow peak. It keeps only what fits where it lands."""
    points, masses = atoms
    crowdings = [np.vecdot(rows, rows) for each in members for rows in each.features(points)]
    masses = np.minimum(masses, 1 / np.max(crowdings, axis=0))
    return np.array([points, masses])[:, masses > trace]


def _atoms(share: Share) -> Floats:
    """Points above masses, with the share's moments or the little more that it takes."""
    if not share.signed:
        return np.array([share.points, share.weights.clip(0)])
    for extra in (10.0 ** np.arange(-13, -4, 0.5)).tolist():
        weights = (share.weights + extra * share.room).tolist()
        moments = power_sums(share.points.tolist(), weights, len(weights) - 1)
        problem = MomentProblem(moments, support=share.support)
        if not problem.failure:
            measure = rounded(any_atoms(problem), problem)
            return np.array([measure.points, measure.weights])
    return np.empty((2, 0))
