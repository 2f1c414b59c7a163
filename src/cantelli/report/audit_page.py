"""The page of an audit."""

from collections.abc import Hashable

from cantelli.audits.result import Audit, RuleFigures
from cantelli.report import features, findings, plots, sections
from cantelli.report.audit import class_parts, rule_table
from cantelli.report.html import Page, Section, Tile
from cantelli.report.words import called, level, percent, printable

_PAIRWISE = "These are estimates without limits, from the mean and variance of the score's lead."
_FROM_FEATURES = "For a linear rule, those follow from the features' means and covariances."
_NOT_FROM_FEATURES = (
    "For a quadratic rule, those do not follow from the features' means and covariances, so this "
    "is a different assumption from that of the table of errors."
)


def page(
    audit: Audit,
    rule: str | None = None,
    positive: Hashable | None = None,
    max_error: float | None = None,
    command: str | None = None,
) -> Page:
    shown = audit[rule or audit.featured]
    name, worst = shown.name, shown.worst_case
    gate = "" if max_error is None else findings.gate(audit, name, max_error)
    rows = "held-out rows" if audit.priors_from_counts else "held-out rows, weighted by the priors"
    seen = f"of {rows}, with a limit of {percent(shown.held_out.limit, up=True)}"
    ranked = [] if audit.cut else features.parts(audit.rank_features())
    tolerance = findings.drift(audit, max_error, name)
    tolerance = tolerance or f"The worst case of {called(name)} is uninformative before any drift."
    return Page(
        kind="Cantelli audit",
        headline=findings.headline(audit, shown),
        introduction=_introduction(audit),
        tiles=[
            Tile("seen", "Seen", percent(shown.held_out.estimate), seen),
            sections.gaussian_tile(shown.gaussian),
            sections.worst_tile(
                worst.estimate, worst.limit, audit.confidence, informative=worst.informative
            ),
            sections.guessing_tile(audit.guessing_error),
        ],
        findings=[
            gate,
            findings.at_worst(audit),
            findings.on_like_data(audit),
            findings.on_model(audit),
        ],
        sections=[
            _errors(audit),
            _closer_look(audit, shown, positive),
            sections.drift(audit.drift_curves(), tolerance, max_error),
            Section("Each class", class_parts(audit)),
            Section("The features, ranked", ranked),
            sections.preparation(audit.notes, findings.setting(audit), _folds(audit)),
            _assumptions(audit),
        ],
        origin={"Seed": str(audit.seed), "Command": printable(command or "Audit.to_html()")},
    )


def _introduction(audit: Audit) -> str:
    subject = "A model" if audit.cut else "Three standard rules (lda, qda and minimax)"
    if audit.verdict and not audit.cut:
        subject = "A model and three standard rules"
    return (
        f"{subject} sorted {audit.rows} rows into {len(audit.classes)} classes. Counting mistakes "
        "shows what happened on these rows. The worst case shows what could happen on other data "
        f"whose {'scores ' if audit.cut else 'classes '}have the same averages and spreads."
    )


def _errors(audit: Audit) -> Section:
    by_basis: dict[str, list[str]] = {}
    for rule in audit.rules:
        by_basis.setdefault(rule.worst_case.assumes, []).append(called(rule.name))
    bases = [f"{basis} ({', '.join(names)})" for basis, names in by_basis.items()]
    assumes = f"The worst cases assume that these stay: {'; '.join(bases)}."
    picture = sections.errors(plots.audit_bars(audit), audit.guessing_error, assumes)
    return Section(
        "How often each rule is wrong",
        [picture, rule_table(audit), findings.bayes(audit)],
    )


def _closer_look(audit: Audit, rule: RuleFigures, positive: Hashable | None) -> Section:
    basis = _basis(rule)
    if rule.leads.rows < audit.rows:
        basis += f" This rests on {rule.leads.rows} of the rows, taken at even steps."
    if len(audit.classes) > 2 and positive is None:
        labels = [each.label for each in audit.classes]
        return sections.confusion(rule.confusion, labels, rule.name, f"{_PAIRWISE} {basis}")
    separation = audit.separation(rule.name, positive=positive)
    kept = "mean and variance" if separation.order == 2 else f"first {separation.order} moments"
    shape = f", and stays {separation.shape}" if separation.shape else ""
    assumes = f"Assumes that each class's score keeps its {kept}{shape}. {basis}"
    score = f"Each row gets a score from {called(rule.name)}, and is sorted by a cut-off."
    return sections.bad_case(separation, score, assumes, from_rows=True)


def _basis(rule: RuleFigures) -> str:
    """How the moments of a rule's score, on which its pictures rest, relate to the table's."""
    if rule.worst_case.assumes != "feature moments":
        return ""
    if rule.name == "model":
        return f"{_FROM_FEATURES} {_NOT_FROM_FEATURES}"
    return _NOT_FROM_FEATURES if rule.name == "qda" else _FROM_FEATURES


def _folds(audit: Audit) -> str:
    if audit.cut:
        return "The scores were taken as they are, and nothing was fitted."
    return (
        "The rows were dealt into five folds. Each fold was judged by rules fitted on the other "
        "four, so no rule saw the rows that judged it."
    )


def _assumptions(audit: Audit) -> Section:
    own = {
        "Held-out error": "The mistakes that were counted, on rows that the rule had not seen. "
        "Assumes that new rows are like these.",
        "Worst case": "The largest error over all shapes of the classes. Assumes that their "
        "moments stay: those of the features, or of the score where the page says so.",
        "Limit": "The rows are a sample, so a figure is an estimate. With approximately "
        f"{level(audit.confidence)} confidence, the true one is no higher than its limit.",
    }
    names = [rule.name for rule in audit.rules]
    return sections.assumptions(names, own, findings.assumptions(audit))
