"""The three rules and the Bayes error of a set of moments, as a table and sentences."""

from rich.table import Table

from cantelli.decisions.figures import Figure
from cantelli.decisions.moment_errors import MomentErrors
from cantelli.report import page
from cantelli.report.words import percent, printable


def as_text(errors: MomentErrors) -> str:
    digits = 6 if len(errors.classes) == 2 else 3  # more classes are sampled
    bayes = [page.bayes(errors.bayes, digits=digits)]
    if errors.classes.counts is not None:
        bayes = [f"In sample, t{bayes[0][1:]}"]
    return page.page([_setting(errors), _table(errors), *_findings(errors), *bayes])


def _setting(errors: MomentErrors) -> str:
    classes = errors.classes
    rows = "" if classes.counts is None else f", from {classes.counts.sum()} rows"
    features = f"{classes.dimension} feature{'s' * (classes.dimension != 1)}"
    return f"Moments of {len(classes)} classes and {features}{rows}. {page.priors(errors.setting)}"


def _table(errors: MomentErrors) -> Table:
    titles = ["If\nGaussian", "Worst\ncase"]
    if errors.classes.counts is not None:
        titles = ["In sample:\nif Gaussian", "\nworst case", "Worst-case\nlimit"]
    table, guessing = page.table("\nRule", [], [*titles, ""]), errors.setting.guessing_error

    def add(name: str, error: Figure[float], baseline: float) -> None:
        table.add_row(name, *page.error_cells(error), "uninformative" * (not error.beats(baseline)))

    for rule in errors.rules:
        add(rule.name, rule.total, guessing)
        for label, each in zip(errors.setting.labels, rule.per_class, strict=True):
            add(f"  {printable(label)}", each, 1)
    table.add_row()
    add("Bayes error", errors.bayes, guessing)
    return table


def _findings(errors: MomentErrors) -> list[str]:
    safest = min(errors.rules, key=lambda rule: rule.total.limit or rule.total.worst_case)
    total, informative = safest.total, safest.total.beats(errors.setting.guessing_error)
    if total.limit is None:
        found = "No rule is sure to beat guessing."
        if informative:
            found = (
                f"Whatever their shapes, {safest.name} is guaranteed to be wrong at most "
                f"{percent(total.worst_case, up=True)} of the time."
            )
        return [f"The moments have no counts, so they are taken as exact. {found}"]
    found = "These moments can't show that any rule beats guessing."
    if informative:
        found = f"The safest rule is {safest.name}, at {percent(total.limit, up=True)}."
    return [
        "The rules were fitted to the same rows that judge them, so the in-sample figures lean "
        f"low. Rely on the approximate {page.level(errors.setting.confidence)} upper limits, "
        f"which allow for that. {found} `cantelli audit` on the rows is far tighter where a "
        "class has under 100 rows a feature."
    ]
