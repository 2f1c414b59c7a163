"""From what happened to each held-out row, to estimates with limits."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cantelli.audits.crossfit import Trial
from cantelli.audits.result import BayesFigures, ClassFigures, Estimate, RuleFigures, WorstCase
from cantelli.limits.binomial import clopper_pearson, share_limit
from cantelli.limits.bootstrap import Draws, phantom_bootstrap
from cantelli.model.arrays import Floats, Integers
from cantelli.model.rule import Rule
from cantelli.solvers.frontier import Frontier


@dataclass(frozen=True, eq=False)
class Sample:
    """How the rows were drawn, which decides how far they can be trusted."""

    labels: Sequence[Hashable]
    features: Sequence[str] | None
    codes: Integers
    groups: Integers
    priors: Floats
    priors_from_counts: bool
    confidence: float

    @cached_property
    def members(self) -> list[Integers]:
        return [np.flatnonzero(self.codes == code) for code in range(len(self.labels))]

    def each_and_all(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        return [*(values[chosen] for chosen in self.members), values]

    @cached_property
    def sizes(self) -> list[float]:
        """How many independent rows each class is worth, and then the whole sample (Kish)."""
        counts = [np.bincount(part) for part in self.each_and_all(self.groups)]
        return [float(each.sum() ** 2 / (each @ each)) for each in counts]


def measure(
    trials: dict[str, Trial], overlap_margins: Floats, sample: Sample, rng: np.random.Generator
) -> tuple[tuple[RuleFigures, ...], BayesFigures]:
    """Every figure of an audit, from one bootstrap."""
    evidence = [(trial.evidence, trial.is_linear) for trial in trials.values()]
    tables = [_columns(*each, sample) for each in [*evidence, (overlap_margins, True)]]
    columns, phantoms = (np.hstack(parts) for parts in zip(*tables, strict=True))
    means, shares = phantom_bootstrap(
        columns, phantoms, sample.codes, sample.groups, sample.confidence, rng
    )
    if not sample.priors_from_counts:
        shares[:] = sample.priors
    edges = np.cumsum([phantom.shape[1] for _, phantom in tables])[:-1]
    *of_rules, of_overlap = (Draws(part, shares) for part in np.split(means, edges, axis=2))

    rules = tuple(
        _rule_figures(name, trial, draws, sample)
        for (name, trial), draws in zip(trials.items(), of_rules, strict=True)
    )
    # The axis of worst overlap is a minimax normal, and as unsteady as that rule.
    bayes = _bayes(of_overlap, _inflation(trials["minimax"], sample), sample)
    guessing = float(sample.priors.min())  # a rule too, and on noise the best
    return rules, BayesFigures(min(guessing, *(rule.gaussian for rule in rules)), bayes)


def _columns(evidence: Floats, linear: bool, sample: Sample) -> tuple[Floats, Floats]:
    """The columns whose means give a worst case, and each class's phantom row."""
    parts = [evidence[chosen] for chosen in sample.members]
    if not linear:
        return evidence[:, None], np.array([[max(1.0, 2.25 * part.max())] for part in parts])
    reach = [max(1.5 * np.abs(part - part.mean()).max(), 4 * part.std()) for part in parts]
    phantoms = np.minimum(0.0, np.array([part.mean() for part in parts]) - reach)
    return np.column_stack([evidence, evidence**2]), np.column_stack([phantoms, phantoms**2])


def _inflation(trial: Trial, sample: Sample) -> float:
    """How many times the variance of independent rows the cross-fitted figures may have.

    Each row helps to fit the rules that judge the others. That at most doubles the share
    of the variance which comes from the fit, and the folds' disagreement shows that share.
    A rule that has not clearly beaten chance may be steady by luck, and gets the whole.
    """
    rates = np.array([trial.wrong[chosen].mean() for chosen in sample.members])
    unsteady, total = trial.disagreement.sum(), rates @ (1 - rates)
    deviation = math.sqrt(rates @ ((1 - rates) / sample.sizes[:-1]))
    if 1 - rates.sum() <= 4 * deviation or unsteady > total:
        return 2.0
    return 1 + float(unsteady / total) if total else 1.0


def _rule_figures(name: str, trial: Trial, draws: Draws, sample: Sample) -> RuleFigures:
    worst = draws.means[..., 0]
    if trial.is_linear:  # Cantelli's inequality
        worst = 1 - worst.clip(0) ** 2 / draws.means[..., 1].clip(1e-300)
    worst, inflation = worst.clip(0, 1), _inflation(trial, sample)

    def worst_case(values: Floats, counted: Estimate, guessing: float) -> WorstCase:
        limit = np.clip(_limit(values, inflation, sample), counted.limit, 1.0)
        return WorstCase.judged(values[0], limit, guessing)

    held_out, per_class = _held_out(trial, inflation, sample)
    classes = tuple(
        ClassFigures(label, counted, gaussian, worst_case(values, counted, 1.0))
        for label, counted, gaussian, values in zip(
            sample.labels, per_class, trial.gaussian.tolist(), worst.T, strict=True
        )
    )
    total = worst_case(np.vecdot(worst, draws.shares), held_out, sample.priors.min())
    gaussian = float(sample.priors @ trial.gaussian)
    fitted = (Rule(r.scores, labels=sample.labels, features=sample.features) for r in trial.rules)
    return RuleFigures(name, held_out, gaussian, total, classes, tuple(fitted))


def _held_out(trial: Trial, inflation: float, sample: Sample) -> tuple[Estimate, list[Estimate]]:
    """The counted error in all and of each class, with Clopper-Pearson limits."""
    rates = [float(part.mean()) for part in sample.each_and_all(trial.wrong)]

    def counted(confidence: float) -> list[Estimate]:
        return [
            Estimate(rate, clopper_pearson(rate * size / inflation, size / inflation, confidence))
            for rate, size in zip(rates, sample.sizes, strict=True)
        ]

    *per_class, total = counted(sample.confidence)
    if not sample.priors_from_counts:
        # Under other priors the errors are no longer one count, so the classes share the risk.
        *joint, _ = counted(1 - (1 - sample.confidence) / len(per_class))
        total = Estimate(*(sample.priors @ [(e.estimate, e.limit) for e in joint]).tolist())
    return total, per_class


def _bayes(draws: Draws, inflation: float, sample: Sample) -> WorstCase:
    """The worst-case Bayes error of one linear score, which is no less than all the features'."""
    margins, squares = draws.means[..., 0], draws.means[..., 1]
    gaps = margins.sum(axis=1, keepdims=True).clip(0)  # the score was oriented in training
    variances = (squares - margins**2).clip(0) + 1e-30
    overlaps = Frontier(gaps, variances[:, :1], variances[:, 1:]).overlap(*draws.shares.T)

    # The error can't pass the rarer prior. As that has a corner at 1/2, which percentiles
    # round off, a complete overlap gets the limit of the prior itself.
    guessing = ceiling = float(sample.priors.min())
    if sample.priors_from_counts:
        ceiling = min(share_limit(guessing, sample.sizes[-1], sample.confidence), 0.5)
    complete = _limit(overlaps / draws.shares.min(axis=1), inflation, sample) > 1 - 1e-9
    limit = ceiling if complete else min(_limit(overlaps, inflation, sample), ceiling)
    return WorstCase.judged(overlaps[0], limit, guessing)


def _limit(values: Floats, inflation: float, sample: Sample) -> float:
    """The upper percentile of the draws, stretched from their median by the inflation."""
    median, percentile = np.quantile(values[1:], [0.5, sample.confidence])
    return float(max(median + (percentile - median) * math.sqrt(inflation), values[0]))
