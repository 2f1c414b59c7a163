"""The worst case of a region in canonical form: its value, certificate and atoms.

Where a search is needed, rounding is taken against the bound: the value is that of a region
a hair larger than the one given, and the atoms are aimed at one a hair smaller.
"""

import math
from typing import Protocol

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.drift import half_space_bound
from cantelli.solvers.atoms import place_atoms
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.tail import Tail, solve_tail

# The share of the value that the atoms give up to stand clear of the boundary.
_CLEARANCE = 1e-8


class Worst(Protocol):
    """``sup P(q >= 0)``, which is also ``sup P(q > 0)`` unless q is nowhere positive."""

    probability: float

    def certificate(self) -> tuple[Floats, float]:
        """The certificate's matrix, which is 1 x 1 for a constant, and its multiplier."""

    def atoms(self) -> tuple[Floats, Floats]:
        """Points and weights with mean 0 and covariance I, as much of them inside as can be."""


def worst_region(form: Canonical, *, strict: bool) -> Worst:
    peak = form.peak()
    if peak < 0 or (strict and peak == 0):
        return _Empty(form, peak)
    if form.constant >= 0:
        return Certain(form)
    if not np.count_nonzero(form.curvature):
        return _HalfSpace(form)
    if peak == 0:
        return _Touching(form)
    tail = solve_tail(form.curvature, form.slope, form.constant + 2 * form.noise)
    return Certain(form) if tail is None else Curved(form, tail)


class _Empty:
    def __init__(self, form: Canonical, peak: float) -> None:
        self.probability, self._size, self._peak = 0.0, len(form.slope), peak

    def certificate(self) -> tuple[Floats, float]:
        return np.zeros((1, 1)), -1 / self._peak if self._peak else math.inf

    def atoms(self) -> tuple[Floats, Floats]:
        return place_atoms(0.0, np.zeros(self._size))


class Certain:
    """All but a vanishing mass can be inside."""

    def __init__(self, form: Canonical) -> None:
        self.probability, self._form = 1.0, form

    def certificate(self) -> tuple[Floats, float]:
        return np.ones((1, 1)), 0.0

    def atoms(self) -> tuple[Floats, Floats]:
        form, center = self._form, np.zeros(len(self._form.slope))
        norm = math.hypot(*form.slope.tolist())
        if form.constant <= 0 and norm and not (form.curvature > 0).any():
            uphill = form.slope / norm  # a step off the boundary, short of any crest
            center = uphill / max(1e5, -float(form.curvature @ uphill**2) / norm)
        return place_atoms(1.0, center, form)


class _HalfSpace:
    """Cantelli's inequality."""

    def __init__(self, form: Canonical) -> None:
        self._form, self._norm = form, math.hypot(*form.slope.tolist())
        self._distance = min(-form.constant / (2 * self._norm), 1e150)
        self.probability = float(half_space_bound(self._distance))

    def certificate(self) -> tuple[Floats, float]:
        steepness = self.probability * self._distance / self._norm
        line = np.append(steepness * self._form.slope, self.probability)
        return np.outer(line, line), steepness

    def atoms(self) -> tuple[Floats, Floats]:
        distance = self._distance + _CLEARANCE * (self._distance + 1) / 3
        return place_atoms(1.0, self._form.slope / self._norm * distance)


class _Touching:
    """q only touches 0. The best shift is then 0, so take a tiny one.

    The arrowhead has a single positive eigenvalue, in which all else is explicit.
    """

    def __init__(self, form: Canonical) -> None:
        self._crest = crest = form.crest()[0]
        # Any smaller, and rounding would decide whether the certificate holds.
        self._eigenvalue = -1e-12 * form.constant / float(1 + crest @ crest)
        self._vector = np.append(form.slope / (self._eigenvalue - form.curvature), 1.0)
        odds = float(crest @ self._vector[:-1])
        # So near the mean, the multiplier would be too large to check.
        self.probability = 1 / (1 + odds) if odds > _CLEARANCE / 10 else 1.0

    def certificate(self) -> tuple[Floats, float]:
        if self.probability == 1:
            return np.ones((1, 1)), 0.0
        unit = self._vector / np.linalg.norm(self._vector)
        return self.probability * np.outer(unit, unit), self.probability / self._eigenvalue

    def atoms(self) -> tuple[Floats, Floats]:
        return place_atoms(1.0, self._crest)


class Curved:
    def __init__(self, form: Canonical, tail: Tail) -> None:
        self.probability, self._form, self._tail = tail.probability, form, tail

    def certificate(self) -> tuple[Floats, float]:
        if self.probability == 1:
            return Certain(self._form).certificate()
        return self._tail.certificate(), self._tail.multiplier

    def atoms(self) -> tuple[Floats, Floats]:
        """Solve for ``q >= margin``, with the widest margin that costs only the clearance."""
        form, tail = self._form, self._tail
        peak, enough = form.peak(), self.probability * (1 - 2 * _CLEARANCE)
        margin = _CLEARANCE**0.5 * tail.scale
        if self.probability < 1 - _CLEARANCE:  # nearer to 1, the search may have stopped short
            margin = min(margin, _CLEARANCE / tail.multiplier)
        margin += form.noise
        while margin >= form.noise > 0:
            if peak > margin + form.noise:
                inner = solve_tail(form.curvature, form.slope, form.constant - margin)
                if inner is None:
                    return Certain(form).atoms()
                is_last = inner.probability < enough and margin < 8 * form.noise
                if is_last and _crest_holds(form) > inner.probability:
                    break  # the margin is higher than the ridge
                if inner.probability >= enough or is_last:
                    halfway = form._replace(constant=form.constant - margin / 2)
                    return place_atoms(*inner.worst_part(), halfway)
            margin /= 8
        return place_atoms(1.0, form.crest()[0])  # the region has no interior to speak of


def _crest_holds(form: Canonical) -> float:
    """The mass that one atom on the crest can put in the region."""
    point, height = form.crest()
    return float(height >= 0) / (1 + float(point @ point))
