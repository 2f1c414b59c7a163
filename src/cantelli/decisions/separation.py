"""Two classes along one score: as seen, if Gaussian, and at worst."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from cantelli.decisions.blurred import FEWEST_ROWS, Blurred
from cantelli.decisions.ranked import Marker, Ranking
from cantelli.decisions.roc import worst_case_roc
from cantelli.gaussian.threshold import gaussian_mean_and_sd
from cantelli.model.arrays import Floats, binary_scale
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule
from cantelli.model.sequence import MomentSequence
from cantelli.proofs.shape_claim import Shape, UniformMixture
from cantelli.solvers.one_feature import in_units
from cantelli.univariate.tail import worst_case_tail

_BARS = 44
# A lighter part of a witness may lie arbitrarily far out.
_LIGHTEST = 0.005
_SIGNS = np.array([1.0, -1.0])
_TIE, _LARGEST = 1e-300, 1e300


class Lump(NamedTuple):
    """Part of a witness: so much of a class, on one score or spread evenly between two."""

    start: float
    end: float
    weight: float


class Curve(NamedTuple):
    """An ROC curve, whose rates rise. ``at_cutoff`` is its point at the threshold."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    at_cutoff: tuple[float, float]
    auc: float


@dataclass(frozen=True, eq=False)
class Separation:
    """The negative class is 0 and the positive one 1, whatever the order of their labels.

    Inside, a score is held as ``(score - threshold) / unit``, which is above 0 for an alarm.
    ``overshoots`` are the moments of how far each class is on its wrong side.
    """

    labels: tuple[Hashable, Hashable]
    threshold: float
    _unit: float
    _overshoots: tuple[MomentSequence, ...]
    shape: Shape | None = None
    _seen: Blurred | None = None

    @classmethod
    def from_moments(
        cls,
        labels: tuple[Hashable, Hashable],
        threshold: float,
        sign: float,
        means: Floats,
        sds: Floats,
    ) -> Separation:
        """``sign`` is 1 if the positive class is called above the threshold, and -1 if below."""
        if max(np.abs(means).max(), sds.max()) > _LARGEST:
            raise InputError(f"values above {_LARGEST:g} can't be drawn. Use a larger unit.")
        unit = sign * binary_scale(max(np.abs(means - threshold).max(), sds.max()))
        pairs = zip(_SIGNS * (means - threshold) / unit, (sds / unit) ** 2, strict=True)
        moments = (MomentSequence([1, 0, variance], center=mean) for mean, variance in pairs)
        return cls(labels, threshold, unit, tuple(moments))

    @classmethod
    def from_marker(cls, ranking: Ranking, marker: Marker) -> Separation:
        if marker.direction == "none":
            raise InputError(f"feature {marker.feature!r} has equal means, and so no cut-off.")
        labels = ranking.setting.labels
        positive = labels.index(ranking.positive)
        means, sds = np.array([marker.means, marker.sds])[:, [1 - positive, positive]]
        sign = 1.0 if marker.direction == "above" else -1.0
        pair = labels[1 - positive], labels[positive]
        return cls.from_moments(pair, marker.cutoff, sign, means, sds)

    @classmethod
    def from_linear_rule(cls, rule: Rule, classes: ClassMoments, positive: int) -> Separation:
        """``positive`` is the index of that class."""
        score = rule.scores[positive] - rule.scores[1 - positive]
        labels = classes.labels[1 - positive], classes.labels[positive]
        means, sds = np.transpose([gaussian_mean_and_sd(score, classes[each]) for each in labels])
        return cls.from_moments(labels, 0.0, 1.0, means, sds)

    @classmethod
    def from_margins(
        cls,
        labels: tuple[Hashable, Hashable],
        threshold: float,
        sign: float,
        margins: list[Floats],
        sizes: Floats,
        order: int,
        shape: Shape | None,
    ) -> Separation:
        """From how far rows are on their right side, of which ``sizes`` are independent.

        A tie is called as the scores below the threshold are. A few rows would show in a
        histogram, and even in their higher moments, so they get neither.
        """
        unit = binary_scale(max(np.abs(each).max() for each in margins))
        enough = sizes.min() >= FEWEST_ROWS
        order = order if enough else 2
        moments = tuple(MomentSequence.from_samples(-each / unit, order) for each in margins)
        negative, positive = (
            np.where(each == 0, -sign * _TIE, -side * each / unit)
            for side, each in zip(_SIGNS, margins, strict=True)
        )
        rows_per_unit = max(1, len(negative) / sizes[0], len(positive) / sizes[1])
        seen = Blurred.of(negative, positive, rows_per_unit) if enough else None
        return cls(labels, threshold, sign * unit, moments, shape, seen)

    @property
    def has_rows(self) -> bool:
        """Whether there is a histogram, and an empirical ROC."""
        return self._seen is not None

    @property
    def order(self) -> int:
        """How many moments the worst cases keep."""
        return self._overshoots[0].order

    @property
    def edges(self) -> Floats:
        """Of the histograms' bars. The moments alone set them, and the threshold is one."""
        return np.sort(self._scores(self._grid))

    def histogram(self, code: int) -> Floats | None:
        """The share of the class in each bar. The outer bars take all that lies beyond."""
        if self._seen is None:
            return None
        return self._seen.shares(code, self._grid)[:: int(np.sign(self._unit))]

    def gaussian(self, code: int) -> tuple[Floats, Floats]:
        """Scores, and the Gaussian fit's share of the class for each bar's width there."""
        sd, step = self._sds[code], self._grid[1] - self._grid[0]
        steps = np.linspace(-4, 4, 81)
        heights = np.exp(-(steps**2) / 2) * step / max(math.sqrt(math.tau) * sd, step)
        return self._scores(self._means[code] + sd * steps), heights

    def witness(self, code: int) -> list[Lump]:
        """The distribution with the class's moments that is most often on the wrong side."""
        lumps = self._witnesses[code]
        ends = np.sort(self._scores(np.array([lump[:2] for lump in lumps])))
        return list(map(Lump, ends[:, 0], ends[:, 1], (lump.weight for lump in lumps), strict=True))

    @cached_property
    def seen_roc(self) -> Curve | None:
        if self._seen is None:
            return None
        false, true = self._seen.rates()
        order = np.lexsort((true, false))
        return Curve(false[order], true[order], (false[0], true[0]), self._seen.auc)

    @cached_property
    def gaussian_roc(self) -> Curve:
        cuts = np.append(0, self._cuts(np.linspace(-4, 4, 41))[::-1])
        false, true = ndtr(in_units(self._means[:, None] - cuts, self._sds[:, None]))
        auc = float(ndtr(in_units(self._means[1] - self._means[0], np.hypot(*self._sds))))
        return Curve(np.r_[0, false[1:], 1], np.r_[0, true[1:], 1], (false[0], true[0]), auc)

    @cached_property
    def worst_roc(self) -> Curve:
        """Each point has its own worst shapes. The AUC is the least that two moments allow."""
        cuts = self._cuts(np.r_[1e-6, np.linspace(0.1, 3, 30), np.geomspace(3.5, 100, 10)])
        classes = ClassMoments(self._means, self._sds**2)
        roc = worst_case_roc(Quadratic(None, 1, 0), classes, thresholds=cuts)
        false, true = roc.false_positive_rate, roc.true_positive_rate
        if self.order > 2 or self.shape:
            false, true = np.transpose([self._worst_rates(cut) for cut in roc.thresholds])
        return Curve(np.r_[0, false, 1], np.r_[0, true, 1], self._worst_rates(0.0), roc.auc)

    @cached_property
    def _means(self) -> Floats:
        return np.array([self._overshoots[0].mean, -self._overshoots[1].mean])

    @cached_property
    def _sds(self) -> Floats:
        return np.array([each.deviation for each in self._overshoots])

    @cached_property
    def _witnesses(self) -> list[list[Lump]]:
        witnesses = []
        for sign, moments in zip(_SIGNS, self._overshoots, strict=True):
            law = worst_case_tail(moments, 0, shape=self.shape).witness
            starts = [law.mode] * len(law.points) if isinstance(law, UniformMixture) else law.points
            lumps = map(Lump, sign * np.array(starts), sign * law.points, law.weights, strict=True)
            witnesses.append([lump for lump in lumps if lump.weight >= _LIGHTEST or not lump.end])
        return witnesses

    @cached_property
    def _grid(self) -> Floats:
        ends = [lump.end for lumps in self._witnesses for lump in lumps]
        reach = [0, *ends, *(self._means - 3.5 * self._sds), *(self._means + 3.5 * self._sds)]
        step = (max(reach) - min(reach) or 1) / _BARS
        first, last = math.floor(min(reach) / step), math.ceil(max(reach) / step)
        return step * np.arange(first - 1.0, last + 2)

    def _cuts(self, deviations: Floats) -> Floats:
        """The threshold, and cuts so far from each mean towards the other class, in order."""
        return np.unique(np.append(self._means + np.outer(deviations, _SIGNS * self._sds), 0))

    def _worst_rates(self, cut: float) -> tuple[float, float]:
        false, missed = (
            worst_case_tail(moments, sign * cut, shape=self.shape).upper
            for sign, moments in zip(_SIGNS, self._overshoots, strict=True)
        )
        return false, 1 - missed

    def _scores(self, inside: Floats) -> Floats:
        return self.threshold + self._unit * inside
