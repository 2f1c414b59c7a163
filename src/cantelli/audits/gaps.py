"""Filling missing numbers from the training folds alone."""

import numpy as np

from cantelli.audits.folds import FOLDS
from cantelli.audits.sample import Sample
from cantelli.model.arrays import Flags, Floats
from cantelli.model.errors import quoted


class Gaps:
    """A fold fills a gap with the feature's mean over the other folds, whatever the class."""

    def __init__(self, sample: Sample) -> None:
        features = sample.table.features
        missing = np.zeros(len(features), np.intp)
        for block in sample.table.blocks():
            if np.isnan(block.rows.min()):
                missing += np.isnan(block.rows).sum(axis=0)
        self._columns = np.flatnonzero(missing)
        self.notes: tuple[str, ...] = ()
        if missing.any():
            self._fills = self._training_means(sample)
            names = quoted(features[column] for column in self._columns)
            self.notes = (
                f"Missing numbers ({missing.sum()}) were filled with the mean of the training "
                f"folds, in {names}.",
            )

    def _training_means(self, sample: Sample) -> Floats:
        sums, seen = np.zeros((2, FOLDS, len(self._columns)))
        lows, highs = np.full((2, *sums.shape), np.nan)
        for fold, _, rows, _ in sample.pieces():
            values = rows[:, self._columns]
            known = values == values
            sums[fold] += values.sum(axis=0, where=known)
            seen[fold] += known.sum(axis=0)
            lows[fold] = np.fmin(lows[fold], np.fmin.reduce(values))
            highs[fold] = np.fmax(highs[fold], np.fmax.reduce(values))
        others = ~np.eye(FOLDS, dtype=bool)
        means: Floats = others @ sums / np.maximum(others @ seen, 1)
        for mean, training in zip(means, others, strict=True):  # a constant must stay exact
            low, high = np.fmin.reduce(lows[training]), np.fmax.reduce(highs[training])
            mean[:] = np.fmin(np.fmax(mean, low), high)
        return means

    def incomplete(self, rows: Floats) -> Flags:
        return np.asarray(np.isnan(rows[:, self._columns]).any(axis=1))

    def filled(self, rows: Floats, fold: int) -> Floats:
        if not len(self._columns):
            return rows
        fills = np.zeros(rows.shape[1])
        fills[self._columns] = self._fills[fold]
        return np.where(np.isnan(rows), fills, rows)
