"""Thresholds for a false-alarm rate, side by side, with what each detects."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from cantelli.bounds.probability import region_bound
from cantelli.bounds.region import region_limit
from cantelli.decisions.figures import Figure, plain_name
from cantelli.decisions.order_statistic import effective_sizes, order_statistic, rows_needed
from cantelli.decisions.scores import Score, as_one_feature
from cantelli.decisions.threshold import guaranteed_threshold
from cantelli.gaussian.probability import region_probability
from cantelli.gaussian.threshold import gaussian_mean_and_sd, gaussian_threshold
from cantelli.limits.binomial import clopper_pearson
from cantelli.model.arrays import Floats, binary_scale
from cantelli.model.errors import InputError
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.model.sample_summary import score_moments
from cantelli.model.table import ArrayTable, Block

FORMAT = "cantelli.threshold/1"
# A threshold that moves by this share of a deviation keeps its figures as they are shown.
_LEEWAY = 2e-4

type Direction = Literal["above", "below"]
type Method = Literal["order_statistic", "limit", "worst_case", "gaussian"]


class Alarm(NamedTuple):
    """One threshold. Its rates are counted on scores, or are figures from moments.

    It can be moved by ``leeway`` to the safe side, as for printing, and keep those rates.
    """

    method: Method
    threshold: float
    leeway: float
    false_alarms: float | Figure[float]
    detection: float | Figure[float] | None


class Side(NamedTuple):
    """The classes that should raise no alarm, or those that should."""

    labels: tuple[Hashable, ...]
    rows: int | None


@dataclass(frozen=True, eq=False, repr=False)
class Alarms:
    """An alarm is a score strictly ``direction`` the threshold. The best founded comes first.

    A threshold that needs more rows than there are is left out. The negative rows are worth
    ``effective_rows`` independent ones, and the ``notes`` say why if that is fewer.
    """

    score: Score
    from_scores: bool
    direction: Direction
    rate: float
    confidence: float
    negative: Side
    positive: Side | None
    thresholds: tuple[Alarm, ...]
    effective_rows: float | None
    notes: tuple[str, ...] = ()

    @property
    def rows_needed(self) -> int:
        return rows_needed(self.rate, confidence=self.confidence)

    @property
    def least_rate(self) -> float | None:
        """The lowest rate that the negative rows can vouch for."""
        count = self.effective_rows
        return None if count is None else clopper_pearson(0, count, self.confidence)

    def to_dict(self) -> dict[str, Any]:
        def side(each: Side) -> dict[str, Any]:
            return {"labels": list(map(plain_name, each.labels)), "count": each.rows}

        def rates(value: float | Figure[float] | None) -> dict[str, Any] | None:
            if isinstance(value, Figure):
                return value._asdict()
            return None if value is None else {"seen": value}

        return {
            "format": FORMAT,
            "score": self.score.to_dict(),
            "direction": self.direction,
            "rate": self.rate,
            "confidence": self.confidence,
            "negative": side(self.negative),
            "positive": None if self.positive is None else side(self.positive),
            "effective_rows": self.effective_rows,
            "rows_needed": self.rows_needed,
            "least_rate": self.least_rate,
            "thresholds": [
                {
                    "method": each.method,
                    "threshold": each.threshold,
                    "false_alarms": rates(each.false_alarms),
                    "detection": rates(each.detection),
                }
                for each in self.thresholds
            ],
        }

    def __repr__(self) -> str:
        from cantelli.report.alarms import as_text  # rich loads only to print

        return as_text(self)


def alarms_from_scores(
    table: ArrayTable,
    negative: tuple[Hashable, ...],
    positive: tuple[Hashable, ...],
    *,
    rate: float,
    confidence: float,
    direction: Direction | None,
) -> Alarms:
    """``negative`` and ``positive`` list the table's classes. With neither, all are negative."""
    (name,) = table.features
    negatives = _rows_of(table, negative or table.labels)
    count = len(negatives.codes)
    if count < 2:
        raise InputError(f"a threshold needs at least 2 negative scores; got {count}.")
    sign = -1.0 if direction == "below" else 1.0
    quiet = sign * negatives.rows[:, 0]
    loud = sign * _rows_of(table, positive).rows[:, 0] if positive else None
    # The order statistic is exact only if its side was not chosen by looking at the scores.
    if direction is None and loud is not None and _median(loud) < _median(quiet):
        raise InputError(
            f"the positive class has the lower median of {name!r}. If low scores mean positive, "
            "pass --direction below; otherwise pass --direction above."
        )

    codes = np.unique_inverse(negatives.codes).inverse_indices
    size, moments_size, notes = effective_sizes(
        quiet, codes, negatives.groups, rate, confidence, independent=table.independent
    )
    found: dict[Method, float] = {}
    needed = rows_needed(rate, confidence=confidence)
    if size >= needed and math.isfinite(exact := order_statistic(quiet, size, rate, confidence)):
        found["order_statistic"] = exact
    leeway = 0.0
    if np.isfinite(quiet).all():
        unit = binary_scale(float(np.abs(quiet).max()))
        moments = score_moments(quiet, unit, max(int(moments_size), 2))
        q = Quadratic(None, unit, 0)
        found |= _moment_thresholds(q, moments, rate, confidence)
        leeway = _LEEWAY * gaussian_mean_and_sd(q, moments)[1]
    elif found:
        notes += ("Some negative scores are infinite, so there is no threshold from moments.",)
    else:
        raise InputError(
            f"some negative scores of {name!r} are infinite, so they have no moments, and too few "
            f"are finite for an order statistic. It takes at least {needed} independent rows."
        )

    def alarm(method: Method, threshold: float) -> Alarm:
        above = [each[each > threshold] for each in (quiet, loud) if each is not None]
        room = min(float(each.min(initial=np.inf)) - threshold for each in above) / 2
        detection = None if loud is None else len(above[1]) / len(loud)
        return Alarm(method, sign * threshold, min(leeway, room), len(above[0]) / count, detection)

    return Alarms(
        score=Score(name),
        from_scores=True,
        direction=direction or "above",
        rate=rate,
        confidence=confidence,
        negative=Side(negative, count),
        positive=None if loud is None else Side(positive, len(loud)),
        thresholds=tuple(alarm(*each) for each in found.items()),
        effective_rows=size,
        notes=notes,
    )


