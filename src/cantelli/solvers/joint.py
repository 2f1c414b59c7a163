"""One frame for many classes, and the places that singular ones have in common."""

from collections.abc import Sequence

import numpy as np

from cantelli.model.arrays import Flags, Floats
from cantelli.model.moments import Moments
from cantelli.model.whitening import correlation_of, whiten
from cantelli.solvers.packing import Atoms
from cantelli.solvers.pencil import fixed_relations

# Supports that are closer than this, in angle or in the frame's units, count as meeting.
_MEETING = 1e-8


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
        total = sum((each.covariance for each in classes[1:]), classes[0].covariance)
        joint = whiten(*correlation_of(total))
        # Along some directions no class varies, but their means differ by more than rounding.
        relations, _, noise = fixed_relations(classes, joint)
        misses = np.ptp((means - means[0]) @ relations.T, axis=0)
        units, apart = np.maximum(misses, noise / _MEETING), misses > noise
        self.axes = np.vstack([joint.inverse, relations[apart] / units[apart, None]])
        others = np.delete(np.eye(means.shape[1]), joint.pivots, axis=1)
        self.back = np.hstack([joint.factor, others[:, apart] * units[apart]])
        self.offsets = (means - means[:, None]) @ self.axes.T
        self.centers = self.offsets[np.linalg.norm(self.offsets, axis=2).sum(axis=1).argmin()]

        size = len(self.axes)
        self.whiteners, self.walls = np.zeros((len(classes), size + 1, size + 1)), []
        self.whiteners[:, -1, -1] = 1.0
        self._turns = []
        for whitener, each in zip(self.whiteners, classes, strict=True):
            left, spreads, right = np.linalg.svd(self.axes @ each.whitening.factor)
            rank = np.count_nonzero(spreads > 1e-100)
            whitener[:rank, :-1] = (left[:, :rank] / spreads[:rank]).T
            self.walls.append(left[:, rank:].T)
            self._turns.append(right[:rank])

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
