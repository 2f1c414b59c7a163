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
        if tail is not None and (atoms := self._atoms_with_margin(tail)):
            return atoms

        # All but a vanishing mass can be inside. From the boundary it takes a step uphill.
        norm = math.hypot(*form.slope.tolist())
        if form.constant <= 0 and norm and not (form.curvature > 0).any():
            uphill = form.slope / norm
            origin = uphill / max(1e5, -float(form.curvature @ uphill**2) / norm)
        return place_atoms(1.0, origin, form)

    def _atoms_with_margin(self, tail: Tail) -> tuple[Floats, Floats] | None:
        """Solve for ``q >= margin``, with the widest margin that costs only the clearance."""
        form, enough = self._form, tail.probability * (1 - 2 * _CLEARANCE)
        margin = min(_CLEARANCE / tail.multiplier, _CLEARANCE**0.5 * tail.scale) + form.noise
        while margin >= form.noise:
            if self._peak > margin + form.noise:
                inner = self._solve(form.constant - margin)
                if inner is None:
                    return None
                if inner.probability >= enough or margin < 8 * form.noise:
                    halfway = form._replace(constant=form.constant - margin / 2)
                    return place_atoms(*inner.worst_part(), halfway)
            margin /= 8
        return place_atoms(1.0, form.crest()[0])  # the region has no interior to speak of

    def _solve(self, constant: float) -> Tail | None:
        return solve_tail(self._form.curvature, self._form.slope, constant)
