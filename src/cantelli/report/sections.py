"""The sections that the pages of `audit` and `bound` share."""

from collections.abc import Collection, Hashable, Sequence
from functools import partial

import numpy as np

from cantelli.decisions.blurred import FEWEST_ROWS, RUN
from cantelli.decisions.drifting import DriftCurves
from cantelli.decisions.separation import Separation
from cantelli.model.arrays import Floats
from cantelli.report import plots
from cantelli.report.canvas import as_svg
from cantelli.report.html import Heat, Picture, Section, Terms, Tile
from cantelli.report.tables import Part, Row, Table
from cantelli.report.words import (
    FEW_CLASSES,
    called,
    class_name,
    clipped,
    level,
    percent,
    printable,
    steps_up,
)

# More would not fit a page.
_MOST_CLASSES, _PAIRS = 26, 8

FEATURE_MEANS = "mean (by a Mahalanobis distance)"

_RULES = {
    "lda": "Linear discriminant analysis: straight boundaries, as if the classes had one spread.",
    "qda": "Quadratic discriminant analysis: curved boundaries, from each class's own spread.",
    "minimax": "Straight boundaries, placed to protect the class that fares worst.",
}


def guessing_tile(error: float) -> Tile:
    return Tile("guessing", "Guessing", percent(error), "always picking the commonest class")


def gaussian_tile(error: float, subject: str = "class") -> Tile:
    return Tile("gaussian", "If Gaussian", percent(error), f"were each {subject} a bell curve")


def worst_tile(
    estimate: float, limit: float | None, confidence: float, *, informative: bool
) -> Tile:
    """Its large number is on the safe side."""
    verdict = "; uninformative" * (not informative)
    if limit is None:
        return Tile("worst", "At worst", percent(estimate, up=True), f"over all shapes{verdict}")
    remark = f"approximate {level(confidence)} limit; the estimate is {percent(estimate)}{verdict}"
    return Tile("worst", "At worst", percent(limit, up=True), remark)


def errors(bars: plots.ErrorBars, guessing: float, assumes: str) -> Picture:
    caption = [
        "Shorter is better. A worst case that reaches the dashed line is no better than guessing. "
        "The rule may still be good: it is these moments that can't show it."
    ]
    svg = as_svg(partial(plots.errors, bars, guessing), left=0.17)
    return Picture(svg, "Bars of each rule's errors, as in the table below.", caption, assumes)


def bad_case(separation: Separation, score: str, assumes: str, *, from_rows: bool) -> Section:
    """``score`` says what is on the axis."""
    negative, positive = map(class_name, separation.labels)
    caption = [
        f"{score} Above the axis is {positive}, and below it {negative}.",
        "Orange is the worst case: a class whose score has the same moments, and that puts as "
        "much as it can on the cut-off or past it. The figures are shares of the class."
        + " A box is spread evenly over its width."
        * ("unimodal" in (separation.shape or "")),
    ]
    if separation.has_rows:
        caption.append(f"The bars are blurred over {RUN} rows or more, so that no row shows.")
    elif from_rows:
        caption.append(
            f"A class has under {FEWEST_ROWS} rows or groups of rows. They would show in a "
            "histogram, an empirical curve or higher moments, so these are left out."
        )
    reading = [
        f"Moving the cut-off trades false alarms for detections of {positive}, the positive class. "
        "The nearer a curve is to the top left, the better; a dot marks the cut-off in use.",
        "The AUC is the chance that the score puts two rows of different classes in the right "
        "order. A coin gets 0.5, and the diagonal.",
    ]
    each_point = (
        "The curves make no allowance for sampling error. Each point of the worst one has its own "
        "worst shapes, and its AUC rests on the score's means and variances alone."
    )
    scores, roc = (
        as_svg(partial(plot, separation, spell=clipped), left=left)
        for plot, left in ((plots.scores, 0.04), (plots.roc, 0.16))
    )
    return Section(
        "What the bad case looks like",
        [
            Picture(scores, "Each class's scores, Gaussian fit and worst case.", caption, assumes),
            Picture(roc, "ROC curves: detections against false alarms.", reading, each_point),
        ],
    )


def confusion(table: Floats, labels: Sequence[Hashable], rule: str, assumes: str) -> Section:
    names = list(map(printable, labels))
    text = (
        f"Each row is a true class. A cell is the most often, in percent, that {called(rule)} can "
        "prefer the column's class to it. Each cell has its own worst shape, so a row need not "
        f"add up. {assumes}"
    )
    kept = np.sort(np.argsort(-(table + table.T).max(axis=1), kind="stable")[:_MOST_CLASSES])
    if len(kept) < len(names):
        text += f" These are the {len(kept)} most confused classes of {len(names)}."
    percentages = [[steps_up(table[row, column], 0.01) for column in kept] for row in kept]
    parts: list[Part | Heat] = [text, Heat([names[index] for index in kept], percentages)]
    if len(names) > FEW_CLASSES:
        pairs = Table("The worst pairs", [], ["At worst"])
        for index in np.argsort(-table, axis=None, kind="stable")[:_PAIRS].tolist():
            true, rival = (class_name(labels[each]) for each in divmod(index, len(names)))
            pairs.rows.append(
                Row([f"{true} taken for {rival}", percent(table.flat[index], up=True)])
            )
        parts.append(pairs)
    return Section("Which classes can be confused", parts)


def drift(
    curves: DriftCurves,
    moving: str = FEATURE_MEANS,
    finding: str = "",
    max_error: float | None = None,
) -> Section:
    caption = [
        "New data are seldom quite like the old. Each line bounds a rule's error if the classes "
        f"also move, in the most harmful direction. What moves is each class's {moving}.",
        finding,
    ]
    assumes = "Assumes that all else stays as the worst case takes it, such as the spreads."
    svg = as_svg(partial(plots.drift, curves, max_error=max_error), left=0.16)
    alt = "Each rule's worst-case error, which rises with the shift."
    return Section("If the data drift", [Picture(svg, alt, caption, assumes)])


def preparation(notes: Sequence[str], *usual: str) -> Section:
    return Section("What was done to the data", [*usual, *map(printable, notes)])


def assumptions(rules: Collection[str], own: dict[str, str], *closing: str) -> Section:
    """``own`` has the terms whose meaning depends on the page."""
    terms = {
        "Moments": "Summaries of a class: its averages (means), its spreads, and how its features "
        "vary together (covariances). Many shapes share the same moments.",
        "If Gaussian": "Assumes that each class is a bell curve with these moments. Real classes "
        "seldom are.",
        **own,
        "Uninformative": "The worst case, or its limit, is no better than always guessing the "
        "commonest class. For one class, it is 100%.",
        "Bayes error": "The error of the best rule for classes that have these moments, and are "
        "Gaussian or of the worst shapes. On the real classes a rule may do better.",
        "Prior": "How common a class is taken to be. The total error weighs the classes by it.",
        **{name: meaning for name, meaning in _RULES.items() if name in rules},
    }
    return Section("What each figure assumes", [Terms(terms), *closing])
