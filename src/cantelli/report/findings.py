"""An audit in plain sentences, for the terminal and the page alike."""

from cantelli.audits.result import Audit, RuleFigures, WorstCase
from cantelli.model.errors import counted
from cantelli.model.labels import beats
from cantelli.report.words import FEW_CLASSES, called, level, percent, printable


def rests_on_features(rule: RuleFigures) -> bool:
    """Whether its Gaussian and worst-case figures are of the features' moments, or its score's."""
    return rule.worst_case.assumes == "feature moments"


def is_fixed(audit: Audit, rule: RuleFigures) -> bool:
    """Whether the rule was given. Then only the user knows that it has not seen the rows."""
    return rule.name == "model" and not audit.refit


def assumption(audit: Audit, rule: RuleFigures) -> str:
    """What the rule's worst case takes as known, as a clause."""
    if rests_on_features(rule):
        return "the classes keep their means and covariances"
    if audit.cut:
        return score_assumption(audit.cut.order, audit.cut.shape)
    return f"each class's {score_name(audit)} keeps its mean and variance"


def score_assumption(order: int, shape: str | None) -> str:
    moments = "mean and variance" if order == 2 else f"first {order} moments"
    clause = f"each class's score keeps its {moments}"
    return clause if shape is None else f"{clause} and is {shape}"


def score_name(audit: Audit) -> str:
    """With more than two classes, a black box is bounded by one number drawn from its scores."""
    return "score" if len(audit.classes) == 2 else "margin"


def headline(audit: Audit, rule: RuleFigures) -> str:
    name = "The model" if rule.name == "model" else f"The {rule.name} rule"
    seen = f"{name} was wrong {_how_often(audit, rule)}."
    if not beats(rule.held_out.limit, audit.guessing_error):
        return f"{seen} That may be no better than guessing."
    if not rule.worst_case.informative:
        return f"{seen} At worst, it may be no better than guessing."
    limit = percent(rule.worst_case.limit, up=True)
    return f"{seen} At worst, if {assumption(audit, rule)}, allow for {limit}."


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
    rows = "these rows" if is_fixed(audit, best) else "rows that it had not seen"
    subject = "the model" if audit.cut else f"{called(best.name)} did best: it"
    text = f"On {rows}, {subject} was wrong {_how_often(audit, best)}."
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
            f" The Gaussian figure is too hopeful: for {called(misled.name)} it is "
            f"{percent(misled.gaussian)}, against {percent(misled.held_out.estimate)} seen."
        )
    return text


def _how_often(audit: Audit, rule: RuleFigures) -> str:
    weighted = "" if audit.priors_from_counts else ", with the classes weighted by their priors"
    return f"{percent(rule.held_out.estimate)} of the time{weighted}"


def at_worst(audit: Audit) -> str:
    if audit.cut:
        return _model_at_worst(audit)
    alike = list(filter(rests_on_features, audit.rules))
    has_black_box = len(alike) < len(audit.rules)
    rule = "built-in rule" if has_black_box else "rule"
    safest = min(alike, key=lambda each: each.worst_case.limit)
    if not safest.worst_case.informative:
        return (
            f"Every {rule}'s worst case is uninformative: these rows' means and covariances alone "
            "don't show that any of them beats guessing."
        )
    return (
        f"If {assumption(audit, safest)} but take any other shape, {called(safest.name)} is the "
        f"safest {rule} here: it {_could_be_wrong(safest.worst_case)}."
    )


def _model_at_worst(audit: Audit) -> str:
    model = audit["model"]
    if not model.worst_case.informative:
        return (
            f"The model's worst case is uninformative: even if {assumption(audit, model)}, these "
            "rows don't show that it beats guessing."
        )
    return f"If {assumption(audit, model)}, the model {_could_be_wrong(model.worst_case)}."


def _could_be_wrong(worst: WorstCase) -> str:
    limit = percent(worst.limit, up=True)
    return f"could be wrong up to {percent(worst.estimate)} of the time, with a limit of {limit}"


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
    mean = f"mean {score_name(audit)}"
    distance = ""
    if rests_on_features(audit[rule]):
        mean = "mean"
        distance = " That is a Mahalanobis distance, over all the features together."
    return (
        f"Drift: each class's {mean} may shift by {shift:g} of its standard deviations before "
        f"the worst-case limit of {called(rule)} {goal}.{distance}"
    )


def model_basis(audit: Audit) -> str:
    """Which moments the figures of a model beside the built-in rules come from."""
    if audit.refit is None:
        return ""
    if rests_on_features(audit["model"]):
        return "The model is linear or quadratic, so its worst case comes from feature moments."
    margin = ""
    if len(audit.classes) > 2:
        margin = " A row's margin is the score of its true class, less the highest other score."
    return (
        "The model was not read as a linear or quadratic rule, so its Gaussian and "
        f"worst-case figures come from score moments.{margin} {_model_at_worst(audit)} Other "
        "data with the same feature means and covariances may give it other scores, and a higher "
        "error. So these figures don't compare with those of the built-in rules."
    )


def verdict(audit: Audit) -> str:
    if audit.verdict is None:
        return ""
    if audit.verdict == "inconclusive":
        return (
            "Whether a better rule exists is inconclusive: moments can show that one does, but "
            "never that none does."
        )
    limits = "the limit on the worst-case Bayes error"
    if audit.cut:
        return (
            "Verdict: a better rule exists, on the same score. The model's error is clearly above "
            f"{limits}."
        )
    return (
        f"Verdict: a better rule exists. The model's error is clearly above {limits}, or that on "
        "another rule's held-out error."
    )


def bayes(audit: Audit) -> str:
    if audit.cut:
        moments = "the score's mean and variance in each class"
        gaussian = "that of Gaussian scores"
    else:
        moments = "the features' means and covariances"
        names = ", ".join(called(rule.name) for rule in audit.rules if rests_on_features(rule))
        gaussian = f"the least among {names} and guessing"
    opening = (
        f"The Bayes error describes {moments} alone: it is the error of the best rule for classes "
        "with those moments and an assumed shape. On the real classes a rule may do better. Its "
        f"Gaussian figure is {gaussian}."
    )
    worst = audit.bayes.worst_case
    if not worst.informative:
        return (
            f"{opening} Its worst case is uninformative: these moments can't show that any rule "
            "beats guessing."
        )
    return (
        f"{opening} The worst shapes would make it up to {percent(worst.estimate)}, "
        f"with a limit of {percent(worst.limit, up=True)}."
    )


def fitting(audit: Audit) -> str:
    """What was fitted, and on which rows."""
    if audit.cut:
        return (
            "The scores were taken as they are. The figures hold only if neither the model nor "
            "the threshold was chosen with these rows."
        )
    rules = "Each built-in rule" if audit.refit is False else "Each rule"
    return (
        f"The rows were split into five folds. {rules} was fitted on four and judged on the "
        "fifth, in turn, so its errors are out of sample."
    )


def assumptions(audit: Audit) -> str:
    text = (
        f"Each limit is an approximate {level(audit.confidence)} upper limit: for the held-out "
        "error, Clopper-Pearson at an effective sample size. It assumes that the rows are a fair "
        "sample, and independent apart from any grouping that the notes list."
    )
    if len(audit.classes) > 2:
        text += (
            " Worst cases from feature moments are estimated from above, and lean high when rows "
            "are few."
        )
    return text
