"""The positive part of an arrowhead matrix, by a contour integral.

    X = [[diag(curvature), slope], [slope', corner]]

has the resolvent ``(X - z)^-1 = diag(1 / (curvature - z), 0) + v v' / f(z)``, with
``v = (-slope / (curvature - z), 1)`` and ``f(z) = corner - z - sum(slope**2 / (curvature - z))``.
Integrating it round a circle through 0 that holds the positive eigenvalues gives the
positive part without finding them. Once f is tabulated, a new corner costs one division a
node, whatever the dimension. The error scales with the circle, not with the negative
eigenvalues, so far tails keep their digits where an eigensolver would lose them.
"""

from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Complexes, Flags, Floats, Integers
from cantelli.solvers.lanes import Lanes, column, dot


def _unit_circle() -> tuple[Complexes, Complexes]:
    """Nodes and weights: the real part of the weighted sum is minus the sum of the residues.

    ``z = iy / (1 + iy)`` traces the upper half of the circle on [0, 1]. Any real pole is
    then pi/2 from the path in log y, so the trapezoid rule errs by about exp(-pi**2 / step).
    """
    step = 0.27
    y = np.exp(np.arange(-33.0, 12.0, step))
    weights = step / np.pi * y / (1 + 1j * y) ** 2
    weights[[0, -1]] /= -np.expm1(-step)  # the nodes past each end are a geometric series
    return 1j * y / (1 + 1j * y), weights


_NODES, _WEIGHTS = _unit_circle()
_MOMENTS = _WEIGHTS * _NODES
_DISTANT = 100.0
_CACHED = 2**16  # complex numbers at a time, so that the work stays in the processor's cache
_EXPONENTS = 2200  # more than floats have


class _Table(NamedTuple):
    """``f / diameter = (corner + offset) / diameter - rest`` at each node of a circle."""

    diameter: Lanes
    offset: Lanes
    rest: Complexes
    trace_weights: Complexes

    def inverse_f(self, corner: Lanes) -> Complexes:
        """Times the diameter."""
        gaps: Complexes = column((corner + self.offset) / self.diameter) - self.rest
        return np.reciprocal(gaps, out=gaps)

    def rise(self, corner: Lanes) -> tuple[Lanes, Lanes, Lanes]:
        inverse = self.inverse_f(corner)
        rise, rate = dot(inverse, self.trace_weights), dot(inverse, _WEIGHTS)
        inverse *= inverse
        return rise * self.diameter, rate, -dot(inverse, _WEIGHTS) / self.diameter


def _tabulate(curvature: Floats, squares: Floats, reach: Lanes) -> _Table:
    """The circle for all corners at which no eigenvalue exceeds ``reach``."""
    diameter, offset = 2 * reach, 0.0
    nodes = column(diameter) * _NODES
    poles = curvature.astype(complex)[..., None] - nodes[..., None, :]
    np.reciprocal(poles, out=poles)
    trace_weights = _MOMENTS * (1 + _mix(squares, poles * poles))

    # A distant pole is nearly constant round the circle, and may cancel the corner: the
    # constant is split off, so that it rounds once for all nodes.
    distant, rest = curvature < -_DISTANT * column(reach), _NODES
    if np.count_nonzero(distant):
        levels = squares / np.where(distant, curvature, np.inf)
        offset, rest = -dot(levels, np.ones(levels.shape[-1])), rest * (1 + _mix(levels, poles))
        squares = squares * ~distant
    return _Table(diameter, offset, rest + _mix(squares / column(diameter), poles), trace_weights)


class Arrowhead:
    """One matrix X, for any corner. ``reach`` must be at least its largest eigenvalue."""

    def __init__(self, curvature: Floats, slope: Floats) -> None:
        self._curvature, self._slope = curvature, slope
        self._tables: dict[float, _Table] = {}

    def rise(self, reach: float, corner: float, wanted: bool) -> tuple[float, float, float]:
        """The positive trace less the curvature's own, and two derivatives in the corner."""
        if reach not in self._tables:
            self._tables[reach] = _tabulate(self._curvature, self._slope * self._slope, reach)
        return self._tables[reach].rise(corner)

    def projection(self, reach: float, corner: float) -> Floats:
        """The last unit vector, projected on the positive eigenspace."""
        weights = _WEIGHTS * self._tables[reach].inverse_f(corner)
        projected: Floats = (self._vectors(reach) @ weights).real
        return projected

    def positive_part(self, reach: float, corner: float) -> Floats:
        """X with its negative eigenvalues set to 0."""
        vectors, table = self._vectors(reach), self._tables[reach]
        weighted = vectors * (_MOMENTS * table.diameter * table.inverse_f(corner))
        part: Floats = weighted.view(float) @ vectors.conj().view(float).T
        return (part + part.T) * 0.5 + np.diag(np.append(self._curvature.clip(0), 0.0))

    def _vectors(self, reach: float) -> Complexes:
        gaps = self._curvature[:, None] - 2 * reach * _NODES
        return np.vstack([-self._slope[:, None] / gaps, np.ones_like(_NODES)])


class Arrowheads:
    """Many matrices: a row of curvature and slope for each, or one that all share.

    Each keeps the table of its latest circle. Those that share a row share their tables too,
    which is why their reach is rounded up to a power of two.
    """

    def __init__(self, curvature: Floats, slope: Floats) -> None:
        self._curvature, self._squares = curvature, slope * slope
        self._is_shared = curvature.ndim == 1
        count = _EXPONENTS if self._is_shared else len(curvature)
        self._tables = _Table(*np.zeros((2, count)), *np.empty((2, count, len(_NODES)), complex))

    def rise(self, reach: Floats, corner: Floats, wanted: Flags) -> Floats:
        """As `Arrowhead.rise`, for the problems that are wanted. The others get NaN."""
        places = rows = np.flatnonzero(wanted)
        reach = reach[rows]
        if self._is_shared:
            exponents = np.frexp(reach)[1]
            reach, places = np.ldexp(1.0, exponents), exponents.astype(np.intp) % _EXPONENTS
        stale = np.flatnonzero(self._tables.diameter[places] != 2 * reach)
        stale = stale[np.unique(places[stale], return_index=True)[1]]
        for block in _blocks(stale, self._curvature.shape[-1]):
            own = slice(None) if self._is_shared else places[block]
            table = _tabulate(self._curvature[own], self._squares[own], reach[block])
            for kept, new in zip(self._tables, table, strict=True):
                kept[places[block]] = new

        found = np.full((3, len(corner)), np.nan)
        for block in _blocks(np.arange(len(rows)), 2):
            table = _Table(*(kept[places[block]] for kept in self._tables))
            found[:, rows[block]] = table.rise(corner[rows[block]])
        return found


def _blocks(indices: Integers, depth: int) -> list[Integers]:
    step = max(_CACHED // (depth * len(_NODES)), 1)
    return [indices[start : start + step] for start in range(0, len(indices), step)]


def _mix(weights: Floats, rows: Complexes) -> Complexes:
    """``weights @ rows`` as one real product, which is twice as fast."""
    parts = rows.view(float)
    real = weights.dot(parts) if rows.ndim == 2 else (weights[..., None, :] @ parts)[:, 0]
    mixed: Complexes = real.view(complex)
    return mixed
