"""Brackets on the worst case of a union of regions, in the class's whitened coordinates.

Each keeps the best certificate and the best atoms that any step of its solver has given.
"""

import numpy as np

from cantelli.bounds.region import RegionSolution, embedded
from cantelli.model.arrays import Floats
from cantelli.model.linalg import invert_lower
from cantelli.solvers.atoms import part_atoms
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.ellipsoid import ellipsoids
from cantelli.solvers.envelope import Envelope
from cantelli.solvers.packing import Atoms, Packing

# The share of its distance by which an atom stands clear of the boundary.
_CLEARANCE = 1e-9
_SAFETY = 1 + 1e-11
_LOW = 100  # a crest of so many times its rounding
_ROUGH = 0.3  # the tolerance of the quick certificate that a flat union starts from


class _Union:
    """Until the solver does better, the bracket is the largest single value and their sum."""

    def __init__(self, singles: list[RegionSolution]) -> None:
        self.lower = max(each.probability for each in singles)
        self.upper = min(sum(each.probability for each in singles), 1.0)
        self.promise = 1.0
        self.proof: tuple[Floats, Floats] | None = None

    @property
    def proved(self) -> float:
        return self.upper

    def _offer(self, matrix: Floats, multipliers: Floats) -> None:
        if (mean := float(np.trace(matrix))) < self.upper:
            self.upper, self.proof = mean, (matrix, multipliers)


class FlatUnion(_Union):
    """Half-spaces. One atom on each boundary is enough, and only the normals' span matters."""

    def __init__(self, singles: list[RegionSolution]) -> None:
        super().__init__(singles)
        slopes = np.array([each.form.slope for each in singles])
        self._norms = np.hypot.reduce(slopes, axis=1, initial=0.0)
        distances = np.array([-each.form.constant / 2 for each in singles]) / self._norms
        self._basis, normals = np.linalg.qr(slopes.T / self._norms)
        size, count = normals.shape
        self._sides = np.column_stack([normals.T, -distances])

        reach = distances + _CLEARANCE * (distances + 1)
        points = np.column_stack([(normals * reach).T, np.ones(count)])
        # A mirror that takes the first axis to a normal takes the others into its boundary.
        mirrors = normals.T.copy()
        mirrors[:, 0] += np.copysign(1.0, mirrors[:, 0])
        freedoms = np.zeros((count, size + 1, size))
        scaled = mirrors[:, None, 1:] / np.abs(mirrors[:, None, :1])
        freedoms[:, :-1, 1:] = np.eye(size)[:, 1:] - mirrors[..., None] * scaled
        atoms = Atoms(np.ones((count, 1), bool), np.ones(count), points, freedoms)
        identity, guess = np.eye(size + 1), None
        if ellipsoid := ellipsoids(distances[None], (normals.T @ normals)[None], _ROUGH)[0]:
            lines = identity[-1] + ellipsoid.slopes[:, None] * self._sides
            guess = lines.T @ ellipsoid.precision @ lines
            guess = (guess + guess.T)[None] / 2
        self._packing: Packing | None = Packing(identity[None], atoms, guess)

    def step(self) -> None:
        assert self._packing
        self._packing.step()
        self.promise = self._packing.gap
        for [matrix] in self._packing.lifted():
            minima, tilts = _half_space_minima(matrix, self._sides)
            self._offer(matrix * (_SAFETY / minima.min()), tilts / self._norms)
            if minima.min() > 1 - self.promise or np.trace(matrix) > self.upper:
                break
        weights = self._packing.fitted
        if weights.sum() > self.lower:
            self.lower, self._atoms = float(weights.sum()), (self._packing.atoms.points, weights)

    def finish(self) -> None:
        self._packing = None

    def certificate(self) -> tuple[Floats, Floats]:
        assert self.proof
        return embedded(self.proof[0], self._basis), self.proof[1]

    def atoms(self) -> tuple[Floats, Floats]:
        return self._atoms[0][:, :-1] @ self._basis.T, self._atoms[1]


class CurvedUnion(_Union):
    def __init__(self, singles: list[RegionSolution]) -> None:
        super().__init__(singles)
        self._forms = [each.form for each in singles]
        certificates = [each.whitened_certificate for each in singles]
        self._scales = np.array([multiplier for _, multiplier in certificates])
        matrices = np.array(list(map(_matrix, self._forms))) * self._scales[:, None, None]
        own = np.array([matrix for matrix, _ in certificates])
        frames = np.tile(np.eye(own.shape[1]), (len(singles), 1, 1))
        for frame, form in zip(frames, self._forms, strict=True):
            if form.rotation is not None:
                frame[:-1, :-1] = form.rotation
        self._envelope: Envelope | None = Envelope(matrices, frames, own)

    def step(self) -> None:
        assert self._envelope
        before = self._envelope.t
        self._envelope.step()
        # The gap can be narrow while a thin region's multiplier is still far too low.
        self.promise = max(self._envelope.gap, float((self._envelope.t / before).max()) - 1)
        self._offer(self._envelope.Y * _SAFETY, self._envelope.t * self._scales)
        parts = self._envelope.fitted
        if (value := float(parts[:, -1, -1].sum())) > self.lower:
            self.lower, self._parts = value, parts

    def finish(self) -> None:
        self._envelope = None

    def certificate(self) -> tuple[Floats, Floats]:
        assert self.proof
        return self.proof

    def atoms(self) -> tuple[Floats, Floats]:
        points, weights = [], []
        for part, form in zip(self._parts, self._forms, strict=True):
            if part[-1, -1] > 0:
                rotation = np.eye(len(form.slope)) if form.rotation is None else form.rotation
                own, masses = part_atoms(embedded(part, rotation.T), form)
                points.append(_drawn_in(own, form) @ rotation.T)
                weights.append(masses)
        return np.vstack(points), np.concatenate(weights)


def _half_space_minima(matrix: Floats, sides: Floats) -> tuple[Floats, Floats]:
    """The least of a definite polynomial on each half-space ``side @ (z, 1) >= 0``.

    Also the a for which it is at least that times ``(1 + a side @ (z, 1))**2``.
    """
    scale = matrix.diagonal().max()
    inverse = invert_lower(np.asarray(np.linalg.cholesky(matrix / scale), np.float64))
    one, normals = inverse[:, -1], sides @ inverse.T
    tilts = (-normals @ one / np.maximum(np.vecdot(normals, normals), 1e-300)).clip(0)
    rests = one + tilts[:, None] * normals
    return scale / np.maximum(np.vecdot(rests, rests), 1e-300), tilts


def _drawn_in(points: Floats, form: Canonical) -> Floats:
    """A region as low as its own rounding was solved far wider, so its atoms may lie outside."""
    if not 0 < (height := form.peak()) < _LOW * form.noise:
        return points
    offsets = np.where(form.curvature < 0, points - form.crest()[0], 0.0)
    falls = np.maximum(offsets**2 @ -form.curvature / (0.9 * height), 1.0)
    drawn: Floats = points - offsets * (1 - falls[:, None] ** -0.5)
    return drawn


def _matrix(form: Canonical) -> Floats:
    """The region, a hair larger than rounding could have left it."""
    matrix = np.diag(np.append(form.curvature, form.constant + 2 * form.noise))
    matrix[-1, :-1] = matrix[:-1, -1] = form.slope
    return matrix
