"""A region in its simplest coordinates, where the worst-case and Gaussian solvers start."""

import math
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Flags, Floats, Integers, rounding
from cantelli.model.errors import InputError
from cantelli.model.exact import accurate_product
from cantelli.model.linalg import eigh
from cantelli.model.region import Region

# Eigenvalues this far below the terms that made them have lost digits, and are redone.
SMALL = 1e-6
# A crest within this share of q's depth at the mean is a near miss, or tops a thin ridge.
NEAR = 1e-3
# So many deviations from its center, q is better evaluated from the mean.
_FAR = 1e4


class Canonical(NamedTuple):
    """``q = sum(curvature * z**2 + 2 * slope * z) + constant``, for z of mean 0 and covariance I.

    ``x = mean + factor @ rotation @ z``. A linear q needs no rotation, and has None.
    ``stationary`` is q's value where its gradient is 0, if that is known better than the
    other terms give it.
    """

    curvature: Floats
    slope: Floats
    constant: float
    rotation: Floats | None = None
    stationary: float | None = None

    def divided_by(self, scale: float) -> Canonical:
        curvature, slope, constant, rotation, stationary = self
        stationary = None if stationary is None else stationary / scale
        return Canonical(curvature / scale, slope / scale, constant / scale, rotation, stationary)

    def minus(self, level: float) -> Canonical:
        stationary = None if self.stationary is None else self.stationary - level
        return self._replace(constant=self.constant - level, stationary=stationary)

    def grown(self, scale: float) -> Canonical:
        """The form when every deviation is so many times larger."""
        return self._replace(curvature=self.curvature * scale**2, slope=self.slope * scale)

    def moved(self, move: Floats) -> Canonical:
        """The form about another mean."""
        slope = self.slope + self.curvature * move
        return self._replace(
            slope=slope, constant=self.constant + float((slope + self.slope) @ move)
        )

    def unrotated(self, points: Floats) -> Floats:
        """A point, or rows of them, in the class's whitened coordinates."""
        return points if self.rotation is None else points @ self.rotation.T

    def crest(self) -> tuple[Floats, float]:
        """The top of q along the axes on which it curves down, and its height there.

        A height that rounding can't tell from 0 is exactly 0.
        """
        point = -self.slope / np.where(self.curvature < 0, self.curvature, np.inf)
        height = self.constant + float(self.slope.dot(point))
        return point, 0.0 if abs(height) <= self.noise else height

    def peak(self) -> float:
        """The supremum of q."""
        rises = len(self.curvature) and self.curvature[self.curvature.argmax()] > 0
        if rises or self.slope[self.curvature == 0].any():
            return math.inf
        return self.crest()[1] if self.stationary is None else self.stationary

    @property
    def noise(self) -> float:
        """The rounding error of q near its boundary."""
        return rounding(0) * abs(self.constant)


@np.errstate(over="ignore", invalid="ignore")  # that is refused, or only a crest out of reach
def canonical_form(region: Region, *, cautious: bool = False) -> Canonical:
    """Whiten and diagonalise. A term smaller than its own rounding error becomes exactly 0.

    A worst case must be ``cautious``, which keeps such terms where they could raise it.
    """
    q, whitening = region.q, region.moments.whitening
    factor, deviations = whitening.factor, whitening.deviations
    constant, gradient = q.expand(region.moments.mean)
    slope = gradient.dot(factor) * 0.5
    terms = 0.0 if q.A is None else float(np.abs(q.A).dot(deviations).dot(deviations))
    if not math.isfinite(4 * (abs(constant) + math.hypot(*slope.tolist()) + terms)):
        raise InputError(
            "the score is too large for a float within a deviation of the mean: scale it down."
        )

    if q.A is None or not whitening.rank:
        if whitening.rank == q.dimension:
            return Canonical(np.zeros(len(slope)), slope, constant)
        slope = _denoised(slope, np.abs(gradient).dot(np.abs(factor)), q.dimension)
        return _redo_peak(Canonical(np.zeros(len(slope)), slope, constant), region)

    curvature, rotation = region.spectrum()
    form = Canonical(curvature, slope.dot(rotation), constant, rotation)
    small, sizes, raw = SMALL * terms, np.abs(curvature), None
    if sizes[sizes.argmin()] <= small:
        form, raw = _redo_small_terms(form, np.flatnonzero(sizes <= small), region, gradient)
    if curvature[-1] > small:
        return form
    steep = curvature < -small
    form = _redo_peak(_redo_ridge(form, steep, region), region)
    if raw is None or not cautious or (region.strict and form.peak() == 0):  # a tie needs its zeros
        return form
    raw = _redo_ridge(raw, steep, region)
    if not _would_show(raw, form):
        return form
    return raw._replace(constant=max(raw.constant, form.constant))  # a near miss stays a touch


