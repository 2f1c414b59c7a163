"""An audit in plain sentences, for the terminal and the page alike."""

from cantelli.audits.result import Audit, RuleFigures, WorstCase
from cantelli.model.errors import counted
from cantelli.model.labels import beats
from cantelli.report.words import FEW_CLASSES, called, level, percent, printable


def headline(audit: Audit, rule: RuleFigures) -> str:
    name = "The model" if rule.name == "model" else f"The {rule.name} rule"
    seen = f"{name} was wrong {_how_often(audit, rule)}."
    if not beats(rule.held_out.limit, audit.guessing_error):
        return f"{seen} That may be no better than guessing."
    if not rule.worst_case.informative:
        return f"{seen} At worst, it may be no better than guessing."
    return f"{seen} At worst, allow for {percent(rule.worst_case.limit, up=True)}."


def setting(audit: Audit) -> str:
    *others, last = (
        f"{printable(each.label)} ({each.count} rows, prior {percent(each.prior)})"
        for each in audit.classes
    )
    shares = f"{', '.join(others)} and {last}"
    if len(audit.classes) > FEW_CLASSES:
        counts = sorted({each.count for each in audit.classes})
        sizes = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        shares = f"{len(audit.classes)} classes of {sizes} rows"
    features = counted(len(audit.features), "feature")
    if audit.cut:
        features = "scores"
    priors = "are the class shares" if audit.priors_from_counts else "were given"
    commonest = max(audit.classes, key=lambda each: each.prior)
    text = (
        f"{audit.rows} rows of {features}: {shares}. The priors {priors}. Always guessing "
        f"{printable(commonest.label)} is wrong {percent(audit.guessing_error)} of the time."
    )
    if audit.cut:
        positive, threshold = printable(audit.cut.positive), audit.cut.threshold
        text += f" The model says {positive} where the score is above {threshold!r}."
    return text


def gate(audit: Audit, rule: str, max_error: float) -> str:
    worst = audit[rule].worst_case
    near = worst.limit <= max_error < worst.limit + 0.001  # rounding up would seem to fail it
    shown = level(worst.limit) if near else percent(worst.limit, up=True)
    limit = f"the worst-case limit of {called(rule)}, {shown},"
    allowed = level(max_error)
    if audit.passes(max_error, rule):
        return f"Gate passed: {limit} is within {allowed}."
    if worst.informative:
        return f"Gate failed: {limit} is above {allowed}."
    return f"Gate failed: {limit} is uninformative."


def on_like_data(audit: Audit) -> str:
    best = min(audit.rules, key=lambda rule: rule.held_out.estimate)
    subject = (
        "On these rows, the model"
        if audit.cut
        else f"On rows that it had not seen, {called(best.name)} did best: it"
    )
    text = f"{subject} was wrong {_how_often(audit, best)}."
    if len(audit.classes) > 2 and best.held_out.estimate:
        hardest = max(best.per_class, key=lambda each: each.held_out.estimate)
        text += (
            f" Its hardest class was {printable(hardest.label)}, "
            f"at {percent(hardest.held_out.estimate)}."
        )
    if not beats(best.held_out.limit, audit.guessing_error):
        text += " These rows can't show that it beats guessing."
    misled = max(audit.rules, key=lambda rule: rule.held_out.estimate - rule.gaussian)
    noise = misled.held_out.limit - misled.held_out.estimate
    if misled.gaussian < misled.held_out.estimate - noise:
        text += (
            f" The Gaussian model is too hopeful: for {called(misled.name)} it predicts "
            f"{percent(misled.gaussian)}, against {percent(misled.held_out.estimate)} seen."
        )
    return text


def _how_often(audit: Audit, rule: RuleFigures) -> str:
    weighted = "" if audit.priors_from_counts else ", with the classes weighted by their priors"
    return f"{percent(rule.held_out.estimate)} of the time{weighted}"


