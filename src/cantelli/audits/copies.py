"""Telling copied rows from chance repeats. A row whose copy was trained on is not held out."""

from functools import cache, cached_property

import numpy as np
from scipy.special import pdtrc

from cantelli.audits.scope import read
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.table import ArrayTable, Block, Keys, Table
from cantelli.model.tally import Tally
from cantelli.model.whitening import JOINT_SLACK, correlation_of, whiten

# How common each value is comes from so many cells, and at least so many rows a class.
_SAMPLE_CELLS, _SAMPLE_ROWS = 2**20, 200
# Past this width, finding the columns that follow from others costs more than it can matter.
_WIDEST = 1000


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
        values = np.fmin(block.rows[start : start + step], np.inf)  # every NaN is alike
        bits = np.add(values, 0.0, out=values).view(np.uint64)  # and -0 is 0
        # Round numbers differ in their top bits alone, which a product would push out.
        bits ^= bits >> np.uint64(32)
        hashes.append(bits @ _multipliers(width))
    prints: Keys = np.concatenate(hashes) + block.codes.astype(np.uint64)
    return prints


@cache
def _multipliers(width: int) -> Keys:
    return scrambled(np.arange(1, width + 1, dtype=np.uint64)) | np.uint64(1)


class Chance:
    """How many rows like a given one its class would hold if the features were independent.

    Coarse features repeat by chance. A repeat is a copy only if that number is below one.
    """

    def __init__(self, table: Table, rng: np.random.Generator) -> None:
        self._counts = counts = table.counts
        quota = max(_SAMPLE_CELLS // (len(counts) * max(len(table.features), 8)), _SAMPLE_ROWS)
        rates = quota / counts
        kept = [
            b.part(np.flatnonzero(rng.random(len(b.codes)) < rates[b.codes])) for b in read(table)
        ]
        rows, codes = (np.concatenate(part) for part in list(zip(*kept, strict=True))[:2])
        rows = rows[:, (columns := _free_columns(rows))]
        self._columns = columns.tolist()
        self._sorted = [np.sort(rows[codes == code].T) for code in range(len(counts))]

    def expected(self, block: Block, floor: float) -> Floats:
        """That number for each row, though one that has fallen below ``floor`` is left there."""
        expected = self._counts[block.codes].astype(np.float64)
        for code, by_column in enumerate(self._sorted):
            active = np.flatnonzero(block.codes == code)
            for column, ordered in zip(self._columns, by_column, strict=True):
                if not len(active):
                    break
                values = block.rows[active, column]
                sharing = ordered.searchsorted(values, "right") - ordered.searchsorted(values)
                expected[active] *= np.maximum(sharing, 1) / len(ordered)
                active = active[expected[active] >= floor]
        return expected

    def is_rare(self, block: Block) -> Flags:
        """Which rows chance would not repeat."""
        least, most = self._range
        if most < 1 or least >= 1:  # looking values up would take as long as parsing them
            return np.full(len(block.codes), most < 1)
        return self.expected(block, 1.0) < 1

    @cached_property
    def _range(self) -> tuple[float, float]:
        """The least and the most that is expected of any row made of sampled values."""
        ends = np.log(self._counts)[:, None] + np.zeros(2)
        for code, by_column in enumerate(self._sorted):
            for ordered in by_column:
                times = np.unique_counts(np.nan_to_num(ordered, nan=np.inf)).counts
                ends[code] += np.log([times.min() / len(ordered), times.max() / len(ordered)])
        return float(np.exp(ends.min())), float(np.exp(ends.max()))


def _free_columns(rows: Floats) -> Integers:
    """A column that follows from others makes a repeat no less likely."""
    if rows.shape[1] > _WIDEST:
        return np.arange(rows.shape[1])
    gaps = np.isnan(rows)
    centers = np.nansum(rows, axis=0) / np.maximum(len(rows) - gaps.sum(axis=0), 1)
    scatter = Tally.of(np.where(gaps, centers, rows), np.arange(len(rows))).scatter
    return whiten(*correlation_of(scatter), slack=JOINT_SLACK).pivots


def find_copies(table: Table, prints: Keys) -> Integers:
    """Two rows of indices: each copy, under its original. ``prints`` are the rows' fingerprints.

    A repeated row is a copy if chance would not have produced it at all, let alone so often.
    """
    if np.diff(np.sort(prints)).all():
        return np.empty((2, 0), np.intp)
    _, firsts, patterns, times = np.unique_all(prints)
    wanted = np.zeros(len(prints), bool)
    wanted[firsts[times > 1]] = True
    chance, unlikely, start = Chance(table, np.random.default_rng(0)), np.zeros(len(times), bool), 0
    for block in read(table):
        chosen = np.flatnonzero(wanted[start : start + len(block.codes)])
        expected, own = chance.expected(block.part(chosen), 1e-12), patterns[start + chosen]
        level = 0.05 / table.counts[block.codes[chosen]]
        unlikely[own] = (expected < 1) & (pdtrc(times[own] - 2, expected) < level)
        start += len(block.codes)
    copies = np.flatnonzero(unlikely[patterns] & ~wanted)
    return np.array([firsts[patterns[copies]], copies])


def components(links: Integers, size: int) -> Integers:
    """A number for each of so many things, which is the same for all that links connect."""
    if not links.size:
        return np.arange(size)

    from scipy import sparse  # most tables have no copies, and need not wait for this

    graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), shape=(size, size))
    return sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.intp)


def join_copies(rows: Floats, codes: Integers, groups: Integers) -> tuple[Integers, int]:
    """Return groups in which copies are together, and how many rows copy another."""
    block = Block(rows, codes, None)
    table = ArrayTable(block, ("",) * rows.shape[1], tuple(range(codes.max() + 1)))
    pairs = find_copies(table, fingerprints(block))
    return components(groups[pairs], groups.max() + 1)[groups], pairs.shape[1]