def _redo_small_terms(
    form: Canonical, small: Integers, region: Region, gradient: Floats
) -> tuple[Canonical, Canonical]:
    """Recompute small eigenvalues in the features' own units (Rayleigh-Ritz).

    ``eigh`` errs by a fraction of the largest eigenvalue. That would drown a feature with
    a tiny variance, and would turn a flat direction into one that curves up. Terms that
    rounding can't tell from 0 are 0 in the first form. The second keeps such slopes and rises.
    """
    q, moments = region.q, region.moments
    assert q.A is not None and form.rotation is not None
    curvature, slope, rotation = form.curvature.copy(), form.slope.copy(), form.rotation.copy()
    axes = moments.whitening.factor @ rotation[:, small]
    bends, turn = eigh(axes.T @ accurate_product(q.A, axes, moments.whitening.deviations))
    size, lengths = q.dimension, np.abs(axes) @ np.abs(turn)
    axes, rotation[:, small] = axes @ turn, rotation[:, small] @ turn

    pulls = np.abs(q.A) @ lengths
    terms = np.sum(lengths * pulls, axis=0) + rounding(size) * np.abs(curvature).max()
    curvature[small] = clear = _denoised(bends, terms, size)
    slope[small] = tilts = gradient @ axes * 0.5
    raw = Canonical(curvature.copy(), slope.copy(), form.constant, rotation)
    raw.curvature[small] = np.maximum(bends, clear)
    terms = np.abs(gradient) @ lengths + np.abs(moments.mean - q.center) @ pulls
    terms += np.abs(slope).max()
    slope[small] = np.where(clear == 0, _denoised(tilts, terms, size), tilts)
    return Canonical(curvature, slope, form.constant, rotation), raw


def _redo_ridge(form: Canonical, steep: Flags, region: Region) -> Canonical:
    """Where q is a ridge, make the form exact on its top instead of at the mean.

    ``eigh`` errs by a fraction of the steepest curvature, which may be more than the ridge's
    height. From a point on the ridge, the region has no length along the steep axes to show it.
    """
    point = -form.slope / np.where(steep, form.curvature, np.inf)
    if not 0 < form.slope.dot(point) < -2 * form.constant:  # the region ends far from the top
        return form
    q, moments, factor = region.q, region.moments, region.moments.whitening.factor
    assert q.A is not None and form.rotation is not None
    step = factor @ (form.rotation @ point)
    offset = moments.mean - q.center + step
    distances = np.abs(offset)
    if (distances > _FAR * moments.whitening.deviations).any():
        height, gradient = q.recentered(moments.mean).stepped(step)
        distances += np.abs(step)
    else:
        height, gradient = q.stepped(offset)
    slope = gradient @ factor @ form.rotation * 0.5
    # A slope along the ridge shows here, though the steep sides drowned it at the mean.
    if (flat := (form.curvature == 0) & (form.slope == 0)).any():
        lengths = np.abs(factor @ form.rotation[:, flat])
        terms = (np.abs(q.gradient) + 2 * np.abs(q.A) @ distances) @ lengths
        terms += (np.abs(gradient) @ np.abs(factor)).sum() / SMALL  # the axes' own error
        slope[flat] = _denoised(slope[flat], terms, q.dimension)
    return form._replace(slope=slope, constant=height).moved(-point)


def _redo_peak(form: Canonical, region: Region) -> Canonical:
    """Where q barely reaches 0, settle whether it does by evaluating it at its crest.

    A miss so narrow that no proof of it would survive rounding counts as a touch: the safe side.
    """
    if form.peak() == math.inf:
        return form
    q, moments = region.q, region.moments
    point, height = form.crest()
    step = moments.whitening.factor @ form.unrotated(point)
    centered = q.recentered(moments.mean)
    offset = moments.mean - q.center + step
    own_terms, centered_terms = q.terms(np.abs(offset)), centered.terms(np.abs(step))
    doubt = rounding(0) * (own_terms + 4 * centered_terms)
    if abs(height) > max(-SMALL * form.constant, doubt):
        return form

    first_height = height
    height, across = centered.stepped(step) if centered_terms < own_terms else q.stepped(offset)
    # Rounding also tilts a singular class's support, across which q may still have a slope.
    terms = min(own_terms, centered_terms) + float(np.abs(across) @ np.abs(step))
    tie = rounding(0) * terms / 4 if region.strict else 0.0
    if -doubt <= height <= tie:
        height = 0.0
    if moments.whitening.rank == q.dimension:  # then q's center is a point that X can reach
        height = max(height, q.value)
    if min(first_height, height) > NEAR * abs(form.constant):
        return form  # the doubt came of a far crest, and working back would spoil the constant
    if height < first_height < (1 + NEAR) * height:  # either may be the better: take the safe one
        return form._replace(stationary=height)
    return form._replace(constant=height - float(form.slope.dot(point)), stationary=height)


def _would_show(raw: Canonical, form: Canonical) -> bool:
    """Whether the terms that were taken for 0 could raise a bound. They may well be real.

    They move it by about their share of the crest's height. Where that is 0, they move it by
    the root of their share of the gentlest fall.
    """
    dropped = np.maximum(raw.curvature - form.curvature, np.abs(raw.slope - form.slope))
    gentlest = -form.curvature[form.curvature < 0].max(initial=-math.inf)
    return bool(dropped.max() > (1e-9 * abs(form.crest()[1]) or 1e-13 * gentlest))


def _denoised(values: Floats, terms: Floats, size: int) -> Floats:
    return np.where(np.abs(values) <= rounding(size) * terms, 0.0, values)
