"""Thresholds for a false-alarm rate, side by side, with what each detects."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from cantelli.bounds.probability import region_bound
from cantelli.bounds.region import region_limit
from cantelli.decisions.figures import Figure, plain_name
from cantelli.decisions.order_statistic import order_statistic_threshold, rows_needed
from cantelli.decisions.scores import Score
from cantelli.decisions.threshold import guaranteed_threshold
from cantelli.gaussian.probability import region_probability
from cantelli.gaussian.threshold import gaussian_mean_and_sd, gaussian_threshold
from cantelli.limits.binomial import clopper_pearson
from cantelli.model.arrays import Floats, binary_scale
from cantelli.model.errors import InputError
from cantelli.model.moments import Moments
from cantelli.model.published import Published
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region

FORMAT = "cantelli.threshold/1"
# A threshold that moves by this share of a deviation keeps its figures as they are shown.
_LEEWAY = 2e-4

Direction: TypeAlias = Literal["above", "below"]
Method: TypeAlias = Literal["order_statistic", "limit", "worst_case", "gaussian"]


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

    A threshold that needs more rows than there are is left out.
    """

    score: Score
    from_scores: bool
    direction: Direction
    rate: float
    confidence: float
    negative: Side
    positive: Side | None
    thresholds: tuple[Alarm, ...]

    @property
    def rows_needed(self) -> int:
        return rows_needed(self.rate, confidence=self.confidence)

    @property
    def least_rate(self) -> float | None:
        """The lowest rate that the negative rows can vouch for."""
        count = self.negative.rows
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
    name: str,
    scores: Mapping[Hashable, Floats],
    negative: tuple[Hashable, ...],
    positive: tuple[Hashable, ...],
    *,
    rate: float,
    confidence: float,
    direction: Direction | None,
) -> Alarms:
    """``negative`` and ``positive`` list classes of ``scores``. With neither, all are negative."""
    negatives = np.concatenate([scores[label] for label in negative or scores])
    positives = np.concatenate([scores[label] for label in positive]) if positive else None
    needed, count = rows_needed(rate, confidence=confidence), len(negatives)
    if count < 2:
        raise InputError(f"a threshold needs at least 2 negative scores; got {count}.")
    # The order statistic is exact only if its side was not chosen by looking at the scores.
    if direction is None and positives is not None and np.median(positives) < np.median(negatives):
        raise InputError(
            f"the positive class has the lower median of {name!r}. If low scores mean positive, "
            "pass --direction below; otherwise pass --direction above."
        )
    sign = -1.0 if direction == "below" else 1.0
    quiet, loud = sign * negatives, None if positives is None else sign * positives
    unit = binary_scale(float(np.abs(quiet).max()))
    moments = Moments(np.mean(quiet / unit), np.var(quiet / unit, ddof=1), count=count)
    q = Quadratic(None, unit, 0)
    found = _moment_thresholds(q, moments, rate, confidence)
    if count >= needed:
        exact = order_statistic_threshold(quiet, rate, confidence=confidence)
        found = {"order_statistic": exact, **found}
    leeway = _LEEWAY * gaussian_mean_and_sd(q, moments)[1]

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
    )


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
        # Such a score is one feature, which needs fewer rows and has tighter limits.
        means, sds = np.transpose(spreads)[..., None]
        counts = np.array([[each.count] for each in classes.values() if each.count])
        line = Published(tuple(classes), None, means, sds, counts if counts.size else None)
        q, classes = Quadratic(None, line.unit, 0), {each: line.moments(each) for each in classes}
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
