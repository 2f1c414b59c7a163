"""``cantelli bound``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import cantelli as ct
from cantelli.cli.options import (
    Decimal,
    Json,
    Numbers,
    Several,
    parse_label,
    parse_priors,
    refuse_unused,
)
from cantelli.cli.output import check_output, command_line, show, write_page
from cantelli.cli.sides import two_classes
from cantelli.cli.typed import Printed, typed_table
from cantelli.decisions.figures import Setting
from cantelli.decisions.moment_errors import moment_errors
from cantelli.decisions.ranked import CutoffName, checked_top
from cantelli.decisions.ranking import rank_table
from cantelli.io.moments_file import is_moments_file
from cantelli.model.labels import as_priors
from cantelli.model.published import Published

if TYPE_CHECKING:
    from cantelli.io.published import PublishedRows


def bound(
    file: Path | None = None,
    /,
    *,
    mean: Printed = None,
    sd: Printed = None,
    se: Printed = None,
    n: Numbers = None,
    labels: Several = None,
    positive: str | None = None,
    negative: str | None = None,
    cutoff: CutoffName | None = None,
    priors: Several = None,
    confidence: float = 0.95,
    per_feature: Annotated[bool, Parameter(show_default=False)] = False,
    top: int | None = None,
    time_limit: float | None = None,
    decimal: Decimal = None,
    sheet: str | None = None,
    html: Path | None = None,
    as_json: Json = False,
) -> None:
    """Cut-offs and errors from means and SDs, or from a moments file.

    Examples:

    - `cantelli bound --mean 70 65 --sd 4 3.5 --n 120 80`
    - `cantelli bound markers.csv --positive disease --html markers.html`
    - `cantelli bound moments.json`

    Parameters
    ----------
    file
        A table with columns feature, class, n, mean, and sd or se; or a moments file.
        "-" is standard input.
    mean
        The mean of each class, in place of a file. Type every digit that is known, here and in
        the spreads: limits take 5 for anything from 4.5 to 5.5.
    sd
        The standard deviation of each class.
    se
        The standard error of each mean, in place of --sd. Needs --n.
    n
        The size of each group, which gives the figures limits.
    labels
        A name for each mean. The default is 0, 1 and so on.
    positive
        The class whose detection is the sensitivity. The default is the second.
    negative
        The class to compare it with, where there are more than two.
    cutoff
        minimax, the default, balances sensitivity and specificity. youden gives them the
        highest sum if the classes are Gaussian.
    priors
        "equal", a number for each class in label order, or LABEL=NUMBER for each. The default
        is equal, whatever the group sizes; a moments file has its own.
    confidence
        The confidence of every limit.
    per_feature
        Tighter limits, which hold for a feature chosen beforehand but not for the best of many.
    top
        How many features to print; 50 by default. The JSON has all.
    time_limit
        Seconds for each worst case of three or more classes; 10 by default. Stopping early can
        only raise it.
    decimal
        The decimal mark, "." or ",", where a table leaves it in doubt.
    sheet
        The sheet of a workbook.
    html
        Also write the report to this file, as one page that can be handed on.
    as_json
        Print JSON instead of the report.
    """
    command = command_line(bound, locals())
    check_output(html, "--html", file)
    source = _source(file, mean, sd, se, n, labels, decimal, sheet)
    chosen = {"positive": positive, "negative": negative, "cutoff": cutoff}
    if isinstance(source, Published) and len(source.labels) > 2 and not any(chosen.values()):
        source = source.class_moments()
    if isinstance(source, ct.ClassMoments):
        if html is not None and len(source) == 2:  # the page's ROC has a positive class
            del chosen["positive"]
        reason = "with moments whose rules use all features and classes"
        refuse_unused(reason, **chosen, top=top, per_feature=per_feature or None)
        detected = parse_label(positive, source.labels, "--positive")
        if priors:
            source = source.with_priors(parse_priors(priors, source.labels))
        seconds = 10 if time_limit is None else time_limit
        errors = moment_errors(source, confidence=confidence, time_limit=seconds)
        if html is not None:
            from cantelli.report.bound_page import moments_page  # matplotlib is slow to load

            write_page(moments_page(errors, detected, command), html)
        show(errors.to_dict, errors.__repr__, [], as_json=as_json)
        return

    refuse_unused("for single features, which take no time", time_limit=time_limit)
    shown = checked_top(50 if top is None else top)
    pair = two_classes(source.labels, negative, positive)
    table = source.select([label for label in source.labels if label in pair])
    weights = as_priors(parse_priors(priors, table.labels), table.labels)
    ranking = rank_table(
        table,
        Setting(table.labels, weights, False, confidence),
        positive=pair[1],
        cutoff=cutoff or "minimax",
        simultaneous=not per_feature,
    )
    notes = [] if isinstance(source, Published) else [*source.notes]
    if table.kind == "se":
        notes.append("Each SD is the standard error times the square root of n.")
    if file is not None and positive is None and negative is None:
        notes.append(f"{pair[1]!r} is taken as the positive class. --positive changes that.")
    if html is not None:
        from cantelli.report.bound_page import ranking_page

        write_page(ranking_page(ranking, shown, notes, command), html)
    show(ranking.to_dict, lambda: ranking.to_text(top=shown), notes, as_json=as_json)


def _source(
    file: Path | None,
    mean: list[str] | None,
    sd: list[str] | None,
    se: list[str] | None,
    n: list[float] | None,
    labels: list[str] | None,
    decimal: Decimal,
    sheet: str | None,
) -> Published | PublishedRows | ct.ClassMoments:
    if file is None:
        refuse_unused("without a table", decimal=decimal, sheet=sheet)
        return typed_table(mean, sd, se, n, labels)
    refuse_unused("with a FILE", mean=mean, sd=sd, se=se, n=n, labels=labels)
    if is_moments_file(file):
        refuse_unused("with a moments file", decimal=decimal, sheet=sheet)
        return ct.read_moments(file)
    from cantelli.io.published import PublishedRows  # pandas is slow to load

    return PublishedRows(file, decimal=decimal, sheet=sheet)
