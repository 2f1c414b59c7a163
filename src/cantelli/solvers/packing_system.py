"""Newton's equations for a packing: one small block an atom, coupled through the classes."""

import numpy as np

from cantelli.model.arrays import Flags, Floats
from cantelli.model.linalg import combined, invert_lower
from cantelli.solvers.newton import Operator, Preconditioned, factored
from cantelli.solvers.triangle import triangle

# The class-by-class form loses all its digits near the end, unless each atom resists a little more.
_DAMPING = 5e-12
_OVERHEAD = 150  # of that form, in unknowns


class Incidence:
    """Moves rows between a list by atom and padded lists by class."""

    def __init__(self, members: Flags) -> None:
        self.members, count = members, len(members)
        ranks = members.cumsum(axis=0) - 1
        width = ranks.max(initial=-1) + 1
        atoms, classes = np.nonzero(members)
        self._slots = np.full((members.shape[1], width), count)
        self._slots[classes, ranks[members]] = atoms
        self._places = classes * width + ranks[members]
        self._starts = np.searchsorted(atoms, np.arange(count))

    def spread(self, by_atom: Floats) -> Floats:
        padded = np.concatenate([by_atom, np.zeros((1, by_atom.shape[1]))])
        by_slot: Floats = padded.take(self._slots, axis=0)
        return by_slot

    def by_atom(self, by_class: Floats) -> Floats:
        """Numbers as a table of atoms by classes."""
        table = np.zeros(self.members.shape)
        table[self.members] = by_class.ravel()[self._places]
        return table

    def gather(self, by_class: Floats) -> Floats:
        """For each atom, the sum over its classes."""
        flat = by_class.reshape(-1, *by_class.shape[2:])
        return np.add.reduceat(flat.take(self._places, axis=0), self._starts)


