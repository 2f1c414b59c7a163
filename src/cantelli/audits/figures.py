"""From what happened to each held-out row, to estimates with limits."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.audits.crossfit import Trial
from cantelli.audits.result import BayesFigures, ClassFigures, Estimate, RuleFigures, WorstCase
from cantelli.limits.binomial import clopper_pearson
from cantelli.limits.bootstrap import Draws, phantom_bootstrap
from cantelli.model.arrays import Floats, Integers
from cantelli.solvers.frontier import Frontier


@dataclass(frozen=True, eq=False)
class Sample:
    """How the rows were drawn, which decides how far they can be trusted."""

    labels: Sequence[Hashable]
    codes: Integers
    groups: Integers
    priors: Floats
    priors_from_counts: bool
    confidence: float

    def by_class(self, values: np.ndarray) -> list[np.ndarray]:
        return [values[self.codes == code] for code in range(len(self.labels))]


def measure(
    trials: dict[str, Trial], overlap_margins: Floats, sample: Sample, rng: np.random.Generator
) -> tuple[tuple[RuleFigures, ...], BayesFigures]:
    """Every figure of an audit, from one bootstrap."""
    evidence = [(trial.evidence, trial.is_linear) for trial in trials.values()]
    tables = [_columns(*each, sample) for each in [*evidence, (overlap_margins, True)]]
    columns, phantoms = (np.hstack(parts) for parts in zip(*tables, strict=True))
    draws = phantom_bootstrap(
        columns, phantoms, sample.codes, sample.groups, sample.confidence, rng
    )

    # The sample itself goes through the same formulas as the draws, as draw 0.
    plain = np.array([part.mean(axis=0) for part in sample.by_class(columns)])
    means = np.concatenate([plain[None], draws.means])
    drawn = draws.shares if sample.priors_from_counts else np.tile(sample.priors, (len(means) - 1, 1))
    priors = np.vstack([sample.priors, drawn])
    edges = np.cumsum([phantom.shape[1] for _, phantom in tables])[:-1]
    *of_rules, of_overlap = (Draws(part, priors) for part in np.split(means, edges, axis=2))

    rules = tuple(
        _rule_figures(name, trial, each, sample)
        for (name, trial), each in zip(trials.items(), of_rules, strict=True)
    )
    return rules, BayesFigures(min(rule.gaussian for rule in rules), _bayes(of_overlap, sample))


def _columns(evidence: Floats, linear: bool, sample: Sample) -> tuple[Floats, Floats]:
    """The columns whose means give a worst case, and each class's phantom row."""
    parts = sample.by_class(evidence)
    if not linear:
        return evidence[:, None], np.array([[max(1.0, 2.25 * part.max())] for part in parts])
    reach = [max(1.5 * np.abs(part - part.mean()).max(), 4 * part.std()) for part in parts]
    phantoms = np.minimum(0.0, np.array([part.mean() for part in parts]) - reach)
    return np.column_stack([evidence, evidence**2]), np.column_stack([phantoms, phantoms**2])


def _rule_figures(name: str, trial: Trial, draws: Draws, sample: Sample) -> RuleFigures:
    worst = draws.means[..., 0]
    if trial.is_linear:  # Cantelli's inequality
        worst = 1 - worst.clip(0) ** 2 / draws.means[..., 1].clip(1e-300)
    worst = worst.clip(0, 1)

    held_out, per_class = _held_out(trial, sample)
    classes = tuple(
        ClassFigures(label, counted, gaussian, _worst_case(values, counted.limit, 1.0, sample))
        for label, counted, gaussian, values in zip(
            sample.labels, per_class, trial.gaussian.tolist(), worst.T, strict=True
        )
    )
    total = _worst_case(np.vecdot(worst, draws.shares), held_out.limit, sample.priors.min(), sample)
    gaussian = float(sample.priors @ trial.gaussian)
    return RuleFigures(name, held_out, gaussian, total, classes, tuple(trial.rules))


def _held_out(trial: Trial, sample: Sample) -> tuple[Estimate, list[Estimate]]:
    def counted(wrong: np.ndarray, groups: Integers, confidence: float) -> Estimate:
        sizes = np.bincount(groups)
        trials = float(sizes.sum() ** 2 / (sizes @ sizes))  # the number of groups, if they are even
        rate = float(wrong.mean())
        return Estimate(rate, clopper_pearson(rate * trials, trials, confidence))

    parts = list(zip(sample.by_class(trial.wrong), sample.by_class(sample.groups), strict=True))
    per_class = [counted(*part, sample.confidence) for part in parts]
    if sample.priors_from_counts:
        return counted(trial.wrong, sample.groups, sample.confidence), per_class
    # Under other priors the errors are no longer one count, so the classes share the risk.
    joint = [counted(*part, 1 - (1 - sample.confidence) / len(parts)) for part in parts]
    total = sample.priors @ [(each.estimate, each.limit) for each in joint]
    return Estimate(*total.tolist()), per_class


def _bayes(draws: Draws, sample: Sample) -> WorstCase:
    """The worst-case Bayes error of one linear score, which is no less than that of all features."""
    margins, squares = draws.means[..., 0], draws.means[..., 1]
    gaps = margins.sum(axis=1, keepdims=True).clip(0)  # the score was oriented in training
    variances = (squares - margins**2).clip(0) + 1e-30
    overlaps = Frontier(gaps, variances[:, :1], variances[:, 1:]).overlap(*draws.shares.T)
    return _worst_case(overlaps, 0.0, sample.priors.min(), sample, most=0.5)


def _worst_case(
    values: Floats, least: float, guessing: float, sample: Sample, *, most: float = 1.0
) -> WorstCase:
    """``values`` holds the estimate, then the draws."""
    estimate = float(values[0])
    limit = min(max(float(np.quantile(values[1:], sample.confidence)), least, estimate), most)
    return WorstCase(estimate, limit, informative=bool(limit < guessing * (1 - 1e-9)))
