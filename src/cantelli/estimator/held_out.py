"""What the held-out rows say of the worst case, and its confidence limits.

Two classes are judged by their margins. With more, a class wins the vote if it wins all of its
duels, so it is judged by a certificate that is at least 1 wherever it loses one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cantelli.audits.forms import Form, Heights, Margins
from cantelli.estimator.duels import Duels, duels_of
from cantelli.estimator.training import Rows
from cantelli.limits.bootstrap import MOST_INFLATION, Draws, phantom_bootstrap, upper_percentile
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
            values[held] = (rows.X[held] @ coefficients[0] + intercepts) * signs[
                rows.codes[held], 0
            ]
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
    groups: Integers
    weights: Floats
    priors: Floats
    confidence: float
    rng: np.random.Generator
    # For two classes: how far the cut was moved towards the second, after the rows were judged.
    shift: float = 0.0

    def errors(self) -> Floats:
        return self._form.worst(self._means)

    def limits(self) -> tuple[float, Floats]:
        """The upper limits on the total, and on each class's worst case."""
        form, (means, shares) = self._form, self._draws
        phantoms = form.phantoms(self._means, *self._range)[:, None] ** np.arange(1, form.order + 1)
        worst = form.worst(means[..., :-1] + means[..., -1:] * phantoms)
        shares = shares * (self.priors / shares[0])
        total, *per_class = (
            min(upper_percentile(values, self.confidence, MOST_INFLATION), 1.0)
            for values in (np.vecdot(worst, shares) / shares.sum(axis=1), *worst.T)
        )
        return total, np.array(per_class)

    def meet(self, rate: float, quiet: int) -> bool:
        """Move the cut as near to one class as its limit allows. False if nowhere is far enough."""
        away = 1 - 2 * quiet

        def is_safe(distance: float) -> bool:
            # It stops where the other class's rows that were never held out are still lost.
            self.shift = away * max(distance - float(self._means[quiet, 0]), -1.0)
            return bool(self.limits()[1][quiet] <= rate)

        near, far = CLEARANCE, 1 / CLEARANCE
        while far > near * (1 + 1e-4):
            middle = (near * far) ** 0.5
            near, far = (near, middle) if is_safe(middle) else (middle, far)
        return is_safe(far)

    @property
    def _form(self) -> Form:
        return Margins(edges=np.array([-1, 1]) * self.shift) if len(self.priors) == 2 else Heights()

    def _columns(self) -> list[Floats]:
        return [self.weights * self.values**power for power in range(1, self._form.order + 1)]

    @cached_property
    def _means(self) -> Floats:
        sums = np.array([np.bincount(self.codes, column) for column in self._columns()])
        return (sums / np.bincount(self.codes, self.weights)).T

    @cached_property
    def _range(self) -> Floats:
        own = (self.values[self.codes == code] for code in range(len(self.priors)))
        return np.array([(each.min(), each.max()) for each in own]).T

    @cached_property
    def _draws(self) -> Draws:
        """The last column is the phantom's share, so that it can be placed after the draws."""
        columns, size = [*self._columns(), np.zeros(len(self.codes))], len(self.priors)
        # A phantom weighs as much as the group that a typical row is in.
        cells = np.unique_inverse(self.groups * size + self.codes).inverse_indices
        masses = self.weights * np.bincount(cells, self.weights)[cells]
        return phantom_bootstrap(
            np.transpose(columns),
            np.tile(np.eye(len(columns))[-1], (size, 1)),
            self.codes,
            self.groups,
            self.confidence,
            self.rng,
            counts=self.weights,
            phantom_rows=np.bincount(self.codes, masses) / np.bincount(self.codes, self.weights),
        )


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
