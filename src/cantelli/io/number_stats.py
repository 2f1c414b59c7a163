"""Running figures on columns of numbers, in memory that does not grow with the rows."""

import numpy as np

from cantelli.model.arrays import Flags, Floats, Integers

LEAST_ROWS = 10  # fewer show no pattern
_HEAD_ROWS, _HEAD_CELLS = 10_000, 1 << 21


class NumberStats:
    """Each array has an entry for each column. Missing cells count for nothing."""

    def __init__(self, width: int) -> None:
        self.rows = 0
        self.low, self.high, self.last = np.full((3, width), np.nan)
        self.whole = np.ones(width, bool)
        self._total = np.zeros(width)
        self._rises, self._falls = np.zeros((2, width), np.intp)
        self._head = np.empty((width, min(_HEAD_ROWS, _HEAD_CELLS // max(width, 1))))

    def add(self, columns: Floats) -> tuple[Integers, Flags]:
        """Take in a (columns, rows) array. Give each column's NaNs, and whether it holds an inf."""
        low, high = np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)
        self.low, self.high = np.fmin(self.low, low), np.fmax(self.high, high)
        with np.errstate(invalid="ignore", over="ignore"):
            total, missing = columns.sum(axis=1), np.zeros(len(columns), np.intp)
            if (gappy := np.isnan(total)).any():
                gaps = np.isnan(part := columns[gappy])
                missing[gappy], total[gappy] = gaps.sum(axis=1), np.where(gaps, 0, part).sum(axis=1)
            self._total += total
        self.whole &= ~((np.trunc(low) < low) | (np.trunc(high) < high))  # spares most columns
        if self.whole.any():
            self._follow(np.flatnonzero(self.whole), columns)
        self.rows, self.last = self.rows + columns.shape[1], columns[:, -1].copy()
        return missing, np.isinf(low) | np.isinf(high)

    def _follow(self, whole: Integers, columns: Floats) -> None:
        values = columns if len(whole) == len(columns) else columns[whole]
        self.whole[whole] = ~(np.floor(values) < values).any(axis=1)
        for steps, beyond in ((self._rises, np.greater), (self._falls, np.less)):
            steps[whole] += beyond(values[:, 1:], values[:, :-1]).sum(axis=1, dtype=np.uint32)
            steps[whole] += beyond(values[:, 0], self.last[whole])
        if (room := self._head.shape[1] - self.rows) > 0:
            self._head[whole, self.rows : self.rows + values.shape[1]] = values[:, :room]

    @np.errstate(invalid="ignore", over="ignore")
    def counting(self) -> Flags:
        """Whole numbers that count the rows. In a file that is sorted by class, they leak."""
        rows, span = self.rows, self.high - self.low + 1
        found: Flags = self.whole & (span > 0.9 * rows) & (rows >= LEAST_ROWS)
        in_order = np.maximum(self._rises, self._falls) > 0.9 * (rows - 1)
        for column in np.flatnonzero(found).tolist():
            head = self._head[column, :rows]
            repeats = 1 - len(np.unique(head)) / len(head)
            # Shuffled, they have no gaps, and far fewer repeats than chance would give.
            shuffled = span[column] < 1.1 * rows and repeats < 0.1 * len(head) / rows
            found[column] = shuffled or (in_order[column] and repeats < 0.1)
        return found

    @np.errstate(invalid="ignore", over="ignore")
    def ends_in_totals(self) -> bool:
        """Whether each number of the last row is the sum of those above, beyond coincidence."""
        filled = ~np.isnan(self.last)
        last, above = self.last[filled], self._total[filled] - self.last[filled]
        telling = (np.abs(last) > self.rows) | (~self.whole[filled] & (last != 0))
        sums = np.isclose(last, above, rtol=1e-5, atol=0).all()
        return bool(self.rows >= LEAST_ROWS and telling.any() and sums)
