"""A ranking of features as a table and sentences."""

import itertools
import math

from rich.table import Table

from cantelli.decisions.figures import Figure
from cantelli.decisions.ranked import Marker, Ranking
from cantelli.report import page
from cantelli.report.words import printable

_CUTOFFS = {
    "minimax": "minimax: it makes the lesser of sensitivity and specificity as high as it can "
    "be, both at worst and if Gaussian",
    "youden": "Youden's: it makes the sum of sensitivity and specificity as high as it can be, "
    "if Gaussian",
}


def as_text(ranking: Ranking, top: int) -> str:
    """The best ``top`` features, as plain text."""
    shown = list(itertools.islice(ranking, top))
    parts: list[str | Table] = [_setting(ranking), _table(ranking, shown)]
    if len(ranking) == 1:
        parts.append(page.bayes(shown[0].bayes))
    return page.page([*parts, _cutoffs(ranking, shown), _assumptions(ranking, shown)])


def rule(marker: Marker) -> str:
    """The cut-off, with enough digits that rounding leaves its figures as they are shown."""
    if marker.direction == "none":
        return "no cut-off"
    classes = zip(marker.means, marker.sds, strict=True)
    leeway = 1e-3 * min(sd or abs(marker.cutoff - mean) for mean, sd in classes)
    sign = ">" if marker.direction == "above" else "<"
    return f"{sign} {page.short_number(marker.cutoff, leeway, leeway)}"


def _setting(ranking: Ranking) -> str:
    labels, size = ranking.setting.labels, len(ranking)
    names = [page.class_name(label) for label in labels]
    if size == 1:
        (only,) = ranking
        sizes = [f", n {count}" for count in only.counts] if only.counts else ["", ""]
        names = [
            f"{name} (mean {mean:.12g}, SD {sd:g}{count})"
            for name, mean, sd, count in zip(names, only.means, only.sds, sizes, strict=True)
        ]
    place = labels.index(ranking.positive)
    classes = f"The positive class is {names[place]}, against {names[1 - place]}."
    return f"{classes} {page.priors(ranking.setting)}"


def _table(ranking: Ranking, shown: list[Marker]) -> Table:
    named = ranking.features != (0,)
    figures = ["Sens.", "Spec.", "AUC", "Error", "Bayes"]
    table = page.table("Feature" if named else None, ["Positive if", ""], figures)
    bases = page.bases(ranking.counts is not None)
    for marker in shown:
        verdict = [] if marker.error.beats(ranking.setting.guessing_error) else ["uninformative"]
        cells = [
            [rule(marker), *[""] * (len(bases) - 2), *verdict],
            bases,
            page.success_cells(marker.sensitivity),
            page.success_cells(marker.specificity),
            _auc_cells(marker.auc),
            page.error_cells(marker.error),
            page.error_cells(marker.bayes),
        ]
        table.add_row(*[printable(marker.feature)] * named, *map("\n".join, cells))
    return table


def _auc_cells(auc: Figure[float]) -> list[str]:
    values = [auc.gaussian, auc.worst_case]
    values += [] if auc.limit is None else [math.floor(auc.limit * 1000) / 1000]
    return [">0.999" if 0.999 < value < 1 else f"{value:.3f}" for value in values]


def _cutoffs(ranking: Ranking, shown: list[Marker]) -> str:
    text = (
        f"Sensitivity, specificity and error belong to the cut-off, which is "
        f"{_CUTOFFS[ranking.cutoff_name]}."
    )
    if any(marker.direction == "none" for marker in shown):
        text += " Equal means have none, and get the figures of always guessing."
    if len(ranking) == 1:
        return text
    some = f"These are the best {len(shown)} of {len(ranking)}. " * (len(shown) < len(ranking))
    return (
        f"{some}Each feature is judged alone, as the table can't say how they combine. They are "
        f"in order of worst-case Bayes error, which is that of the best rule of any shape. {text}"
    )


def _assumptions(ranking: Ranking, shown: list[Marker]) -> str:
    text = '"At worst" covers all shapes with these means and SDs, taken as exact.'
    if not all(marker.error.beats(ranking.setting.guessing_error) for marker in shown):
        text += " An uninformative cut-off may then be no better than guessing."
    if ranking.counts is None:
        return f"{text} If the figures come from samples, give each group's n for limits."
    text += (
        f" The approximate {page.level(ranking.setting.confidence)} limits also allow for "
        "sampling error short of very heavy tails"
    )
    if len(ranking) == 1:
        return f"{text}."
    if ranking.simultaneous:
        return f"{text}, and hold for all {len(ranking)} features at once."
    return f"{text}, but not for picking the best of {len(ranking)} features."
