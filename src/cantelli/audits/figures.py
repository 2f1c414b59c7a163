"""From what happened to the held-out rows, to estimates with limits."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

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
from cantelli.gaussian.error import gaussian_bayes_error
from cantelli.limits.binomial import clopper_pearson
from cantelli.limits.bootstrap import MOST_INFLATION, phantom_bootstrap, upper_percentile
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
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
    (*of_rules, of_overlap), priors, priors_size = _resample(ledgers, sample)
    resampled = dict(zip(trials, of_rules, strict=True))
    rules = tuple(
        _rule_figures(name, trial, resampled[name], priors, sample)
        for name, trial in trials.items()
    )
    if isinstance(overlap.form, Margins):
        # The axis of worst overlap is a minimax normal, and as unsteady as that rule.
        like = trials["model" if cut else "minimax"]
        inflation = _inflation(like, of_overlap.effects, sample)
        overlaps = _score_overlaps(overlap.form, of_overlap.means, priors)
    else:  # a class may take the certificate 1 instead, whatever the others have
        like, inflation = trials["lda"], MOST_INFLATION
        overlaps = np.vecdot(overlap.form.worst(of_overlap.means), priors)
        overlaps = np.minimum(overlaps, guessing_error(priors))
    limit = _bayes_limit(overlaps, inflation, priors, priors_size, sample)
    assumes = "score moments" if cut else like.assumes
    worst = WorstCase.judged(overlaps[0], limit, sample.guessing, assumes)
    # Guessing is a rule too, and on noise the best. A score's Gaussian error is not the features'.
    gaussian = [rule.gaussian for rule in rules if rule.worst_case.assumes == "feature moments"]
    if cut and isinstance(overlap.form, Margins):  # the model's own threshold may be a poor one
        margins, variances = overlap.form.spread(overlap.means)
        classes = ClassMoments(margins * [-1, 1], variances, priors=sample.priors)
        gaussian = [gaussian_bayes_error(classes).value]

    verdict = None
    if "model" in trials:
        verdict = _verdict(trials["model"], resampled["model"].effects, rules, worst, sample)
    table = sample.table
    return Audit(
        rows=int(table.counts.sum()),
        features=table.features,
        notes=(*table.notes, *sample.units.notes, *notes),
        confidence=sample.confidence,
        seed=sample.seed,
        classes=tuple(
            map(
                ClassShare,
                table.labels,
                table.counts.tolist(),
                sample.priors.tolist(),
                strict=True,
            )
        ),
        priors_from_counts=sample.priors_from_counts,
        guessing_error=sample.guessing,
        rules=rules,
        bayes=BayesFigures(min(sample.guessing, *gaussian), worst),
        cut=cut,
        verdict=verdict,
        _marginals=marginals,
        _subjects=sample.units.subjects,
    )


class _Resampled(NamedTuple):
    """One ledger's design effect in each class, and the draws of its means."""

    effects: Floats
    means: Floats


def _resample(ledgers: list[Ledger], sample: Sample) -> tuple[list[_Resampled], Floats, float]:
    """One bootstrap for all the ledgers. Also returns the priors' draws, and their effective size.

    A phantom stands for one more independent row, so it weighs as many rows as that is worth.
    """
    units, confidence = sample.units, sample.confidence
    sums = np.vstack([each.sums for each in ledgers])
    draws = phantom_bootstrap(sums, units.codes, units.owners, units.counts, confidence, sample.rng)
    found, end = [], 0
    for ledger in ledgers:
        effects = units.effects(ledger.sums[0], confidence, ledger.variances)
        columns = slice(end, end := end + ledger.form.order)
        found.append(_Resampled(effects, draws.means(ledger.phantoms, effects, columns)))
    if not sample.priors_from_counts:
        return found, np.broadcast_to(sample.priors, draws.masses.shape), math.inf
    # A constant certificate shows nothing of the rows, so the least of the effects is taken.
    least = np.min([each.effects for each in found], axis=0)
    sizes = units.rows / units.share_effect(least, confidence)
    return found, draws.class_shares(sizes[:-1], sample.rng), float(sizes[-1])


