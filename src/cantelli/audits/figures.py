"""From what happened to the held-out rows, to estimates with limits."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from cantelli.audits.forms import Form, Margins
from cantelli.audits.ledger import Ledger, Trial
from cantelli.audits.result import (
    Audit,
    BayesFigures,
    ClassFigures,
    ClassShare,
    Cut,
    Estimate,
    RuleFigures,
    Verdict,
    WorstCase,
)
from cantelli.audits.sample import Sample
from cantelli.limits.binomial import clopper_pearson
from cantelli.limits.bootstrap import MOST_INFLATION, phantom_bootstrap, upper_percentile
from cantelli.model.arrays import Floats
from cantelli.model.labels import guessing_error
from cantelli.solvers.frontier import Frontier


def measure(
    trials: dict[str, Trial],
    overlap: Ledger,
    sample: Sample,
    notes: Sequence[str],
    *,
    marginals: Floats | None = None,
    cut: Cut | None = None,
) -> Audit:
    """Every figure of an audit. ``cut`` is given for scores that were fixed in advance."""
    ledgers = [*(each.ledger for each in trials.values()), overlap]
    (*of_rules, of_overlap), priors = _draws(ledgers, sample)
    rules = tuple(
        _rule_figures(name, trial, means, priors, sample)
        for (name, trial), means in zip(trials.items(), of_rules, strict=True)
    )
    if isinstance(overlap.form, Margins):
        # The axis of worst overlap is a minimax normal, and as unsteady as that rule.
        like = trials["model" if cut else "minimax"]
        inflation = _inflation(like, sample)
        overlaps = _score_overlaps(overlap.form, of_overlap, priors)
    else:  # a class may take the certificate 1 instead, whatever the others have
        like, inflation = trials["lda"], MOST_INFLATION
        overlaps = np.vecdot(overlap.form.worst(of_overlap), priors)
        overlaps = np.minimum(overlaps, guessing_error(priors))
    limit = _bayes_limit(overlaps, inflation, priors, sample)
    assumes = "score moments" if cut else like.assumes
    worst = WorstCase.judged(overlaps[0], limit, sample.guessing, assumes)
    # Guessing is a rule too, and on noise the best. A score's Gaussian error is not the features'.
    gaussian = [rule.gaussian for rule in rules if cut or rule.worst_case.assumes == assumes]

    table = sample.table
    return Audit(
        rows=int(table.counts.sum()),
        features=table.features,
        notes=(*table.notes, *sample.units.notes, *notes),
        confidence=sample.confidence,
        seed=sample.seed,
        classes=tuple(map(ClassShare, table.labels, table.counts.tolist(), sample.priors.tolist())),
        priors_from_counts=sample.priors_from_counts,
        guessing_error=sample.guessing,
        rules=rules,
        bayes=BayesFigures(min(sample.guessing, *gaussian), worst),
        cut=cut,
        verdict=_verdict(trials["model"], rules, worst, sample) if "model" in trials else None,
        _marginals=marginals,
        _sizes=sample.units.sizes[:-1],
    )


def _draws(ledgers: list[Ledger], sample: Sample) -> tuple[list[Floats], Floats]:
    """One bootstrap for all the evidence: the draws of each ledger's means, and of the priors."""
    units = sample.units
    draws = phantom_bootstrap(
        np.vstack([each.sums for each in ledgers]),
        units.codes,
        units.owners,
        units.counts,
        units.typical_rows,
        sample.confidence,
        sample.rng,
    )
    means = draws.means(np.hstack([each.phantoms for each in ledgers]))
    edges = np.cumsum([each.form.order for each in ledgers])[:-1]
    if not sample.priors_from_counts:
        draws.shares[:] = sample.priors
    return np.split(means, edges, axis=2), draws.shares


def _inflation(trial: Trial, sample: Sample) -> float:
    """How many times the variance of independent rows the cross-fitted figures may have.

    Each row helps to fit the rules that judge the others. That at most doubles the share
    of the variance which comes from the fit, and the folds' disagreement shows that share.
    A rule that has not clearly beaten chance may be steady by luck, and gets the whole.
    """
    if not trial.fitted:
        return 1.0
    rates = trial.errors / sample.table.counts
    unsteady, total = trial.disagreement.sum(), rates @ (1 - rates)
    deviation = math.sqrt(rates @ ((1 - rates) / sample.units.sizes[:-1]))
    if len(rates) - 1 - rates.sum() <= 4 * deviation or unsteady > total:
        return MOST_INFLATION
    return 1 + float(unsteady / total) if total else 1.0


