"""Means and spreads as a paper gives them: each feature alone, with no covariances."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from cantelli.model.arrays import Flags, Floats, binary_scale
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import with_moments
from cantelli.model.errors import InputError, MomentError
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.sample_summary import SampleMoments, SampleSummary

type Spread = Literal["sd", "se"]

SPREADS: dict[Spread, str] = {"sd": "standard deviation", "se": "standard error"}


@dataclass(frozen=True, eq=False)
class Published:
    """Arrays have a row for each class and a column for each feature.

    ``rounding`` has one such array for the means and one for the spreads: half a unit in the
    last digit of each. It is None for figures that were computed, not printed.
    ``ranges`` has the `observed_range` of each class, if they were computed from rows.
    """

    labels: tuple[Hashable, ...]
    features: tuple[str, ...] | None
    means: Floats
    spreads: Floats
    counts: Floats | None
    kind: Spread = "sd"
    rounding: Floats | None = None
    ranges: Floats | None = None

    def __post_init__(self) -> None:
        for values, what in ((self.means, "mean"), (self.spreads, SPREADS[self.kind])):
            self._require(np.isfinite(values), values, what, "it must be finite")
        self._require(self.spreads >= 0, self.spreads, SPREADS[self.kind], "it can't be negative")
        if self.rounding is not None:
            known = np.asarray(np.isfinite(self.rounding).all(axis=0))
            self._require(
                known, self.means, "mean", "its last digit, or its spread's, is too large"
            )
        if self.counts is not None:
            whole = (self.counts >= 2) & (self.counts < 2**53) & (self.counts % 1 == 0)
            self._require(whole, self.counts, "n", "a spread needs a whole number, 2 or more")
        elif self.kind == "se":
            raise InputError(
                "a standard error becomes a standard deviation only with the size of its group. "
                "Give n for each class."
            )

    @property
    def sds(self) -> Floats:
        return self._as_sds(self.spreads)

    @cached_property
    def summary(self) -> SampleSummary | None:
        """What the limits rest on. Without counts there are none."""
        if self.counts is None:
            return None
        if self.rounding is None:
            return SampleSummary(self.means, self.sds, self.counts, ranges=self.ranges)
        of_means, of_spreads = self.rounding
        return SampleSummary(self.means, self.sds, self.counts, of_means, self._as_sds(of_spreads))

    @property
    def unit(self) -> float:
        """A power of two in which the variances neither overflow nor vanish."""
        return binary_scale(float(np.abs([self.means, self.sds]).max()))

    @property
    def value(self) -> Quadratic:
        """What takes a single feature from `unit` back to its own units."""
        return Quadratic(None, self.unit, 0)

    def moments(self, label: Hashable) -> Moments:
        """Those of one class of a single feature, in `unit`."""
        row, unit = self.labels.index(label), self.unit
        count = None if self.counts is None else int(self.counts.item(row))
        moments = Moments(self.means[row] / unit, (self.sds[row] / unit) ** 2, count=count)
        return moments if self.summary is None else SampleMoments(moments, self.summary, row)

    def class_moments(self) -> ClassMoments:
        """Those of all classes of a single feature, in `unit`."""
        means, sds = np.array([self.means, self.sds])[..., 0] / self.unit
        counts = None if self.counts is None else self.counts[:, 0]
        classes = ClassMoments(means, sds**2, counts=counts, labels=self.labels)
        return with_moments(classes, map(self.moments, self.labels))

    def select(self, labels: Sequence[Hashable]) -> Published:
        """The table of these classes alone."""
        rows = [self.labels.index(label) for label in labels]
        counts = None if self.counts is None else self.counts[rows]
        rounding = None if self.rounding is None else self.rounding[:, rows]
        means, spreads = self.means[rows], self.spreads[rows]
        return Published(tuple(labels), self.features, means, spreads, counts, self.kind, rounding)

    def _as_sds(self, spreads: Floats) -> Floats:
        if self.kind == "sd" or self.counts is None:
            return spreads
        with np.errstate(over="ignore"):  # what is infinite is refused where it is used
            return spreads * np.sqrt(self.counts)

    def _require(self, valid: Flags, values: Floats, what: str, demand: str) -> None:
        if not valid.all():
            row, column = np.argwhere(~valid)[0].tolist()
            name = self.features[column] if self.features else column
            where = f" for feature {name!r}" if self.features or values.shape[1] > 1 else ""
            raise MomentError(
                f"the {what} of class {self.labels[row]!r}{where} is {values[row, column]:g}, "
                f"but {demand}."
            )
