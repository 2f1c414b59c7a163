"""One frame for many classes, and the places that singular ones have in common."""

from collections.abc import Sequence

import numpy as np

from cantelli.model.arrays import Flags, Floats
from cantelli.model.moments import Moments
from cantelli.solvers.packing import Atoms
from cantelli.solvers.pencil import fixed_relations, joint_whitening

# Supports that are closer than this, in angle or in the frame's units, count as meeting.
_MEETING = 1e-8
# A deviation that is only padding, and below this in the frame's units, is too thin for the
# solver. It takes the class as flat there, but certificates are still valued with the padding.
_FLAT = 1e-5


class JointFrame:
    """``u = axes @ (x - origin)``, in which the covariances sum to I.

    The origin is the most central mean, so that a far class costs the others no digits.

    Attributes
    ----------
    back : from u to ``x - origin``
    centers : each class's mean, in u
    offsets : from each class's mean to each other's, in u
    whiteners : for each class, the matrix from ``(u - center, 1)`` to its own ``(z, 1)``
        A singular class has rows of zeros, before the last.
    walls : for each class, orthonormal rows that are 0 along its support
    """

    def __init__(self, classes: Sequence[Moments]) -> None:
        means = np.array([each.mean for each in classes])
        joint = joint_whitening(classes)
        # Along some directions no class varies, but their means differ by more than rounding.
        relations = fixed_relations(classes, joint)
        kept = relations.informative
        units = np.max([relations.spans, relations.deviations, relations.errors / _MEETING], axis=0)
        self.axes = np.vstack([joint.inverse, relations.rows[kept] / units[kept, None]])
        others = np.eye(means.shape[1])[:, relations.features[kept]]
        self.back = np.hstack([joint.factor, others * units[kept]])
        self.offsets = (means - means[:, None]) @ self.axes.T
        self.centers = self.offsets[np.linalg.norm(self.offsets, axis=2).sum(axis=1).argmin()]

        size = len(self.axes)
        self.whiteners, self.walls = np.zeros((len(classes), size + 1, size + 1)), []
        self.whiteners[:, -1, -1] = 1.0
        self._turns, self._flats = [], []
        for whitener, each in zip(self.whiteners, classes, strict=True):
            left, spreads, right = np.linalg.svd(self.axes @ each.whitening.factor)
            rank = int(np.count_nonzero(spreads > _FLAT))
            if rank < len(spreads):
                real = min(each.unpadded().whitening.rank, int(np.count_nonzero(spreads > 1e-100)))
                rank = max(rank, real)
            whitener[:rank, :-1] = (left[:, :rank] / spreads[:rank]).T
            self.walls.append(left[:, rank:].T)
            self._turns.append(right[:rank])
            self._flats.append(right[rank : len(spreads)])

    def maps(self, priors: Floats) -> Floats:
        """From ``(u, 1)`` to each class's ``(z, 1)``, over the root of its prior."""
        maps = self.whiteners.copy()
        maps[:, :, -1] -= (maps[:, :, :-1] @ self.centers[..., None])[..., 0]
        maps /= np.sqrt(priors)[:, None, None]
        return maps

    def whitened(self, index: int, points: Floats) -> Floats:
        """A class's own z, for rows of ``(u, 1)``."""
        turn = self._turns[index]
        z = (points[:, :-1] - self.centers[index]) @ self.whiteners[index, : len(turn), :-1].T
        own: Floats = z @ turn
        return own

    def flattened(self, index: int, z: Floats) -> Floats:
        """Rows of a class's own z, without their parts across its walls."""
        flat = self._flats[index]
        along: Floats = z - z @ flat.T @ flat
        return along

    def atoms(self, members: Flags) -> Atoms:
        """An atom for each set whose supports meet, free to move where they do."""
        count, size = len(members), len(self.axes)
        points = np.column_stack([self.centers[members.argmax(axis=1)], np.ones(count)])
        freedoms, meets = np.tile(np.eye(size + 1, size), (count, 1, 1)), np.ones(count, bool)
        singular = np.array([len(each) > 0 for each in self.walls])
        for row in np.flatnonzero((members & singular).any(axis=1)):
            own, point = np.flatnonzero(members[row]), points[row, :-1]
            walls = np.vstack([self.walls[index] for index in own])
            misses = np.concatenate([self.walls[i] @ (self.centers[i] - point) for i in own])
            left, spreads, right = np.linalg.svd(walls)
            rank = np.count_nonzero(spreads > _MEETING)
            point += (misses @ left[:, :rank] / spreads[:rank]) @ right[:rank]
            left_over = np.linalg.norm(misses @ left[:, rank:])
            meets[row] = left_over <= _MEETING * (1 + np.abs(misses).max())
            freedoms[row, :-1] = right.T * (np.arange(size) >= rank)
        return Atoms(members, members.sum(axis=1, dtype=np.float64) - 1, points, freedoms).only(
            meets
        )
