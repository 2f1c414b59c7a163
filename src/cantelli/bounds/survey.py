"""What some risks are worth as a Bayes certificate, and which sets of classes hold them back."""

import math
from collections.abc import Iterator

import numpy as np

from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.sets import membership, walk_sets
from cantelli.proofs.set_sums import SetSums

# Sets that are this near to failing are worth an atom, before they do.
_NEAR = 1.03
_KEPT = 10_000


class Survey:
    """Risks times ``proved`` are a certificate. No set that was seen needs more than ``seen``."""

    def __init__(self, sums: SetSums, likely: Flags) -> None:
        """Begins with the sets that are ``likely`` to fail, which a short walk may not reach."""
        self._sums, self._count = sums, likely.shape[1]
        self.proved, self.seen = math.inf, 1.0
        self._near = [(np.empty(0), likely[:0])]
        for sets in by_size(likely):
            self._visit(sets)

    def walk(self, *, beam: int, most: int, useful: float) -> None:
        """Go on from the ``beam`` most crowded sets of each size, up to ``most`` of one size.

        A walk that is cut short still proves something: risks that are high enough to settle
        all sets of one size settle the larger ones too. It ends once ``seen`` passes ``useful``.
        """
        is_whole = True

        def unsettled(sets: Integers) -> Flags:
            nonlocal is_whole
            if (size := sets.shape[1]) == 1:
                return np.ones(len(sets), bool)
            minima = self._visit(sets)
            if is_whole:
                self.proved = min(self.proved, max(self.seen, size / minima.min()))
            crowded: Flags = minima < size / self.seen
            if np.count_nonzero(crowded) > (width := beam if self.seen < useful else 0):
                is_whole = False
                crowded[np.argsort(minima, kind="stable")[width:]] = False
            return crowded

        if walk_sets(self._count, unsettled, most) and is_whole:
            self.proved = self.seen

    def failing(self) -> tuple[Floats, Flags]:
        """How far short the worst sets fall, as a share, and their members."""
        shortfalls, members = map(np.concatenate, zip(*self._near, strict=True))
        # Small sets tend to lead by share, and large ones by amount. Both kinds are needed.
        ranks = [
            np.argsort(-each, kind="stable")[:_KEPT]
            for each in (shortfalls, shortfalls * (members.sum(axis=1) - 1))
        ]
        order = np.column_stack(ranks).ravel()
        order = order[np.sort(np.unique(members[order], axis=0, return_index=True)[1])]
        return shortfalls[order], members[order]

    def _visit(self, sets: Integers) -> Floats:
        minima, floor = np.maximum(self._sums.minima(sets), 1e-300), sets.shape[1] - 1
        self.seen = max(self.seen, floor / minima.min())
        close = np.flatnonzero(minima < floor * _NEAR)
        self._near.append((1 - minima[close] / floor, membership(sets[close], self._count)))
        return minima


def by_size(members: Flags) -> Iterator[Integers]:
    """The sets of two or more classes as rows of indices, one size at a time."""
    sizes = members.sum(axis=1)
    for size in np.unique(sizes[sizes > 1]):
        yield np.nonzero(members[sizes == size])[1].reshape(-1, size)