def _rule_figures(
    name: str, trial: Trial, means: Floats, priors: Floats, sample: Sample
) -> RuleFigures:
    """``means`` and ``priors`` are drawn."""
    form, inflation = trial.ledger.form, _inflation(trial, sample)
    limit = partial(_limit, sample.confidence, max(inflation, form.least_inflation))
    worst = form.worst(means)
    worst[0] = np.maximum(worst[0], trial.errors / sample.table.counts)  # if a shape is false

    def worst_case(values: Floats, counted: Estimate, guessing: float) -> WorstCase:
        return WorstCase.judged(values[0], limit(counted, values), guessing, trial.assumes)

    held_out, per_class = _counted(trial.errors, inflation, sample)
    classes = tuple(
        ClassFigures(label, counted, gaussian, worst_case(values, counted, 1.0))
        for label, counted, gaussian, values in zip(
            sample.table.labels, per_class, trial.gaussian.tolist(), worst.T, strict=True
        )
    )
    total = worst_case(np.vecdot(worst, priors), held_out, sample.guessing)
    gaussian = float(sample.priors @ trial.gaussian)
    drifted = partial(_drifted_limit, partial(limit, held_out), form, means, priors)
    return RuleFigures(
        name, held_out, gaussian, total, classes, tuple(trial.fitted), drifted, trial.leads
    )


def _limit(confidence: float, inflation: float, counted: Estimate, values: Floats) -> float:
    return min(max(upper_percentile(values, confidence, inflation), counted.limit), 1.0)


def _drifted_limit(
    limit: Callable[[Floats], float], form: Form, means: Floats, priors: Floats, shift: float
) -> float:
    return limit(np.vecdot(form.worst(means, shift), priors))


def _counted(events: Floats, inflation: float, sample: Sample) -> tuple[Estimate, list[Estimate]]:
    """The rate of these rows in all and in each class, with Clopper-Pearson limits."""
    counts, sizes = sample.table.counts, sample.units.sizes.tolist()
    rates = [*(events / counts).tolist(), float(events.sum() / counts.sum())]

    def counted(rate: float, size: float, confidence: float = sample.confidence) -> Estimate:
        return Estimate(
            rate, clopper_pearson(rate * size / inflation, size / inflation, confidence)
        )

    *per_class, total = map(counted, rates, sizes)
    if sample.priors_from_counts:
        return total, per_class
    # Under other priors the errors are no longer one count.
    if len(per_class) > 2:  # it varies less than a count of rows that all had the largest weight
        size = sample.units.weighted_size(sample.priors)
        return counted(float(sample.priors @ rates[:-1]), size), per_class
    shared = 1 - (1 - sample.confidence) / 2
    joint = [counted(rates[code], sizes[code], shared) for code in (0, 1)]
    return Estimate(*(sample.priors @ [(e.estimate, e.limit) for e in joint]).tolist()), per_class


def _score_overlaps(form: Margins, means: Floats, priors: Floats) -> Floats:
    """The worst-case Bayes error of one score, which is no less than all the features'."""
    margins, variances = form.spread(means)
    gaps = margins.sum(axis=1, keepdims=True).clip(0)  # the score was oriented without these rows
    variances = variances + 1e-30
    overlaps: Floats = Frontier(gaps, variances[:, :1], variances[:, 1:]).overlap(*priors.T)
    return overlaps


def _bayes_limit(overlaps: Floats, inflation: float, priors: Floats, sample: Sample) -> float:
    # The error can't pass that of guessing. As that has a corner at equal priors, which
    # percentiles round off, a complete overlap gets the limit of guessing itself.
    limit = partial(upper_percentile, confidence=sample.confidence, inflation=inflation)
    if limit(overlaps / guessing_error(priors)) > 1 - 1e-9:
        return sample.guessing_limit
    return min(limit(overlaps), sample.guessing_limit)


def _verdict(
    model: Trial, rules: Sequence[RuleFigures], bayes: WorstCase, sample: Sample
) -> Verdict:
    """A better rule exists if the model's lower limit is above what some rule is held under."""
    right = _counted(sample.table.counts - model.errors, _inflation(model, sample), sample)[0]
    best = min(bayes.limit, *(rule.held_out.limit for rule in rules))
    return "a better rule exists" if 1 - right.limit > best else "inconclusive"
