"""The largest mass at many points at once, and the points that are worth looking at."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError
from cantelli.model.recurrence import Recurrence
from cantelli.model.sequence import MomentSequence
from cantelli.solvers.quadrature import gauss
from cantelli.univariate.atoms import any_atoms

# Far from a peak, each point of the grid is e**_STEP times as far from it as the one before.
_STEP = 0.125
_FARTHEST = 1e300


def largest_masses(sequence: MomentSequence, points: Floats) -> Floats:
    """`largest_mass` at each point, without the proofs."""
    if sequence.fixing:
        places, weights = np.transpose([(float(x), w) for x, w in any_atoms(sequence)])
        on_atom = np.abs(points[..., None] - places) <= sequence.resolution
        on_atoms: Floats = on_atom @ weights
        return on_atoms
    with np.errstate(over="ignore", invalid="ignore"):
        crowding = np.max([np.vecdot(rows, rows) for rows in basis_rows(sequence, points)], axis=0)
    masses: Floats = np.where(np.isfinite(crowding), 1 / np.maximum(crowding, 1), 0.0)
    return masses


def basis_rows(sequence: MomentSequence, points: Floats) -> list[Floats]:
    """For each block, a row v at each point, such that ``E[v v'] = I``. NaN off the support."""
    (low, high), rest = sequence.float_support, float(sequence.origin - Fraction(sequence.mean))
    u = (points - sequence.mean - rest) / sequence.unit
    u = np.where((low <= points) & (points <= high), u, np.nan)
    with np.errstate(over="ignore", invalid="ignore"):
        return [
            np.stack(block.values(u), axis=-1) * np.sqrt(block.weight(u))[..., None]
            for block in sequence.blocks
        ]


@np.errstate(over="ignore")  # only in points that are beyond reach
def search_grid(sequences: Iterable[MomentSequence]) -> Floats:
    """Rising points that resolve every peak of every class's largest mass, and all between."""
    centers, widths, marks = [], [], []
    for each in sequences:
        marks += [each.mean, *map(float, each.ends)]
        if each.fixing:
            marks += [float(x) for x, _ in any_atoms(each)]
            continue
        for block in each.blocks:
            nodes, spans = _peaks(block)
            centers += (each.mean + each.unit * nodes).tolist()
            widths += (each.unit * spans).tolist()
    if not centers:
        return np.unique(marks)

    if (farthest := max(map(abs, centers + marks))) > _FARTHEST:
        raise InputError(
            f"the classes and their supports reach {farthest:g}, beyond {_FARTHEST:g}: "
            "rescale the variable, and give None for an end that is open."
        )

    # Each peak serves the points to which it is the nearest, counting its width as a distance.
    center, width = np.array(centers), np.array(widths)
    reach = 1e3 * (np.ptp([*centers, *marks]) + width.max())
    steps = np.arange(0, np.arcsinh(reach / width.min()) + _STEP, _STEP)
    offsets = width[:, None] * np.sinh(np.concatenate([-steps[:0:-1], steps]))
    points = center[:, None] + offsets
    nearest = np.full(points.shape, np.inf)
    for where, span in zip(centers, widths, strict=True):
        np.minimum(nearest, np.hypot(points - where, span), out=nearest)
    own = (np.hypot(offsets, width[:, None]) <= 1.3 * nearest) & (np.abs(offsets) <= reach)
    return np.unique(np.concatenate([points[own], marks]))


def _peaks(block: Recurrence) -> tuple[Floats, Floats]:
    """The Gauss nodes, and how far from each the orthonormal polynomials change by their size."""
    if not block.couplings:
        return np.zeros(1), np.ones(1)
    known = block._replace(diagonal=block.diagonal[: len(block.couplings)])
    nodes = np.array(gauss(known._replace(couplings=block.couplings[:-1])).nodes)
    values = np.array(block.values(nodes + 1e-30j))  # the imaginary parts hold the slopes
    return nodes, 1e-30 * np.hypot.reduce(values.real) / np.hypot.reduce(values.imag)