def at_worst(audit: Audit) -> str:
    if audit.cut:
        return _score_at_worst(audit["model"].worst_case)
    alike = (rule for rule in audit.rules if rule.worst_case.assumes == "feature moments")
    safest = min(alike, key=lambda rule: rule.worst_case.limit)
    if not safest.worst_case.informative:
        return (
            f"Every rule's worst case{' from feature moments' * bool(audit.verdict)} is "
            "uninformative: means and covariances alone don't show that any of them beats guessing."
        )
    return (
        f"If the classes keep their means and covariances but take any other shape, "
        f"{called(safest.name)} is the safest: it {_could_be_wrong(safest.worst_case)}."
    )


def _score_at_worst(worst: WorstCase) -> str:
    known = f"If each class keeps its {worst.assumes.replace(', ', ' and stays ')}"
    if not worst.informative:
        return f"{known}, that does not show that the model beats guessing: it is uninformative."
    return f"{known}, the model {_could_be_wrong(worst)}."


def _could_be_wrong(worst: WorstCase) -> str:
    estimate, limit = percent(worst.estimate), percent(worst.limit, up=True)
    return f"could be wrong {estimate} of the time, with a limit of {limit}"


def drift(audit: Audit, max_error: float | None, rule: str) -> str:
    shift = audit.drift_tolerance(1.0 if max_error is None else max_error, rule)
    if max_error is None:
        goal = "is no better than guessing"
    else:
        goal = f"passes {level(max_error)} or is uninformative"
        if max_error < audit.guessing_error:
            goal = f"passes {level(max_error)}"
    if shift is None:
        return "" if max_error is None else f"Drift: {called(rule)} has no room for any."
    mean = "mean" if audit[rule].worst_case.assumes == "feature moments" else "mean score"
    return (
        f"Drift: each class's {mean} may shift by {shift:g} of its standard deviations before "
        f"the worst-case limit of {called(rule)} {goal}."
    )


def on_model(audit: Audit) -> str:
    if audit.verdict is None:
        return ""
    worst, basis = audit["model"].worst_case, ""
    if not audit.cut and worst.assumes == "feature moments":
        basis = "The model is linear or quadratic, so its worst case comes from feature moments. "
    elif not audit.cut:
        basis = (
            "The model's figures come from score moments, as it is not a linear or quadratic "
            f"rule that can be read. {_score_at_worst(worst)} "
        )
    if audit.verdict == "inconclusive":
        return (
            f"{basis}Whether a better rule exists is inconclusive: moments can show that one "
            "does, but never that none does."
        )
    return (
        f"{basis}Verdict: a better rule exists. The model errs clearly more often than "
        "the limit on the Bayes error, or on another rule's, allows."
    )


def bayes(audit: Audit) -> str:
    worst = audit.bayes.worst_case
    opening = "The Bayes error is that of the best possible rule."
    if not worst.informative:
        return f"{opening} Its worst case is uninformative: the classes may overlap entirely."
    return (
        f"{opening} The worst shapes would make it {percent(worst.estimate)}, "
        f"with a limit of {percent(worst.limit, up=True)}."
    )


def assumptions(audit: Audit) -> str:
    sure = level(audit.confidence)
    leaning = " Worst cases are estimated from above, and lean high when rows are few."
    if audit.cut:
        return (
            f"Each limit is an approximate {sure} upper limit (Clopper-Pearson for the held-out "
            "error). It assumes that the rows are a fair sample, and that neither the model nor "
            "the threshold was chosen with them. The Bayes error is that of the score alone, "
            "from two moments."
        )
    return (
        f"The errors are out of sample, from five folds. Each limit is an approximate {sure} "
        "upper limit (Clopper-Pearson for the held-out error), and assumes that the rows are a "
        "fair sample. The Gaussian Bayes error is the least among these rules and guessing."
    ) + leaning * (len(audit.classes) > 2)
