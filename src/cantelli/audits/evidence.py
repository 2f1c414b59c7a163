"""What one fold's fit says of held-out rows, which come one class at a time.

A linear score of two classes is judged by its margins, and all else by a certificate. That
is above the error on the whole space, whatever moments it was built for. So its mean on
fresh rows estimates an upper bound on the worst case, without bias.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from cantelli.audits.certificates import (
    bayes_risks,
    linear_certificates,
    quadratic_certificates,
)
from cantelli.audits.forms import Form, Heights, Margins
from cantelli.model.arrays import Flags, Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule, against_zero
from cantelli.rules.hyperplane import minimax, minimax_and_overlap
from cantelli.rules.linear_scores import LeadMoments

Evidence = Sequence[Callable[[Floats], Floats]]


class Judged(NamedTuple):
    """For each row: whether it is missed, the evidence, and its lead over each class."""

    wrong: Flags
    evidence: Floats
    leads: Floats


class Judge:
    """One rule of one fold, with the evidence on its worst case for each class."""

    def __init__(self, rule: Rule, training: ClassMoments, rows: int) -> None:
        self._scores, size = rule.scores, len(training)
        # Of two scores only the difference matters, and that costs half as much.
        self._lead = rule.scores[1] - rule.scores[0] if size == 2 else None
        self._certificates: Evidence | None
        if rule.is_linear:
            leads = LeadMoments.of(rule.scores, training)
            self._units = _units(leads)
            self._certificates = None if size == 2 else linear_certificates(leads, training, rows)
        else:
            self._units = np.ones((size, size))
            self._certificates = quadratic_certificates(rule, training, rows)
        self._means = training.means

    def form(self) -> Form:
        if self._certificates is None:
            return Margins()
        heights = np.array([certificate(self._means) for certificate in self._certificates])
        np.fill_diagonal(heights, np.inf)
        return Heights(heights.min(axis=1))

    def __call__(self, rows: Floats, code: int) -> Judged:
        leads = self._leads(rows, code)
        wrong = _beaten(leads, code)
        leads /= self._units[code, :, None]
        if self._certificates is None:
            return Judged(wrong, leads[1 - code], leads.T)
        return Judged(wrong, np.maximum(self._certificates[code](rows), wrong), leads.T)

    def misses(self, rows: Floats, code: int) -> Flags:
        return _beaten(self._leads(rows, code), code)

    def _leads(self, rows: Floats, code: int) -> Floats:
        """How far the class's own score is above each class's, with a column for each row."""
        if self._lead is None:
            scores = np.array([score.on_rows(rows) for score in self._scores])
        else:
            scores = np.array([np.zeros(len(rows)), self._lead.on_rows(rows)])
        leads: Floats = scores[code] - scores
        return leads


def _beaten(leads: Floats, code: int) -> Flags:
    """Ties go to the first class."""
    return np.asarray((leads[:code] <= 0).any(axis=0) | (leads[code:] < 0).any(axis=0))


def minimax_and_evidence(training: ClassMoments, rows: int) -> tuple[Rule, Evidence]:
    """The minimax rule, and the evidence on the Bayes error, which share their costly part.

    The evidence is margins along the axis of worst overlap, or with more classes certificates.
    """
    if len(training) > 2:
        return minimax(training), bayes_risks(training, rows)
    rule, score = minimax_and_overlap(training)
    unit = _units(LeadMoments.of(against_zero(score), training))[0, 1]
    return rule, [partial(_scaled, score, sign * unit) for sign in (-1, 1)]


def _units(leads: LeadMoments) -> Floats:
    """A scale for each pair of linear scores, in which the folds can be pooled.

    It holds the training gap as well as the deviation. Where the classes are far
    apart, a slight error in the deviation alone would put the folds far apart too.
    """
    squares = np.zeros((size := len(leads.gaps), size))
    squares[~np.eye(size, dtype=bool)] = (leads.variances + leads.gaps**2).ravel()
    return np.where(squares + squares.T > 0, np.sqrt((squares + squares.T) / 2), 1.0)


def _scaled(score: Quadratic, unit: float, rows: Floats) -> Floats:
    return score.on_rows(rows) / unit