def _inflation(trial: Trial, effects: Floats, sample: Sample) -> float:
    """How many times the variance of a fixed rule's figures the cross-fitted ones may have.

    Each row helps to fit the rules that judge the others. That at most doubles the share
    of the variance which comes from the fit, and the folds' disagreement shows that share.
    A rule that has not clearly beaten chance may be steady by luck, and gets the whole.
    """
    if not trial.fitted:
        return 1.0
    rates = trial.errors / sample.table.counts
    unsteady, total = trial.disagreement.sum(), rates @ (1 - rates)
    deviation = math.sqrt(rates @ ((1 - rates) * effects / sample.table.counts))
    if len(rates) - 1 - rates.sum() <= 4 * deviation or unsteady > total:
        return MOST_INFLATION
    return 1 + float(unsteady / total) if total else 1.0


def _rule_figures(
    name: str, trial: Trial, resampled: _Resampled, priors: Floats, sample: Sample
) -> RuleFigures:
    """``priors`` are drawn."""
    effects, means = resampled
    form, inflation = trial.ledger.form, _inflation(trial, effects, sample)
    worst = form.worst(means)
    worst[0] = np.maximum(worst[0], trial.errors / sample.table.counts)  # if a shape is false

    held_out, per_class = _counted(trial.missed, effects, inflation, sample)
    classes = []
    for code, (label, counted) in enumerate(zip(sample.table.labels, per_class, strict=True)):
        upper = _limit(sample.confidence, inflation, counted, worst[:, code])
        own = WorstCase.judged(worst[0, code], upper, 1.0, trial.assumes)
        classes.append(ClassFigures(label, counted, float(trial.gaussian[code]), own))

    limit = partial(_limit, sample.confidence, inflation, held_out)
    totals = np.vecdot(worst, priors)
    total = WorstCase.judged(totals[0], limit(totals), sample.guessing, trial.assumes)
    gaussian = float(sample.priors @ trial.gaussian)
    drifted = partial(_drifted_limit, limit, form, means, priors)
    return RuleFigures(
        name, held_out, gaussian, total, tuple(classes), tuple(trial.fitted), drifted, trial.leads
    )


def _limit(confidence: float, inflation: float, counted: Estimate, values: Floats) -> float:
    return min(max(upper_percentile(values, confidence, inflation), counted.limit), 1.0)


def _drifted_limit(
    limit: Callable[[Floats], float], form: Form, means: Floats, priors: Floats, shift: float
) -> float:
    return limit(np.vecdot(form.worst(means, shift), priors))


def _counted(
    events: Floats, effects: Floats, inflation: float, sample: Sample
) -> tuple[Estimate, list[Estimate]]:
    """The rate of some rows in all and in each class, with Clopper-Pearson limits.

    ``events`` counts those rows by entry, and ``effects`` are the design effects of the evidence.
    """
    units = sample.units
    by_class = np.bincount(units.codes, events)
    rates = (np.append(by_class, by_class.sum()) / units.rows).tolist()
    sizes = units.count_sizes(events, effects, sample.confidence)

    def counted(rate: float, size: float, confidence: float = sample.confidence) -> Estimate:
        return Estimate(
            rate, clopper_pearson(rate * size / inflation, size / inflation, confidence)
        )

    *per_class, total = map(counted, rates, sizes, strict=True)
    if sample.priors_from_counts:
        return total, per_class
    # Under other priors the errors are no longer one count.
    if len(per_class) > 2:
        size = units.weighted_size(events, sizes, sample.priors, sample.confidence)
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


def _bayes_limit(
    overlaps: Floats, inflation: float, priors: Floats, priors_size: float, sample: Sample
) -> float:
    # The error can't pass that of guessing. As that has a corner at equal priors, which
    # percentiles round off, a complete overlap gets the limit of guessing itself.
    limit = partial(upper_percentile, confidence=sample.confidence, inflation=inflation)
    if limit(overlaps / guessing_error(priors)) > 1 - 1e-9:
        return sample.guessing_limit(priors_size)
    return min(limit(overlaps), sample.guessing_limit(priors_size))


def _verdict(
    model: Trial, effects: Floats, rules: Sequence[RuleFigures], bayes: WorstCase, sample: Sample
) -> Verdict:
    """A better rule exists if the model's lower limit is above what some rule is held under."""
    inflation = _inflation(model, effects, sample)
    right = _counted(sample.units.counts - model.missed, effects, inflation, sample)[0]
    best = min(bayes.limit, *(rule.held_out.limit for rule in rules))
    return "a better rule exists" if 1 - right.limit > best else "inconclusive"
