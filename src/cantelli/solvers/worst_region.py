"""The worst case of a region in canonical form: its value, certificate and atoms.

Rounding is always taken against the bound. The value is that of a region a hair larger than
the one given, and the atoms are aimed at one a hair smaller.
"""

import math

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.solvers.atoms import place_atoms
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.tail import Tail, solve_tail

# The share of the value that the atoms give up to stand clear of the boundary.
_CLEARANCE = 1e-8


class WorstRegion:
    """``sup P(q >= 0)``, which is also ``sup P(q > 0)`` unless q is nowhere positive."""

    def __init__(self, form: Canonical, *, strict: bool) -> None:
        self._form = form
        self._peak = peak = form.peak()
        self._empty = peak < 0 or (strict and peak == 0)
        self._tail: Tail | None = None
        if self._empty:
            self.probability = 0.0
        elif form.constant >= 0:
            self.probability = 1.0
        elif form.rotation is None:  # a half-space: Cantelli's inequality
            variance = 4 * float((form.slope / form.constant).dot(form.slope / form.constant))
            self.probability = variance / (1 + variance)
        else:
            self._tail = tail = self._solve(form.constant + 2 * form.noise)
            self.probability = 1.0 if tail is None else tail.probability

    def certificate(self) -> tuple[Floats, float]:
        """The certificate's matrix, which is 1 x 1 for a constant, and its multiplier."""
        form = self._form
        if self._empty:
            return np.zeros((1, 1)), -1 / self._peak if self._peak else math.inf
        if self.probability == 1:
            return np.ones((1, 1)), 0.0
        if self._tail is not None:
            return self._tail.certificate(), self._tail.multiplier
        inside = self.probability
        line = np.append(-2 * (1 - inside) * form.slope / form.constant, inside)
        return np.outer(line, line), -2 * (1 - inside) / form.constant

    def atoms(self) -> tuple[Floats, Floats]:
        """Points and weights with mean 0 and covariance I, as much of them inside as can be."""
        form, origin = self._form, np.zeros(len(self._form.slope))
        if self._empty:
            return place_atoms(0.0, origin)
        tail = self._tail or self._solve(form.constant + 2 * form.noise)
        if tail is not None:
            size = min(1 / tail.multiplier, tail.scale)
            margin = _CLEARANCE * size + form.noise
            summit = form.summit()
            if summit is not None and self._peak < margin + form.noise:  # no room to spread
                return place_atoms(1.0, summit)
            if tail := self._solve(form.constant - margin):
                return place_atoms(*tail.worst_part(), form.curvature, form.slope)

        # All but a vanishing mass can be inside. From the boundary it takes a step uphill.
        norm = math.hypot(*form.slope.tolist())
        if form.constant <= 0 and norm and not (form.curvature > 0).any():
            uphill = form.slope / norm
            origin = uphill / max(1e5, -float(form.curvature @ uphill**2) / norm)
        return place_atoms(1.0, origin, form.curvature, form.slope)

    def _solve(self, constant: float) -> Tail | None:
        return solve_tail(self._form.curvature, self._form.slope, constant)
