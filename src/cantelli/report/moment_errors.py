"""The three rules and the Bayes error of a set of moments, as a table and sentences."""

from collections.abc import Sequence

from cantelli.decisions.figures import Figure, RuleErrors, Setting
from cantelli.decisions.moment_errors import MomentErrors
from cantelli.model.errors import counted
from cantelli.report.tables import Part, Row, Table, error_cells
from cantelli.report.words import class_name, level, percent, printable


def parts(errors: MomentErrors) -> list[Part]:
    table = rule_table(errors.setting, errors.rules, errors.bayes)
    return [setting(errors), table, finding(errors), _best_rule(errors)]


def _best_rule(errors: MomentErrors) -> str:
    text = bayes(errors.bayes, digits=6 if len(errors.classes) == 2 else 3)  # more are sampled
    return text if errors.classes.counts is None else f"In sample, t{text[1:]}"


def setting(errors: MomentErrors) -> str:
    classes = errors.classes
    rows = "" if classes.counts is None else f", from {classes.counts.sum()} rows"
    if classes.effective_counts is not None and (classes.effective_counts != classes.counts).any():
        rows += f", which are worth {classes.effective_counts.sum()} independent ones"
    features = counted(classes.dimension, "feature")
    return f"Moments of {len(classes)} classes and {features}{rows}. {priors(errors.setting)}"


def rule_table(setting: Setting, rules: Sequence[RuleErrors[float]], best: Figure[float]) -> Table:
    titles = ["If\nGaussian", "Worst\ncase"]
    if best.limit is not None:
        titles = ["In sample:\nif Gaussian", "\nworst case", "Worst-case\nlimit"]

    def row(name: str, error: Figure[float], baseline: float = setting.guessing_error) -> Row:
        return Row([name, *error_cells(error)], not error.beats(baseline))

    rows = []
    for rule in rules:
        rows.append(row(rule.name, rule.total))
        for label, each in zip(setting.labels, rule.per_class, strict=True):
            rows.append(row(printable(label), each, 1)._replace(minor=True))
    return Table("\nRule", [], titles, [*rows, row("Bayes error", best)._replace(apart=True)])


def finding(errors: MomentErrors) -> str:
    safest = errors.safest
    total, informative = safest.total, safest.total.beats(errors.setting.guessing_error)
    if total.limit is None:
        found = "None of these rules is sure to beat guessing."
        if informative:
            found = (
                f"Whatever their shapes, {safest.name} is guaranteed to be wrong at most "
                f"{percent(total.worst_case, up=True)} of the time."
            )
        return f"The moments have no counts, so they are taken as exact. {found}"
    found = "These moments can't show that any of these rules beats guessing."
    if informative:
        found = f"The safest of them is {safest.name}, at {percent(total.limit, up=True)}."
    return (
        "The rules were fitted to the same rows that judge them, so the in-sample figures lean "
        f"low. Rely on the approximate {level(errors.setting.confidence)} upper limits, "
        f"which allow for that. {found} `cantelli audit` on the rows is far tighter where a "
        "class has under 100 rows a feature."
    )


def priors(setting: Setting) -> str:
    shares = ", ".join(
        f"{class_name(label)} {level(float(f'{prior:.3g}'))}"
        for label, prior in zip(setting.labels, setting.priors, strict=True)
    )
    source = f"were given: {shares}"
    if setting.priors_from_counts:
        source = f"are the class shares: {shares}"
    elif setting.priors.min() == setting.priors.max():
        source = "are equal"
    return (
        f"The priors {source}, so always guessing is wrong "
        f"{percent(setting.guessing_error)} of the time."
    )


def bayes(error: Figure[float], *, digits: int = 6) -> str:
    return (
        "The Bayes error describes these moments alone: the best rule has an error of "
        f"{error.gaussian:.{digits}g} on Gaussian classes, and {error.worst_case:.{digits}g} on "
        "the worst shapes. On the real classes a rule may do better."
    )
