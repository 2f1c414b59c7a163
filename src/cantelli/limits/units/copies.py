"""Telling copied rows from chance repeats. A row whose copy was trained on is not held out."""

from functools import cache

import numpy as np
from scipy.special import pdtrc

from cantelli.limits.units.chance import Chance, rounded, sampled
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.table import Block, Keys, Table, joined, read

# The counts of so many distinct rows share no factor by chance, but once in 1,000 times.
_PATTERNS = 10
# Repeats are copies where there are so many times more than chance gives.
_EXCESS = 3


def scrambled(keys: Keys) -> Keys:
    """A one-to-one map under which each bit depends on all the bits (SplitMix's)."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def fingerprints(block: Block) -> Keys:
    """64 bits for each row and its class."""
    width = block.rows.shape[1]
    hashes, step = [], 2**16 // width + 1
    for start in range(0, len(block.rows), step):
        bits = rounded(block.rows[start : start + step]).view(np.uint64)
        # Round numbers differ in their top bits alone, which a product would push out.
        bits ^= bits >> np.uint64(32)
        hashes.append(bits @ _multipliers(width))
    prints: Keys = np.concatenate(hashes) + block.codes.astype(np.uint64)
    return prints


@cache
def _multipliers(width: int) -> Keys:
    return scrambled(np.arange(1, width + 1, dtype=np.uint64)) | np.uint64(1)


def find_copies(table: Table, prints: Keys, tolerated: float = 0.0) -> Integers:
    """Two rows of indices: each copy, under its original. ``prints`` are the rows' fingerprints.

    None is sought unless more than the ``tolerated`` share of the rows repeat.
    """
    if np.count_nonzero(np.diff(np.sort(prints)) == 0) <= tolerated * len(prints):
        return np.empty((2, 0), np.intp)
    _, firsts, patterns, times = np.unique_all(prints)
    rng = np.random.default_rng(0)
    chance = Chance(
        joined([sampled(each, table.counts, rng) for each in read(table)]), table.counts
    )
    parts = [(chance.expected(block, 1e-12), block.codes) for block in read(table)]
    expected, codes = (np.concatenate(part)[firsts] for part in zip(*parts, strict=True))

    # A class in which every row comes k times, or a multiple, was pasted k times.
    runs = np.ones(len(times), np.intp)
    for code in np.flatnonzero(np.bincount(codes) >= _PATTERNS):
        runs[codes == code] = np.gcd.reduce(times[codes == code])
    runs = np.where(_unlikely(expected, times, table.counts[codes]), times, runs)

    order = np.argsort(patterns, kind="stable")
    places = (np.arange(len(order)) - np.repeat(times.cumsum() - times, times)) % runs.repeat(times)
    copies = np.flatnonzero(places)
    return np.array([order[copies - places[copies]], order[copies]])


def _unlikely(expected: Floats, times: Integers, rows: Integers) -> Flags:
    """The rows that chance would not have produced at all, let alone so often: alone or in sum."""
    rare = expected < 1
    alone = rare & (times > 1) & (pdtrc((times - 2).clip(0), expected) < 0.05 / rows)
    ranked = np.flatnonzero(rare & ~alone)
    ranked = ranked[np.argsort(expected[ranked], kind="stable")]
    seen, foreseen = (times[ranked] - 1).cumsum(), (times * expected / 2)[ranked].cumsum()
    excess = (seen > _EXCESS * foreseen) & (pdtrc((seen - 1).clip(0), foreseen) < 1e-4)
    flags: Flags = alone | (expected <= expected[ranked[excess]].max(initial=-1.0))
    return flags


def components(links: Integers, size: int) -> Integers:
    """A number for each of so many things, which is the same for all that links connect."""
    if not links.size:
        return np.arange(size)

    from scipy import sparse  # most tables have no copies, and need not wait for this

    graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), shape=(size, size))
    return sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.intp)
