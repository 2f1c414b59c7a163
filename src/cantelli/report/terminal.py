"""An audit as a table and sentences, 80 columns wide."""

import io

from rich.console import Console
from rich.table import Table

from cantelli.audits.result import Audit, ClassFigures, RuleFigures, WorstCase
from cantelli.report import words
from cantelli.report.words import percent


def as_text(
    audit: Audit, max_error: float | None = None, rule: str | None = None, *, notes: bool = True
) -> str:
    """The report as plain text, with the drift that ``rule`` can stand within ``max_error``."""
    # Markup and emoji are off, since labels are the user's text.
    page = io.StringIO()
    console = Console(
        file=page, width=80, markup=False, emoji=False, color_system=None, force_jupyter=False
    )
    few = len(audit.classes) <= words.FEW_CLASSES
    parts: list[str | Table] = [words.setting(audit), _table(audit, with_classes=few)]
    if not few:
        parts += [words.CLASS_TABLE, _class_table(audit)]
    parts += words.findings(audit, max_error, rule or audit.gated)
    if notes:
        parts += [f"Note: {note}" for note in audit.notes]
    for part in parts:
        console.print(part, highlight=False)
        console.print()
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines()).rstrip()


def _table(audit: Audit, *, with_classes: bool) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("\nRule", overflow="fold")
    for title in ("Held-out\nerror", "\nlimit", "If\nGaussian", "Worst\ncase", "\nlimit"):
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column(no_wrap=True)

    for rule in audit.rules:
        table.add_row(rule.name, *_cells(rule))
        for each in rule.per_class if with_classes else ():
            table.add_row(f"  {words.printable(each.label)}", *_cells(each))
    bayes = audit.bayes
    table.add_row()
    table.add_row("Bayes error", "", "", percent(bayes.gaussian), *_worst(bayes.worst_case))
    return table


def _class_table(audit: Audit) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("\nClass", overflow="fold")
    # A fourth rule needs the room of the priors.
    titles = ["\nRows", "\nPrior"][: 5 - len(audit.rules)]
    for rule in audit.rules:
        titles += [f"{rule.name}\nerror", "worst\nlimit"]
    for title in titles:
        table.add_column(title, justify="right", no_wrap=True)

    for index, each in enumerate(audit.classes):
        cells = [words.printable(each.label), str(each.count), percent(each.prior)]
        del cells[6 - len(audit.rules) :]
        for figures in (rule.per_class[index] for rule in audit.rules):
            cells += [
                percent(figures.held_out.estimate),
                percent(figures.worst_case.limit, up=True),
            ]
        table.add_row(*cells)
    return table


def _cells(figures: RuleFigures | ClassFigures) -> list[str]:
    held_out = [percent(figures.held_out.estimate), percent(figures.held_out.limit, up=True)]
    return [*held_out, percent(figures.gaussian), *_worst(figures.worst_case)]


def _worst(worst: WorstCase) -> list[str]:
    verdict = "" if worst.informative else "uninformative"
    return [percent(worst.estimate), percent(worst.limit, up=True), verdict]