def _rows_of(table: ArrayTable, labels: tuple[Hashable, ...]) -> Block:
    """The rows of these classes, in the table's order."""
    is_chosen = np.array([label in labels for label in table.labels])
    return table.block.part(np.flatnonzero(is_chosen[table.block.codes]))


def _median(scores: Floats) -> float:
    """A score itself, since two infinite ones have no midpoint."""
    return float(np.quantile(scores, 0.5, method="lower"))


def alarms_from_moments(
    score: Score,
    q: Quadratic,
    classes: dict[Hashable, Moments],
    *,
    rate: float,
    confidence: float,
    direction: Direction | None,
) -> Alarms:
    """``classes`` has the negative class and perhaps, after it, the positive one."""
    spreads = [gaussian_mean_and_sd(q, each) for each in classes.values()]
    if q.A is None and not score.fitted:
        q, classes = as_one_feature(q, classes)
    for each in classes.values():
        each.require_enough_rows()
    quiet, *loud = classes.values()
    if direction is None:
        direction = "below" if spreads[-1][0] < spreads[0][0] else "above"
    sign, q = (-1.0, -q) if direction == "below" else (1.0, q)
    leeway = _LEEWAY * min(sd for _, sd in spreads)

    def figure(region: Region) -> Figure[float]:
        worst = region_bound(region, None).upper
        limit = region_limit(worst, region, None, confidence, fixed_rule=False)
        return Figure(region_probability(region), worst, limit)

    def alarm(method: Method, threshold: float) -> Alarm:
        false_alarms = figure(Region(q.minus(threshold), quiet, strict=True))
        missed = (figure(Region(-q.minus(threshold), each)) for each in loud)
        detection = next((each.complement() for each in missed), None)
        return Alarm(method, sign * threshold, leeway, false_alarms, detection)

    found = _moment_thresholds(q, quiet, rate, confidence)
    sides = [Side((label,), each.count) for label, each in classes.items()]
    return Alarms(
        score=score,
        from_scores=False,
        direction=direction,
        rate=rate,
        confidence=confidence,
        negative=sides[0],
        positive=sides[1] if loud else None,
        thresholds=tuple(alarm(*each) for each in found.items()),
        effective_rows=quiet.count,
    )


def _moment_thresholds(
    q: Quadratic, moments: Moments, rate: float, confidence: float
) -> dict[Method, float]:
    guaranteed = guaranteed_threshold(q, moments, rate)
    limit = np.inf if moments.count is None else guaranteed.limit(confidence)
    found: dict[Method, float] = {"limit": limit} if limit < np.inf else {}
    found["worst_case"] = guaranteed.value
    found["gaussian"] = gaussian_threshold(q, moments, rate)
    return found
