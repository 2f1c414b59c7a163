"""A region in its simplest coordinates, where the worst-case and Gaussian solvers start."""

import math
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, Integers, rounding
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.solvers.eigen import eigh

# Eigenvalues this far below the terms that made them have lost digits, and are redone.
_SMALL = 1e-6


class Canonical(NamedTuple):
    """``q = sum(curvature * z**2 + 2 * slope * z) + constant``, for z of mean 0 and covariance I.

    ``x = mean + factor @ rotation @ z``. A linear q needs no rotation, and has None.
    """

    curvature: Floats
    slope: Floats
    constant: float
    rotation: Floats | None = None

    def negated(self) -> "Canonical":
        return Canonical(-self.curvature, -self.slope, -self.constant, self.rotation)

    def summit(self) -> Floats | None:
        """The point nearest the mean at which q is largest, or None if q is unbounded above."""
        if len(self.curvature) and self.curvature[self.curvature.argmax()] > 0:
            return None
        flat = self.curvature == 0
        if self.slope[flat].any():
            return None
        return -self.slope / np.where(flat, 1.0, self.curvature)

    def peak(self) -> float:
        """The supremum of q. One that rounding can't tell from 0 is exactly 0."""
        summit = self.summit()
        if summit is None:
            return math.inf
        peak = self.constant + float(self.slope.dot(summit))
        return 0.0 if abs(peak) <= self.noise else peak

    @property
    def noise(self) -> float:
        """The rounding error of q near its boundary."""
        return rounding(0) * abs(self.constant)


def canonical_form(region: Region) -> Canonical:
    """Whiten and diagonalise. A term smaller than its own rounding error becomes exactly 0."""
    q, whitening = region.q, region.moments.whitening
    factor, deviations = whitening.factor, whitening.deviations
    constant, gradient, terms = q.expand(region.moments.mean)

    if q.A is None or not whitening.rank:
        slope = gradient.dot(factor) * 0.5
        if whitening.rank < q.dimension:
            slope = _denoised(slope, np.abs(gradient).dot(np.abs(factor)), q.dimension)
        form = Canonical(np.zeros(len(slope)), slope, constant)
    else:
        curvature, rotation = eigh(factor.T.dot(q.A).dot(factor))
        form = Canonical(curvature, gradient.dot(factor).dot(rotation) * 0.5, constant, rotation)
        scale = float(np.abs(q.A).dot(deviations).dot(deviations))
        small = np.abs(curvature) <= _SMALL * scale
        if np.count_nonzero(small):
            _redo_small_terms(form, np.flatnonzero(small), q.A, gradient, factor)
        if curvature[-1] <= _SMALL * scale:
            form = _redo_peak(form, Quadratic.about(0 * gradient, q.A, gradient, constant), factor)

    # A class that sits on a closed boundary, as far as rounding can tell, is inside.
    on_boundary = -rounding(q.dimension) * terms <= constant < 0 and not region.strict
    if on_boundary and not (form.slope.any() or form.curvature.any()):
        return form._replace(constant=0.0)
    return form


def _redo_small_terms(
    form: Canonical, small: Integers, A: Floats, gradient: Floats, factor: Floats
) -> None:
    """Recompute small eigenvalues in place, in the features' own units (Rayleigh-Ritz).

    ``eigh`` errs by a fraction of the largest eigenvalue. That would drown a feature with
    a tiny variance, and would turn a flat direction into one that curves up.
    """
    assert form.rotation is not None
    size, largest = len(A), np.abs(form.curvature).max()
    axes = factor @ form.rotation[:, small]
    curvature, turn = eigh(axes.T @ A @ axes)
    form.rotation[:, small] = form.rotation[:, small] @ turn
    axes = axes @ turn
    lengths = np.abs(axes)
    terms = np.sum(lengths * (np.abs(A) @ lengths), axis=0)
    form.curvature[small] = curvature = _denoised(curvature, terms + rounding(size) * largest, size)
    slope, terms = gradient @ axes * 0.5, np.abs(gradient) @ lengths + np.abs(form.slope).max()
    form.slope[small] = np.where(curvature == 0, _denoised(slope, terms, size), slope)


def _redo_peak(form: Canonical, centered: Quadratic, factor: Floats) -> Canonical:
    """Where q barely reaches 0, settle whether it does by evaluating it at its summit."""
    summit = form.summit()
    if summit is None or form.rotation is None:
        return form
    rise = float(form.slope @ summit)
    if abs(form.constant + rise) > _SMALL * rise:
        return form
    peak, _, terms = centered.expand(factor @ (form.rotation @ summit))
    if abs(peak) <= rounding(0) * terms / 4:
        peak = 0.0
    return form._replace(constant=peak - rise)


def _denoised(values: Floats, terms: Floats, size: int) -> Floats:
    return np.where(np.abs(values) <= rounding(size) * terms, 0.0, values)
