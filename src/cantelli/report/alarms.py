"""Thresholds for a false-alarm rate, as a table and sentences."""

import math

from cantelli.decisions.alarms import Alarm, Alarms, Side
from cantelli.decisions.figures import Figure
from cantelli.report import terminal
from cantelli.report.tables import Row, Table, bases, success_cells
from cantelli.report.words import FEW_CLASSES, class_name, level, printable, short_number, success

_METHODS = {
    "order_statistic": "order statistic",
    "limit": "moments, limit",
    "worst_case": "moments",
    "gaussian": "Gaussian fit",
}
_SCORES = {
    "lda": "the log likelihood ratio of LDA",
    "qda": "the log likelihood ratio of QDA",
    "mahalanobis": "the squared Mahalanobis distance from the negative class",
    "given": "the one that was given",
}


def as_text(alarms: Alarms) -> str:
    return terminal.as_text([_lead(alarms), _setting(alarms), _table(alarms), _methods(alarms)])


def rule(alarms: Alarms, alarm: Alarm) -> str:
    """The threshold, rounded only to the side of fewer alarms."""
    if alarms.direction == "above":
        return f"> {short_number(alarm.threshold, 0, alarm.leeway)}"
    return f"< {short_number(alarm.threshold, alarm.leeway, 0)}"


def _lead(alarms: Alarms) -> str:
    best, rate, sure = alarms.thresholds[0], level(alarms.rate), level(alarms.confidence)
    advice = f"Raise an alarm if the score is {rule(alarms, best)}."
    count, least = alarms.negative.rows, alarms.least_rate
    size = alarms.effective_rows or 0
    worth = f", worth {int(size)} independent ones" if size < (count or 0) else ""
    if best.method == "order_statistic" and worth:
        return (
            f"{advice} With approximately {sure} confidence, false alarms are then at most {rate}, "
            f"if the score was not fitted to these rows. There are {count} negative ones{worth}."
        )
    if best.method == "order_statistic":
        return (
            f"{advice} With {sure} confidence, false alarms are then at most {rate}, whatever "
            "the distribution. This is exact if the rows are independent, and the score was not "
            "fitted to them."
        )
    if count is None or least is None:
        return (
            f"{advice} False alarms are then guaranteed to be at most {rate}, for any "
            "distribution with these moments, taken as exact."
        )
    if best.method == "limit":
        return (
            f"{advice} With approximately {sure} confidence, false alarms are then at most "
            f"{rate}, for any distribution with the population's moments."
        )
    caveat = "Those below take the sample's moments as exact, and may give more false alarms."
    if size >= alarms.rows_needed:
        return (
            f"The moments of {count} negative rows are too uncertain for a threshold with {sure} "
            f"confidence. The scores themselves would give an exact one. {caveat}"
        )
    return (
        f"An exact threshold for {rate} false alarms, with {sure} confidence, needs "
        f"{alarms.rows_needed} negative rows. There are {count}{worth}, which can vouch for "
        f"{_share(least, up=True)} at best. {caveat}"
    )


def _setting(alarms: Alarms) -> str:
    score, text = alarms.score, ""
    if score.q is not None:
        text = f"The score is {_SCORES[score.name]}; the JSON has its coefficients. "
    elif score.name:
        text = f"The score is {printable(score.name)}. "
    text += f"Negative: {_side(alarms.negative)}."
    return text if alarms.positive is None else f"{text} Positive: {_side(alarms.positive)}."


def _side(side: Side) -> str:
    names = ", ".join(map(class_name, side.labels[:FEW_CLASSES])) or "all"
    names += f" and {len(side.labels) - FEW_CLASSES} more" * (len(side.labels) > FEW_CLASSES)
    return names if side.rows is None else f"{names} ({side.rows} rows)"


def _table(alarms: Alarms) -> Table:
    lines = ["seen"] if alarms.from_scores else bases(alarms.negative.rows is not None)
    titles = ["False alarms"] + ["Detected"] * (alarms.positive is not None)
    table = Table("Method", ["Alarm if", ""], titles)
    for each in alarms.thresholds:
        cells = [lines, _false_alarms(each.false_alarms, alarms.rate)]
        cells += [] if each.detection is None else [_detection(each.detection)]
        table.rows.append(Row([_METHODS[each.method], rule(alarms, each), *map("\n".join, cells)]))
    return table


def _false_alarms(rates: float | Figure[float], budget: float) -> list[str]:
    if not isinstance(rates, Figure):
        return [_share(rates)]
    least = budget / 100
    shown = ((rates.gaussian, False), (rates.worst_case, rates.limit is None))
    cells = [f"<{_share(least)}" if 0 < rate < least else _share(rate, up=up) for rate, up in shown]
    return cells if rates.limit is None else [*cells, _share(rates.limit, up=True)]


def _detection(rates: float | Figure[float]) -> list[str]:
    return success_cells(rates) if isinstance(rates, Figure) else [success(rates)]


def _share(fraction: float, *, up: bool = False) -> str:
    """Three digits, as a budget may be far below 0.1%. Limits round ``up``."""
    if not fraction:
        return "0%"
    step = 10.0 ** (math.floor(math.log10(fraction)) - 2)
    return level((math.ceil(round(fraction / step, 4)) if up else round(fraction / step)) * step)


def _methods(alarms: Alarms) -> str:
    if all(each.method == "order_statistic" for each in alarms.thresholds):
        return ""
    spread = "variance" if alarms.score.q is None else "covariance"
    text = f'"moments" holds for every shape with the negative class\'s mean and {spread}.'
    if any(each.method == "limit" for each in alarms.thresholds):
        text += ' "moments, limit" also allows for their sampling error'
        text += "." if alarms.from_scores else ", and for the rounding of any typed digits."
    text += ' "Gaussian fit" holds for that one shape, and real tails often overshoot it.'
    if alarms.score.fitted and alarms.negative.rows is not None:
        text += " The score was fitted to these same rows, which only the limits allow for."
    return f"{text} Thresholds are rounded to the side of fewer alarms."
