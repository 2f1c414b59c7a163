"""What the held-out rows say of the worst case, and its confidence limits.

Two classes are judged by their margins. With more, a class wins the vote if it wins all of its
duels, so it is judged by a certificate that is at least 1 wherever it loses one.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cantelli.audits.forms import Heights, Margins
from cantelli.audits.ledger import Ledger
from cantelli.decisions.search import last_safe
from cantelli.estimator.duels import Duels, duels_of
from cantelli.estimator.training import Rows
from cantelli.limits.bootstrap import MOST_INFLATION, Draws, phantom_bootstrap, upper_percentile
from cantelli.limits.units.design import Design
from cantelli.model.arrays import Floats, Integers
from cantelli.rules.hyperplane import CLEARANCE
from cantelli.solvers.ellipsoid import ellipsoids

# With more rows than this, the bootstrap is a small part of the fit, and is not put off.
_FEW_ROWS = 5000


def judge(rows: Rows, folds: Integers, fitted: dict[int, Duels]) -> Floats:
    """Each row's margin, or certificate value. One that is never held out counts as lost."""
    size = int(rows.codes.max()) + 1
    values = np.full(len(folds), -1.0 if size == 2 else 1.0)
    places, signs = duels_of(size)
    for fold, duels in fitted.items():
        coefficients, intercepts = duels.hyperplanes()
        held = np.flatnonzero(folds == fold)
        if size == 2:
            scores = rows.X[held] @ coefficients[0] + intercepts
            values[held] = scores * signs[rows.codes[held], 0]
            continue
        normals = duels.normals[places] * signs[..., None]
        leads = duels.leads[places, (signs > 0) * 1]
        certificates = ellipsoids(leads, normals @ duels.training.covariances @ normals.mT)
        for code, (own, certificate) in enumerate(zip(places, certificates, strict=True)):
            if certificate is not None:
                chosen = held[rows.codes[held] == code]
                scores = rows.X[chosen] @ coefficients[own].T + intercepts[own]
                values[chosen] = certificate(scores * signs[code])
    return values


@dataclass(eq=False)
class Evidence:
    """A value from `judge` for each row, and the worst cases that they give."""

    values: Floats
    codes: Integers
    folds: Integers
    groups: Integers
    weights: Floats
    priors: Floats
    confidence: float
    rng: np.random.Generator
    # For two classes: how far the cut was moved towards the second, after the rows were judged.
    shift: float = 0.0

    def errors(self) -> Floats:
        ledger = self._shifted
        return ledger.form.worst(ledger.means)

    def limits(self) -> tuple[float, Floats]:
        """The upper limits on the total, and on each class's worst case."""
        ledger = self._shifted
        draws, phantom_rows, priors = self._draws
        worst = ledger.form.worst(draws.means(ledger.phantoms, phantom_rows))
        *per_class, total = (
            min(upper_percentile(values, self.confidence, MOST_INFLATION), 1.0)
            for values in (*worst.T, np.vecdot(worst, priors))
        )
        return total, np.array(per_class)

    def meet(self, rate: float, quiet: int) -> bool:
        """Move the cut as near to one class as its limit allows. False if nowhere is far enough."""
        away, mean = 1 - 2 * quiet, float(self._ledger.means[quiet, 0])

        def limit(log_distance: float) -> float:
            # It stops where the other class's rows that were never held out are still lost.
            self.shift = away * max(math.exp(log_distance) - mean, -1.0)
            return float(self.limits()[1][quiet])

        near = math.log(CLEARANCE)
        if limit(-near) > rate:
            return False
        return limit(last_safe(limit, rate, -near, near, precision=1e-4)) <= rate

    @cached_property
    def _ledger(self) -> Ledger:
        ledger = Ledger(self.codes, self.weights, Margins() if len(self.priors) == 2 else Heights())
        for fold in np.unique(self.folds):
            held = np.flatnonzero(self.folds == fold)
            codes = self.codes[held]
            for code in np.unique(codes).tolist():
                own = held[codes == code]
                ledger.add(code, own, self.values[own], self.weights[own])
        return ledger

    @property
    def _shifted(self) -> Ledger:
        edges = np.array([-1, 1]) * self.shift
        return self._ledger.under(Margins(edges=edges)) if self.shift else self._ledger

    @cached_property
    def _design(self) -> Design:
        return Design.of_rows(self.codes, self.groups)

    @cached_property
    def _draws(self) -> tuple[Draws, Floats, Floats]:
        """The bootstrap, the weight of each class's phantom, and the draws of the priors."""
        codes, weights, confidence = self.codes, self.weights, self.confidence
        draws = phantom_bootstrap(
            self._ledger.sums, codes, self.groups, weights, confidence, self.rng
        )
        # A phantom weighs as much as the typical rows that one independent row is worth.
        totals = np.bincount(codes, weights)
        typical = np.bincount(codes, weights**2) / totals
        effects = self._design.effects(self.values, confidence)
        sizes = totals / typical / self._design.share_effect(effects, confidence)
        priors = draws.class_shares(sizes, self.rng)
        priors *= self.priors / priors[0]
        return draws, typical * effects, priors / priors.sum(axis=1, keepdims=True)


class Limits:
    """The limits, put off while they would cost more than the fit.

    Until then it holds a number for each row. Those are dropped on first use, and never pickled.
    """

    def __init__(self, evidence: Evidence) -> None:
        self._state: Evidence | tuple[float, Floats] = evidence
        if len(evidence.values) > _FEW_ROWS:
            self.get()

    def get(self) -> tuple[float, Floats]:
        if isinstance(self._state, Evidence):
            self._state = self._state.limits()
        return self._state

    def __getstate__(self) -> dict[str, Any]:
        return {"_state": self.get()}
