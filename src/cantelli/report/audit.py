"""An audit as tables and sentences."""

from cantelli.audits.result import Audit, ClassFigures, Estimate, RuleFigures
from cantelli.report import findings
from cantelli.report.tables import Part, Row, Table
from cantelli.report.words import FEW_CLASSES, percent, printable

_TITLES = ["Held-out\nerror", "\nlimit", "If\nGaussian", "Worst\ncase", "\nlimit"]


def parts(
    audit: Audit, max_error: float | None = None, rule: str | None = None, *, notes: bool = True
) -> list[Part]:
    """With the drift that ``rule`` can stand within ``max_error``."""
    return [
        findings.setting(audit),
        rule_table(audit),
        *class_parts(audit),
        findings.on_like_data(audit),
        findings.at_worst(audit),
        findings.model_basis(audit),
        findings.drift(audit, max_error, rule or audit.gated),
        findings.bayes(audit),
        findings.verdict(audit),
        f"{findings.fitting(audit)} {findings.assumptions(audit)}",
        *(f"Note: {printable(note)}" for note in audit.notes if notes),
    ]


def rule_table(audit: Audit) -> Table:
    rows, bayes = [], audit.bayes
    for rule in audit.rules:
        rows.append(_row(rule.name, rule))
        if len(audit.classes) <= FEW_CLASSES:
            rows += [_row(printable(each.label), each) for each in rule.per_class]
    cells = ["Bayes error", "", "", percent(bayes.gaussian), *_cells(bayes.worst_case)]
    rows.append(Row(cells, not bayes.worst_case.informative, apart=True))
    return Table("\nRule", [], _TITLES, rows)


def one_rule(rule: RuleFigures) -> list[Part]:
    rows = [_row(rule.name, rule), *(_row(printable(each.label), each) for each in rule.per_class)]
    return [
        Table("\nRule", [], _TITLES, rows),
        f"The worst case assumes {rule.worst_case.assumes}.",
    ]


def class_parts(audit: Audit) -> list[Part]:
    """The classes, if they are too many for the table of rules."""
    if len(audit.classes) <= FEW_CLASSES:
        return []
    kept = 5 - len(audit.rules)  # a fourth rule needs the room of the priors
    titles = ["\nRows", "\nPrior"][:kept]
    for rule in audit.rules:
        titles += [f"{rule.name}\nerror", "worst\nlimit"]
    table = Table("\nClass", [], titles)
    for index, each in enumerate(audit.classes):
        cells = [printable(each.label), *[str(each.count), percent(each.prior)][:kept]]
        for own in (rule.per_class[index] for rule in audit.rules):
            cells += [percent(own.held_out.estimate), percent(own.worst_case.limit, up=True)]
        table.rows.append(Row(cells))
    return [
        "For each class and rule: the held-out error, and the limit of the worst case, which is "
        "uninformative at 100%. The JSON has every figure for each class.",
        table,
    ]


def _row(name: str, figures: RuleFigures | ClassFigures) -> Row:
    worst = figures.worst_case
    cells = [name, *_cells(figures.held_out), percent(figures.gaussian), *_cells(worst)]
    return Row(cells, not worst.informative, minor=isinstance(figures, ClassFigures))


def _cells(error: Estimate) -> list[str]:
    return [percent(error.estimate), percent(error.limit, up=True)]
