"""The probability that a quadratic in Gaussian variables is positive.

With K the cumulant generating function of q, ``P(q > 0)`` is the integral of
``exp(K(s)) / (2 pi i s)`` up any contour that crosses the real axis at some s > 0. Through
the saddle point the integrand barely oscillates, so tails keep their relative accuracy, and
on a hyperbola it dies so fast that the trapezoid rule needs only about a hundred nodes.
"""

import math
from typing import Any

import numpy as np
from scipy.special import ndtr

from cantelli.model.arrays import Complexes, Flags, Floats, binary_scale
from cantelli.model.errors import CantelliError
from cantelli.solvers.canonical import Canonical

_FIRST_STEP = 0.125
_NEGLIGIBLE = math.log(1e-16)
_UNDERFLOW = -750.0
_FARTHEST = 1e250
# Halving the step squares the error, so the result is far better than this.
_SETTLED = 1e-8


def gaussian_tail(form: Canonical, *, strict: bool) -> float:
    """``P(q >= 0)``, or ``P(q > 0)`` if strict, for standard normal z."""
    norm = 2 * math.hypot(*form.slope.tolist())
    if not form.curvature.any():
        if norm:
            return float(ndtr(form.constant / norm))
        return float(form.constant > 0 if strict else form.constant >= 0)
    scale = binary_scale(max(norm, float(np.abs(form.curvature).max())))
    if abs(form.constant) > 1e20 * scale:  # too many deviations away for any float
        return float(form.constant > 0)
    if form.constant + form.curvature.sum() > 0:
        return 1 - _small_tail(form.divided_by(-scale))
    return _small_tail(form.divided_by(scale))


def _small_tail(form: Canonical) -> float:
    if form.peak() <= 0:
        return 0.0
    cumulants = _Cumulants(form)
    saddle, width = cumulants.saddle()
    start = float(cumulants.log_integrand(np.array([complex(saddle)]))[0].real)
    if start + math.log(saddle) < _UNDERFLOW:  # Chernoff's bound
        return 0.0

    def log_terms(u: Floats, bend: float) -> Complexes:
        sinh, cosh = np.sinh(u), np.cosh(u)
        path = saddle + width * (bend * (cosh - 1) + 1j * sinh)
        logs: Complexes = cumulants.log_integrand(path) + np.log(cosh - 1j * bend * sinh)
        return logs - start

    def trace(bend: float) -> Complexes | None:
        """Terms up to the first negligible one; None if they grow instead."""
        logs = np.empty(0, complex)
        while len(logs) * _FIRST_STEP < 200:
            u = np.arange(len(logs), 2 * len(logs) + 40, dtype=np.float64) * _FIRST_STEP
            logs = np.append(logs, log_terms(u, bend))
            ends = np.flatnonzero((logs.real < _NEGLIGIBLE) | (logs.real > 30))
            if ends.size:
                return np.exp(logs[: ends[0]]) if logs[ends[0]].real < 0 else None
        return None

    # The integrand dies to one side or the other, depending on which terms of q dominate.
    contours = []
    for bend in (0.5, -0.5, 0.0):
        if (terms := trace(bend)) is not None:
            contours.append((np.abs(terms).sum(), bend, terms))
            if np.abs(terms).max() <= 1.5:
                break
    if contours:
        _, bend, terms = min(contours, key=lambda contour: contour[0])
        step, end = _FIRST_STEP, len(terms) * _FIRST_STEP
        total = step * (terms.real.sum() - 0.5)
        coarser = 2 * step * (terms.real[::2].sum() - 0.5)
        for _ in range(10):
            if abs(total - coarser) <= _SETTLED * total:
                return math.exp(start + math.log(width * total / math.pi))
            between = np.exp(log_terms(np.arange(step / 2, end, step), bend)).real.sum()
            coarser, total, step = total, (total + step * between) / 2, step / 2
    raise CantelliError("the Gaussian integral did not settle. Please report this problem.")


class _Cumulants:
    """``K(s) - log s``, for ``K(s) = c s + sum(2 b^2 s^2 / (1 - 2 a s) - log(1 - 2 a s) / 2)``."""

    def __init__(self, form: Canonical) -> None:
        self._curvature, self._slopes, self._squares = (
            form.curvature,
            abs(form.slope),
            form.slope**2,
        )
        self._constant, self._stationary = form.constant, form.stationary
        self._vertices = self._squares / np.where(form.curvature == 0, np.inf, form.curvature)

    def log_integrand(self, s: Complexes) -> Complexes:
        scaled = np.multiply.outer(2 * s, self._curvature)
        rest = 1 - scaled
        inverse = np.reciprocal(rest)
        # Far out a term is linear in s. It joins the constant first, or the two would cancel.
        far = np.abs(scaled) > 1
        linear = self._intercept(far) + (inverse * far) @ self._vertices
        quadratic = (inverse * ~far) @ self._squares
        logs = np.log(np.abs(rest)).sum(axis=1) + 1j * np.angle(rest).sum(axis=1)
        total: Complexes = s * (linear + 2 * s * quadratic) - logs / 2 - np.log(s)
        return total

    def _intercept(self, far: Flags) -> Any:
        # Not a matrix product: that may round each row differently, and s magnifies it.
        intercept = self._constant - (far * self._vertices).sum(axis=-1)
        if self._stationary is None:
            return intercept
        sizes = np.abs(self._vertices)
        from_stationary = self._stationary + (~far * self._vertices).sum(axis=-1)
        return np.where(far @ sizes > ~far @ sizes, from_stationary, intercept)

    def saddle(self) -> tuple[float, float]:
        """The minimum on the positive axis, roughly, and the width of the peak across it.

        Everything is relative to s, which near the end of the support can be 1e200.
        """
        highest = float(self._curvature.max())
        low, high = 0.0, min(0.5 / highest, _FARTHEST) if highest > 0 else _FARTHEST
        s, stride = min(0.5, high / 2), 3.0
        for _ in range(200):
            scaled = 2 * s * self._curvature
            inverse, far = 1 / (1 - scaled), np.abs(scaled) > 1
            pulls, pushes = scaled * inverse, np.minimum(s * inverse * self._slopes, 1e100)
            rate = s * self._intercept(far) + pulls.sum() / 2 - 1
            rate += (far * self._vertices * inverse) @ (s * inverse)
            rate += 2 * (~far * pushes**2) @ (2 - scaled)
            width = (pulls @ pulls / 2 + 4 * pushes**2 @ inverse + 1) ** -0.5
            if abs(rate) * width < 0.1 or high - low < 1e-9 * low:
                break
            low, high = (s, high) if rate < 0 else (low, s)
            newton = s * (1 - float(rate * width**2))
            if high > 100 * low > 0:  # too wide for Newton: stride out, or halve the exponent
                s, stride = (
                    min(low * stride, math.sqrt(low) * math.sqrt(high)),
                    min(stride**2, 1e20),
                )
            else:
                s = newton if low < newton < high else (low + high) / 2
        return s, float(width * s)