class PackingSystem:
    """The unknown of an atom is ``w dx + (x, 1) dw / 2``. The maps are scaled, so R is diagonal."""

    def __init__(
        self,
        incidence: Incidence,
        scaled: tuple[Floats, Floats],
        bases: Floats,
        weights: Floats,
        surplus: Floats,
    ) -> None:
        """``scaled`` holds the maps and the diagonals of R. Each basis ends in its atom's point."""
        maps, multipliers = scaled
        self._incidence, self._maps, self._bases = incidence, maps, bases
        self._rows = incidence.spread(bases[..., -1]) @ maps.mT
        self._triangle = triangle(maps.shape[1])
        self.size = min(bases[..., 0].size, len(maps) * self._triangle.length + _OVERHEAD)
        self._is_wide = self._rows.shape[1] < self._rows.shape[2]  # decides the order of products
        # On its own, an atom's risks resist its moving, and the barrier resists its growing.
        self._risks = maps.mT * multipliers[:, None] @ maps
        self._weights, self._barriers = weights[:, None], 2 * surplus / weights

    def load(self, change: Floats) -> Floats:
        """What a change adds to each class."""
        rows, changes, maps = self._rows.mT, self._incidence.spread(change), self._maps.mT
        half: Floats = rows @ (changes @ maps) if self._is_wide else rows @ changes @ maps
        return half + half.mT

    def pull(self, matrices: Floats, others: Floats | float = 0.0) -> Floats:
        """For each atom, half the gradient of its classes' quadratic forms, and any other terms."""
        rows, maps = self._rows, self._maps
        pulls = rows @ matrices @ maps if self._is_wide else rows @ (matrices @ maps)
        pulls += others
        return self._incidence.gather(pulls)

    def direct(self) -> Operator:
        return self._by_atom() if self.size == self._bases[..., 0].size else self._by_class()

    def preconditioned(self) -> Preconditioned:
        """The system in coordinates that make each atom's whole block nearly the identity."""
        incidence, roots = self._incidence, self._roots(1.0)
        bases, points = self._bases @ roots.mT, self._bases[..., -1]
        slopes = incidence.gather(incidence.spread(points) @ self._risks)

        def apply(x: Floats) -> Floats:
            change = times(bases, x)
            shifts = (change - change[:, -1:] * points) / self._weights
            image = self.pull(self.load(change), incidence.spread(shifts) @ self._risks)
            image[:, -1] += self._barriers * change[:, -1] - np.vecdot(shifts, slopes)
            return times(bases.mT, image)

        return Preconditioned(apply, lambda side: times(roots, side), lambda x: times(roots.mT, x))

    def _by_atom(self) -> Operator:
        count, size, _ = self._bases.shape
        matrix = np.zeros((count, size, count, size))
        for held, transform, rows in zip(
            self._incidence.members.T, self._maps, self._rows, strict=True
        ):
            atoms = np.flatnonzero(held)
            rows, bases = rows[: len(atoms)], (transform @ self._bases[atoms]).mT
            flat = bases.reshape(-1, bases.shape[2])
            block = (flat @ flat.T).reshape(len(atoms), size, len(atoms), size)
            block *= (rows @ rows.T)[:, None, :, None]
            crossed = bases @ rows.T
            block += crossed[..., None] * crossed.transpose(2, 0, 1)[:, None]
            matrix[atoms[:, None], :, atoms] += block.transpose(0, 2, 1, 3)
        own = self._blocks(self._incidence.members / self._weights, self._risks)
        matrix[np.arange(count), :, np.arange(count)] += own
        return factored(matrix.reshape(count * size, -1))

    def _by_class(self) -> Operator:
        """With many atoms, it is less work to solve for what they add to each class (Woodbury)."""
        members, lower, roots = self._incidence.members, self._triangle, self._roots(_DAMPING)
        bases, places = self._bases @ roots.mT, members.cumsum(axis=0) - 1
        reaches = [each @ bases[held] for each, held in zip(self._maps, members.T, strict=True)]
        matrix = np.eye(len(reaches) * lower.length)
        blocks = matrix.reshape((len(reaches), lower.length) * 2)
        for i, k in np.argwhere(np.tril(members.T @ members)):
            shared = members[:, i] & members[:, k]
            first, second = places[shared, i], places[shared, k]
            points = self._rows[i, first, :, None] * self._rows[k, second, None]
            moves = reaches[i][first] @ reaches[k][second].mT
            blocks[i, :, k] += lower.operator(
                np.vstack([points, moves]), np.vstack([moves, points])
            )
        loads = factored(matrix)

        def rough(side: Floats) -> Floats:
            load = lower.unpacked(loads(lower.packed(self.load(times(bases, side)))))
            return side - times(bases.mT, self.pull(load))

        def solve(side: Floats) -> Floats:
            x = rough(side := times(roots, side))
            for _ in range(2):
                x += rough(side - x - times(bases.mT, self.pull(self.load(times(bases, x)))))
            return times(roots.mT, x)

        return solve

    def _roots(self, share: float) -> Floats:
        """Inverse factors of the atoms' blocks, with a share of what the classes add to them."""
        incidence, maps, rows = self._incidence, self._maps, self._rows
        sizes = share * np.vecdot(rows, rows)
        shares = np.hstack([incidence.members / self._weights, incidence.by_atom(sizes)])
        blocks = self._blocks(shares, np.concatenate([self._risks, maps.mT @ maps]))
        # Only the lower triangles are read.
        blocks[:, -1] += times(self._bases.mT, incidence.gather(sizes[..., None] * rows @ maps))
        return invert_lower(np.asarray(np.linalg.cholesky(blocks), np.float64))

    def _blocks(self, shares: Floats, matrices: Floats) -> Floats:
        """For each atom: its own mix of the matrices along its freedoms, and its barrier."""
        blocks: Floats = self._bases.mT @ combined(shares, matrices) @ self._bases
        blocks[:, -1], blocks[:, :, -1] = 0.0, 0.0
        blocks[:, -1, -1] = self._barriers
        return invertible(blocks, self._bases)


def invertible(blocks: Floats, bases: Floats) -> Floats:
    """Put a 1 on a block's diagonal for each column of zeros in its basis."""
    atoms, columns = np.nonzero(np.logical_not(bases.any(axis=1)))
    blocks[atoms, columns, columns] = 1.0
    return blocks


def times(matrices: Floats, vectors: Floats) -> Floats:
    products: Floats = (matrices @ vectors[..., None])[..., 0]
    return products
