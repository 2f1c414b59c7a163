"""A ranking of features as a table and sentences."""

import itertools

from cantelli.decisions.ranked import Marker, Ranking
from cantelli.report.moment_errors import bayes, priors
from cantelli.report.tables import Part, Row, Table, auc_cells, bases, error_cells, success_cells
from cantelli.report.words import class_name, level, printable, short_number

_CUTOFFS = {
    "minimax": "minimax: it makes the lesser of sensitivity and specificity as high as it can "
    "be, both at worst and if Gaussian",
    "youden": "Youden's: it makes the sum of sensitivity and specificity as high as it can be, "
    "if Gaussian",
}


def parts(ranking: Ranking, top: int) -> list[Part]:
    """Of the best ``top`` features."""
    shown = list(itertools.islice(ranking, top))
    best = bayes(shown[0].bayes) if len(ranking) == 1 else ""
    explained = [best, cutoffs(ranking, shown), assumptions(ranking, shown)]
    return [setting(ranking), marker_table(ranking, shown), *explained]


def one_marker(marker: Marker) -> list[Part]:
    figures = {
        "Sensitivity": success_cells(marker.sensitivity),
        "Specificity": success_cells(marker.specificity),
        "AUC": auc_cells(marker.auc),
        "Error": error_cells(marker.error),
        "Bayes error": error_cells(marker.bayes),
    }
    rows = [Row([name, *cells]) for name, cells in figures.items()]
    title = f"{printable(marker.feature)}: {rule(marker)}"
    return [Table(title, [], bases(marker.counts is not None), rows)]


def rule(marker: Marker) -> str:
    """The cut-off, with enough digits that rounding leaves its figures as they are shown."""
    if marker.direction == "none":
        return "no cut-off"
    classes = zip(marker.means, marker.sds, strict=True)
    leeway = 1e-3 * min(sd or abs(marker.cutoff - mean) for mean, sd in classes)
    sign = ">" if marker.direction == "above" else "<"
    return f"{sign} {short_number(marker.cutoff, leeway, leeway)}"


def setting(ranking: Ranking) -> str:
    labels, size = ranking.setting.labels, len(ranking)
    names = [class_name(label) for label in labels]
    if size == 1:
        (only,) = ranking
        sizes = [f", n {count}" for count in only.counts] if only.counts else ["", ""]
        names = [
            f"{name} (mean {mean:.12g}, SD {sd:g}{count})"
            for name, mean, sd, count in zip(names, only.means, only.sds, sizes, strict=True)
        ]
    place = labels.index(ranking.positive)
    classes = f"The positive class is {names[place]}, against {names[1 - place]}."
    return f"{classes} {priors(ranking.setting)}"


def marker_table(ranking: Ranking, shown: list[Marker]) -> Table:
    named = ranking.features != (0,)
    figures = ["Sens.", "Spec.", "AUC", "Error", "Bayes"]
    table = Table("Feature" if named else None, ["Positive if", ""], figures)
    lines = bases(ranking.counts is not None)
    for marker in shown:
        verdict = [] if marker.error.beats(ranking.setting.guessing_error) else ["uninformative"]
        cells = [
            [rule(marker), *[""] * (len(lines) - 2), *verdict],
            lines,
            success_cells(marker.sensitivity),
            success_cells(marker.specificity),
            auc_cells(marker.auc),
            error_cells(marker.error),
            error_cells(marker.bayes),
        ]
        table.rows.append(Row([*[printable(marker.feature)] * named, *map("\n".join, cells)]))
    return table


def cutoffs(ranking: Ranking, shown: list[Marker]) -> str:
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


def assumptions(ranking: Ranking, shown: list[Marker]) -> str:
    text = '"At worst" covers all shapes with these means and SDs, taken as exact.'
    if not all(marker.error.beats(ranking.setting.guessing_error) for marker in shown):
        text += " An uninformative cut-off may then be no better than guessing."
    if ranking.summary is None:
        return f"{text} If the figures come from samples, give each group's n for limits."
    confidence = level(ranking.setting.confidence)
    text += f" The approximate {confidence} limits also allow for sampling error"
    if len(ranking) == 1:
        text += "."
    elif ranking.simultaneous:
        text += f", and hold for all {len(ranking)} features at once."
    else:
        text += f", but not for picking the best of {len(ranking)} features."
    if ranking.summary.is_rounded:
        text += " They allow for rounding too: 5 stands for 4.5 to 5.5, and 5.0 for 4.95 to 5.05."
    return text + long_tails(ranking, len(shown))


def long_tails(ranking: Ranking, top: int) -> str:
    """Why some of the best ``top`` features have wide limits: a sentence to append, or nothing."""
    if ranking.summary is None or not ranking.summary.long_tailed[ranking.order[:top]].any():
        return ""
    return (
        " Where an SD is 0, or large enough to show skew, the sample may have missed a long "
        "tail, and the limits are much wider."
    )
