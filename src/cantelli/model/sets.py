"""Walking through sets of classes, without visiting those that a subset has settled."""

import math
from collections.abc import Callable

import numpy as np

from cantelli.model.arrays import Flags, Integers

_BATCH = 2**20  # candidates at a time


def walk_sets(count: int, unsettled: Callable[[Integers], Flags], most: float = math.inf) -> bool:
    """Pass ``unsettled`` the sets of each size, one a row, whose subsets all were unsettled.

    Returns False if it gave up, at a size above 2 with more than ``most`` sets.
    """
    # Two sets that shared a code would only get a few more sets visited.
    codes = np.random.default_rng(0).integers(2**63, size=count)
    sets, step = np.arange(count)[:, None], max(_BATCH // count, 1)
    while len(sets := sets[unsettled(sets)]):
        keys = np.bitwise_xor.reduce(codes[sets], axis=1)
        known, larger = np.sort(keys), []
        for start in range(0, len(sets), step):
            rows, added = np.nonzero(sets[start : start + step, -1:] < np.arange(count))
            rows += start
            for column in sets.T:
                wanted = keys[rows] ^ codes[added] ^ codes[column[rows]]
                found = known.take(known.searchsorted(wanted), mode="clip") == wanted
                rows, added = rows[found], added[found]
            larger.append(np.column_stack([sets[rows], added]))
            if sets.shape[1] > 1 and sum(map(len, larger)) > most:
                return False
        if not len(sets := np.vstack(larger)):
            break
    return True


def membership(sets: Integers, count: int) -> Flags:
    """For each row of class indices, a flag for each of so many classes."""
    members = np.zeros((len(sets), count), bool)
    members[np.arange(len(sets))[:, None], sets] = True
    return members
