"""Fit the rules on four folds, and record how they fare on each row of the fifth."""

import math
from dataclasses import dataclass, field
from functools import reduce
from operator import add

import numpy as np

from cantelli.audits.folds import FOLDS
from cantelli.bounds.error import worst_case_error
from cantelli.gaussian.error import gaussian_error
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.class_moments import ClassMoments
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule
from cantelli.model.tally import Tally
from cantelli.rules.discriminant import lda, qda
from cantelli.rules.hyperplane import minimax, overlap_score
from cantelli.rules.shrinkage import shrunk_classes

_BUILDERS = {"lda": lda, "qda": qda, "minimax": minimax}
# So many rows of each class and fold are enough to see how often two rules disagree.
_COMPARED = 5000


@dataclass(frozen=True, eq=False)
class Trial:
    """One kind of rule, out of sample.

    Attributes
    ----------
    wrong : whether each row was misclassified
    evidence : for each row, its margin if the rule is linear, else the certificate's value
    gaussian : each class's error on Gaussians with the held-out moments
    disagreement : the share of each class on which the rules of two folds differ
    rules : the rule of each fold
    """

    wrong: Flags
    evidence: Floats
    gaussian: Floats = field(default_factory=lambda: np.zeros(2))
    disagreement: Floats = field(default_factory=lambda: np.zeros(2))
    rules: list[Rule] = field(default_factory=list)

    @property
    def is_linear(self) -> bool:
        return all(score.A is None for score in self.rules[0].scores)


def cross_fit(
    rows: Floats, codes: Integers, folds: Integers, priors: Floats
) -> tuple[dict[str, Trial], Floats]:
    """Return a trial for each rule, and each row's margin along the axis of worst overlap."""
    members = [[np.flatnonzero((folds == k) & (codes == c)) for c in (0, 1)] for k in range(FOLDS)]
    tallies = [[Tally.of(rows, chosen) for chosen in fold] for fold in members]
    trials = {name: Trial(np.empty(len(rows), bool), np.empty(len(rows))) for name in _BUILDERS}
    overlap_margins = np.empty(len(rows))

    for fold, held_out in enumerate(tallies):
        others = zip(*tallies[:fold], *tallies[fold + 1 :], strict=True)
        training = shrunk_classes([reduce(add, parts) for parts in others], priors)
        tested = ClassMoments([t.mean for t in held_out], [t.covariance for t in held_out])
        shares = np.array([tally.count for tally in held_out]) / np.bincount(codes)
        blocks = [rows[chosen] for chosen in members[fold]]

        for name, trial in trials.items():
            rule = _BUILDERS[name](training)
            trial.rules.append(rule)
            trial.gaussian[:] += shares * gaussian_error(rule, tested).per_class
            for chosen, outcome in zip(members[fold], _judge(rule, training, blocks), strict=True):
                trial.wrong[chosen], trial.evidence[chosen] = outcome
        margins = _margins(overlap_score(training), training, blocks)
        for chosen, values in zip(members[fold], margins, strict=True):
            overlap_margins[chosen] = values

    for trial in trials.values():
        _compare_folds(trial, rows, members)
    return trials, overlap_margins


def _judge(rule: Rule, training: ClassMoments, blocks: list[Floats]) -> list[tuple[Flags, Floats]]:
    """For each class's held-out rows: which are misclassified, and the evidence."""
    score = _score(rule)
    if score.A is None:
        first, second = _margins(score, training, blocks)
        return [(first < 0, first), (second <= 0, second)]
    # A certificate is above the error on the whole space, whatever moments it was built for.
    # So its mean on fresh rows estimates an upper bound on the worst case, without bias.
    certificates = worst_case_error(rule, training).certificate
    wrong = [_errs(score, block, code) for code, block in enumerate(blocks)]
    return [
        (errs, np.maximum(certificate(block), errs))
        for errs, certificate, block in zip(wrong, certificates, blocks, strict=True)
    ]


def _margins(score: Quadratic, training: ClassMoments, blocks: list[Floats]) -> list[Floats]:
    """Distances to the right side of a cut, scaled so that the folds can be pooled.

    The unit holds the training gap as well as the deviation. Where the classes are far
    apart, a slight error in the deviation alone would put the folds far apart too.
    """
    variance = np.mean([score.gradient @ m.covariance @ score.gradient for m in training.moments])
    unit = math.hypot(math.sqrt(variance), np.ptp(score.on_rows(training.means))) or 1.0
    return [score.on_rows(blocks[0]) / -unit, score.on_rows(blocks[1]) / unit]


def _compare_folds(trial: Trial, rows: Floats, members: list[list[Integers]]) -> None:
    for fold, by_class in enumerate(members):
        neighbour = _score(trial.rules[fold - 1])
        for code, chosen in enumerate(by_class):
            some = chosen[:: 1 + len(chosen) // _COMPARED]
            differs = _errs(neighbour, rows[some], code) != trial.wrong[some]
            trial.disagreement[code] += differs.mean() / FOLDS


def _score(rule: Rule) -> Quadratic:
    return rule.scores[1] - rule.scores[0]


def _errs(score: Quadratic, block: Floats, code: int) -> Flags:
    wrong: Flags = (score.on_rows(block) > 0) != code
    return wrong
