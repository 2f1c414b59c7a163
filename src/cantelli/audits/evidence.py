"""What one fold's fit says of held-out rows, which come one class at a time.

A linear score of two classes is judged by its margins, and all else by a certificate. That
is above the error on the whole space, whatever moments it was built for. So its mean on
fresh rows estimates an upper bound on the worst case, without bias.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from cantelli.audits.certificates import bayes_risks, error_certificates
from cantelli.audits.forms import Form, Heights, Margins
from cantelli.model.arrays import Flags, Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule, against_zero
from cantelli.rules.hyperplane import minimax, minimax_and_overlap

Evidence = Sequence[Callable[[Floats], Floats]]


class Judge:
    """One rule of one fold, with the evidence on its worst case for each class."""

    def __init__(self, rule: Rule, training: ClassMoments) -> None:
        self._scores, self._units = rule.scores, _units(rule, training)
        self._lead = rule.scores[1] - rule.scores[0] if len(rule.scores) == 2 else None
        self.form: Form
        if self._lead is not None and rule.is_linear:
            self.form, self._evidence = Margins(), _margins(self._lead, self._units[0, 1])
        else:
            self.form, self._evidence = Heights(), error_certificates(rule, training)

    def misses(self, rows: Floats, code: int) -> Flags:
        if self._lead is not None:
            return np.not_equal(self._lead.on_rows(rows) > 0, code)
        wrong: Flags = np.argmax([score.on_rows(rows) for score in self._scores], axis=0) != code
        return wrong

    def leads(self, rows: Floats, code: int) -> Floats:
        """How far the class's own score is above each class's."""
        scores = np.column_stack([score.on_rows(rows) for score in self._scores])
        leads: Floats = (scores[:, [code]] - scores) / self._units[code]
        return leads

    def __call__(self, rows: Floats, code: int) -> tuple[Flags, Floats]:
        """Which rows are misclassified, and the evidence."""
        evidence = self._evidence[code](rows)
        if isinstance(self.form, Margins):
            return evidence <= 0 if code else evidence < 0, evidence
        wrong = self.misses(rows, code)
        return wrong, np.maximum(evidence, wrong)


def minimax_and_evidence(training: ClassMoments) -> tuple[Rule, Evidence]:
    """The minimax rule, and the evidence on the Bayes error, which share their costly part.

    The evidence is margins along the axis of worst overlap, or with more classes certificates.
    """
    if len(training) > 2:
        return minimax(training), bayes_risks(training)
    rule, score = minimax_and_overlap(training)
    return rule, _margins(score, _units(Rule(against_zero(score)), training)[0, 1])


def _units(rule: Rule, training: ClassMoments) -> Floats:
    """A scale for each pair of linear scores, in which the folds can be pooled.

    It holds the training gap as well as the deviation. Where the classes are far
    apart, a slight error in the deviation alone would put the folds far apart too.
    """
    if not rule.is_linear:
        return np.ones((len(training), len(training)))
    gradients = np.array([score.gradient for score in rule.scores])
    squares = np.empty((len(training), len(training)))
    for code, own in enumerate(training.moments):
        normals = gradients - gradients[code]
        gaps = np.vecdot(normals, training.means - own.mean)
        squares[code] = np.vecdot(normals @ own.covariance, normals).clip(0) + gaps**2
    return np.where(squares + squares.T > 0, np.sqrt((squares + squares.T) / 2), 1.0)


def _margins(score: Quadratic, unit: float) -> Evidence:
    """Distances to the right side of a cut."""
    return [partial(_scaled, score, sign * unit) for sign in (-1, 1)]


def _scaled(score: Quadratic, unit: float, rows: Floats) -> Floats:
    return score.on_rows(rows) / unit
