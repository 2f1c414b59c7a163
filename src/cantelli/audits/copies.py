"""Finding copied rows. A row whose copy was trained on is not held out."""

import numpy as np
from numpy.typing import NDArray

from cantelli.audits.folds import FOLDS, groups_per_class
from cantelli.model.arrays import Floats, Integers


def join_copies(rows: Floats, codes: Integers, groups: Integers) -> tuple[Integers, int]:
    """Return groups in which copies are together, and how many rows repeat an earlier one.

    Coarse features repeat by chance. That is measured by shuffling each feature within
    each class, and repeats are taken for copies only if they are far more common.
    """
    hashes = _hashes(rows, codes)
    repeats = _repeats(hashes)
    if not repeats or repeats <= 4 * _repeats(_hashes(rows, codes, shuffled=True)):
        return groups, 0

    from scipy import sparse  # most tables have no copies, and need not wait for this

    order = np.argsort(hashes, kind="stable")
    same = np.flatnonzero(hashes[order[1:]] == hashes[order[:-1]])
    ends, size = (groups[order[same]], groups[order[same + 1]]), groups.max() + 1
    links = sparse.coo_array((np.ones(len(same)), ends), shape=(size, size))
    joined = sparse.csgraph.connected_components(links, directed=False)[1].astype(np.intp)[groups]
    if min(groups_per_class(codes, joined)) < FOLDS:  # a handful of levels, spelled in many columns
        return groups, 0
    return joined, repeats


def _repeats(hashes: NDArray[np.uint64]) -> int:
    ordered = np.sort(hashes)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def _hashes(rows: Floats, codes: Integers, *, shuffled: bool = False) -> NDArray[np.uint64]:
    """64 bits for each row and its class."""
    rng = np.random.default_rng(0)
    multipliers = np.frombuffer(rng.bytes(8 * rows.shape[1]), np.uint64) | np.uint64(1)
    hashes = codes.astype(np.uint64)
    step = max(2**18 // rows.shape[1], 1)
    for code in (0, 1):
        members = np.flatnonzero(codes == code)
        if shuffled:
            for column, multiplier in zip(rows.T, multipliers, strict=True):
                hashes[members] += _bits(column[rng.permutation(members)]) * multiplier
        else:
            for block in np.split(members, range(step, len(members), step)):
                hashes[block] += _bits(rows[block]) @ multipliers
    return hashes


def _bits(values: Floats) -> NDArray[np.uint64]:
    bits = (values + 0.0).view(np.uint64)  # -0 is 0
    return bits ^ (bits >> np.uint64(32))  # round numbers differ in their top bits alone
