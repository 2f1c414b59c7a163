"""The page of an audit."""

from collections.abc import Hashable

from cantelli.audits.result import Audit, RuleFigures
from cantelli.report import features, findings, plots, sections
from cantelli.report.audit import class_parts, rule_table
from cantelli.report.html import Page, Section, Tile
from cantelli.report.words import called, level, percent, printable

_PAIRWISE = (
    "These are estimates without limits, from the mean and variance of the difference between the "
    "two classes' scores."
)
_FROM_FEATURES = "For a linear rule, those follow from the features' means and covariances."
_NOT_FROM_FEATURES = (
    "For a quadratic rule, those do not follow from the features' means and covariances, so this "
    "is a different assumption from that of the table of errors."
)
_NOT_FROM_MARGIN = (
    "The table of errors keeps those of the margin instead, which is a different assumption."
)
_BLACK_BOX_SCORE = (
    "The model's scores are its decision values, or else its probabilities. If its predictions "
    "follow neither, the class that it picks scores 1, and any other 0."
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
    rows = "these rows" if findings.is_fixed(audit, shown) else "held-out rows"
    if not audit.priors_from_counts:
        rows += ", weighted by the priors"
    seen = f"of {rows}, with a limit of {percent(shown.held_out.limit, up=True)}"
    subject = (
        "class" if findings.rests_on_features(shown) else f"class's {findings.score_name(audit)}"
    )
    tolerance = findings.drift(audit, max_error, name)
    tolerance = tolerance or f"The worst case of {called(name)} is uninformative before any drift."
    return Page(
        kind="Cantelli audit",
        headline=findings.headline(audit, shown),
        introduction=_introduction(audit, shown),
        tiles=[
            Tile("seen", "Seen", percent(shown.held_out.estimate), seen),
            sections.gaussian_tile(shown.gaussian, subject),
            sections.worst_tile(
                worst.estimate, worst.limit, audit.confidence, informative=worst.informative
            ),
            sections.guessing_tile(audit.guessing_error),
        ],
        findings=[
            gate,
            findings.model_basis(audit),
            findings.at_worst(audit),
            findings.on_like_data(audit),
            findings.verdict(audit),
        ],
        sections=[
            _errors(audit),
            _closer_look(audit, shown, positive),
            sections.drift(audit.drift_curves(), _moving(audit), tolerance, max_error),
            Section("Each class", class_parts(audit)),
            _features(audit),
            sections.preparation(audit.notes, findings.setting(audit), findings.fitting(audit)),
            _assumptions(audit),
        ],
        origin={"Seed": str(audit.seed), "Command": printable(command or "Audit.to_html()")},
    )


def _introduction(audit: Audit, shown: RuleFigures) -> str:
    subject = "Three standard rules (lda, qda and minimax)"
    if audit.cut:
        subject = "A model"
    elif audit.refit:
        subject = "A model, refitted in each of five folds, and three standard rules"
    elif audit.refit is False:
        subject = "A fitted model, taken as it is, and three standard rules"
    return (
        f"{subject} sorted {audit.rows} rows into {len(audit.classes)} classes. Counting mistakes "
        f"shows what happened on these rows. The worst case of {called(shown.name)} shows what "
        f"could happen on other data, in which {findings.assumption(audit, shown)}."
    )


def _what_stays(audit: Audit) -> str:
    names: dict[str, list[str]] = {}
    for rule in audit.rules:
        names.setdefault(findings.assumption(audit, rule), []).append(called(rule.name))
    return " ".join(
        f"For {', '.join(alike)}: assumes that {clause}." for clause, alike in names.items()
    )


def _errors(audit: Audit) -> Section:
    assumes = f"Each worst case has its assumption. {_what_stays(audit)}"
    picture = sections.errors(plots.audit_bars(audit), audit.guessing_error, assumes)
    return Section(
        "How often each rule is wrong",
        [picture, rule_table(audit), findings.bayes(audit)],
    )


def _closer_look(audit: Audit, rule: RuleFigures, positive: Hashable | None) -> Section:
    basis = _basis(audit, rule)
    if rule.leads.rows < audit.rows:
        basis += f" This rests on {rule.leads.rows} of the rows, taken at even steps."
    if len(audit.classes) > 2 and positive is None:
        labels = [each.label for each in audit.classes]
        return sections.confusion(rule.confusion, labels, rule.name, f"{_PAIRWISE} {basis}")
    separation = audit.separation(rule.name, positive=positive)
    kept = findings.score_assumption(separation.order, separation.shape)
    assumes = f"Assumes that {kept}. {basis}"
    score = f"Each row gets a score from {called(rule.name)}, and is sorted by a cut-off."
    return sections.bad_case(separation, score, assumes, from_rows=True)


def _basis(audit: Audit, rule: RuleFigures) -> str:
    """How the moments of a rule's score, on which its pictures rest, relate to the table's."""
    if audit.cut:
        return ""
    if not findings.rests_on_features(rule):
        if len(audit.classes) > 2:
            return f"{_NOT_FROM_MARGIN} {_BLACK_BOX_SCORE}"
        return f"{_BLACK_BOX_SCORE} The axis is one class's score less the other's."
    if rule.name == "model":
        return f"{_FROM_FEATURES} {_NOT_FROM_FEATURES}"
    return _NOT_FROM_FEATURES if rule.name == "qda" else _FROM_FEATURES


def _moving(audit: Audit) -> str:
    """What drifts, for each of the rules."""
    score = f"mean {findings.score_name(audit)}"
    if audit.cut:
        return score
    if all(map(findings.rests_on_features, audit.rules)):
        return sections.FEATURE_MEANS
    return f"{sections.FEATURE_MEANS} or, for the model, its {score}"


def _features(audit: Audit) -> Section:
    parts = [] if audit.cut else features.parts(audit.rank_features())
    if audit.refit is not None:
        parts.append(
            "These are the features of the built-in rules. The ranking does not say which of them "
            "the model uses."
        )
    return Section("The features, ranked", parts)


def _assumptions(audit: Audit) -> Section:
    own = {
        "Held-out error": "The mistakes that were counted. Assumes that the rule had not seen "
        "these rows, and that new rows are like them.",
        "Worst case": "The largest error over all shapes of the classes that fit its assumption. "
        + _what_stays(audit),
        "Limit": "The rows are a sample, so a figure is an estimate. With approximately "
        f"{level(audit.confidence)} confidence, the true one is no higher than its limit.",
    }
    if not all(map(findings.rests_on_features, audit.rules)):
        own["Score moments"] = (
            f"The moments of the model's {findings.score_name(audit)} in each class. Its Gaussian "
            "figure takes that to be a bell curve, and says nothing of Gaussian features."
        )
    names = [rule.name for rule in audit.rules]
    return sections.assumptions(names, own, findings.assumptions(audit))
