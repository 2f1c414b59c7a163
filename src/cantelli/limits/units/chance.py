"""How often chance alone would repeat a row. Coarse features repeat without any copying."""

from functools import cached_property

import numpy as np

from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.table import Block
from cantelli.model.tally import Tally
from cantelli.model.whitening import JOINT_SLACK, correlation_of, whiten

# How common each value is comes from so many cells, and at least so many rows a class.
_SAMPLE_CELLS, _SAMPLE_ROWS = 2**20, 200
# Past this width, finding the columns that follow from others costs more than it can matter.
_WIDEST = 1000
# A value that is seen no more often than this may owe every repeat to copying.
_SELDOM = 4
# So many distinct values show how finely a feature is measured.
_ENOUGH = 20
# Values are equal if they agree but for so many of their last bits: to nine digits. A copy that
# went through other arithmetic, or through text, differs in those.
_IGNORED_BITS = 22


def rounded(values: Floats) -> Floats:
    """A copy in which equal values have equal bits. A missing one becomes infinite."""
    values = np.fmin(values, np.inf)
    bits = np.add(values, 0.0, out=values).view(np.uint64)  # -0 is 0
    bits += np.uint64(1 << (_IGNORED_BITS - 1))
    bits &= ~np.uint64((1 << _IGNORED_BITS) - 1)
    return values


def sampled(block: Block, counts: Integers, rng: np.random.Generator) -> Block:
    """A block's part of a random sample that has about as many rows of each class."""
    quota = max(_SAMPLE_CELLS // (len(counts) * max(block.rows.shape[1], 8)), _SAMPLE_ROWS)
    return block.part(np.flatnonzero(rng.random(len(block.codes)) < (quota / counts)[block.codes]))


class Chance:
    """How many rows like a given one its class would hold if the features were independent."""

    def __init__(self, sample: Block, counts: Integers) -> None:
        self._counts = counts
        columns = _free_columns(sample.rows)
        rows, codes = rounded(sample.rows[:, columns]), sample.codes
        self._columns = columns.tolist()
        self._sorted = [np.sort(rows[codes == code].T) for code in range(len(counts))]
        self._ties = [_tie_rates(ordered) for ordered in self._sorted]

    def expected(self, block: Block, floor: float) -> Floats:
        """That number for each row, though one that has fallen below ``floor`` is left there."""
        expected = self._counts[block.codes].astype(np.float64)
        for code, (by_column, ties) in enumerate(zip(self._sorted, self._ties, strict=True)):
            active = np.flatnonzero(block.codes == code)
            for column, ordered, rate in zip(self._columns, by_column, ties, strict=True):
                if not len(active):
                    break
                expected[active] *= _shares(rounded(block.rows[active, column]), ordered, rate)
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
        for code, (by_column, ties) in enumerate(zip(self._sorted, self._ties, strict=True)):
            for ordered, rate in zip(by_column, ties, strict=True):
                shares = _shares(ordered, ordered, rate)
                ends[code] += np.log([shares.min(), shares.max()])
        return float(np.exp(ends.min())), float(np.exp(ends.max()))


def _shares(values: Floats, ordered: Floats, tie_rate: float) -> Floats:
    """The share of a class that has each value. Its own copies must not make a value common."""
    sharing = (ordered.searchsorted(values, "right") - ordered.searchsorted(values)).clip(1)
    shares: Floats = np.where(sharing > _SELDOM, 1.0, tie_rate) * sharing / len(ordered)
    return shares


def _tie_rates(ordered: Floats) -> Floats:
    """For each sorted column, the share of its values that rounding alone would tie.

    That is about the finest step between values, over the typical one.
    """
    with np.errstate(invalid="ignore"):  # between missing values
        steps = np.diff(ordered, append=np.inf)
    steps = np.sort(np.where(steps > 0, steps, np.inf))
    distinct = np.isfinite(steps).sum(axis=1)
    typical = steps[np.arange(len(steps)), distinct // 2]
    rates: Floats = np.ones(len(steps))
    np.divide(steps[:, 0], typical, out=rates, where=distinct >= _ENOUGH)
    return rates


def _free_columns(rows: Floats) -> Integers:
    """A column that follows from others makes a repeat no less likely."""
    if rows.shape[1] > _WIDEST:
        return np.arange(rows.shape[1])
    gaps = np.isnan(rows)
    centers = np.nansum(rows, axis=0) / np.maximum(len(rows) - gaps.sum(axis=0), 1)
    scatter = Tally.of(np.where(gaps, centers, rows)).scatter
    return whiten(*correlation_of(scatter), slack=JOINT_SLACK).pivots
