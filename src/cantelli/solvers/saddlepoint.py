"""The probability that a quadratic in Gaussian variables is positive.

With K the cumulant generating function of q, ``P(q > 0)`` is the integral of
``exp(K(s)) / (2 pi i s)`` up any contour that crosses the real axis at some s > 0. Through
the saddle point the integrand barely oscillates, so tails keep their relative accuracy, and
on a hyperbola it dies so fast that the trapezoid rule needs only about a hundred nodes.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtr

from cantelli.model.arrays import Complexes, Flags, Floats, binary_scale
from cantelli.model.errors import CantelliError
from cantelli.solvers.canonical import Canonical

_FIRST_STEP = 0.08
_NEGLIGIBLE, _VISIBLE = math.log(1e-14), math.log(1e-9)
_UNDERFLOW = -750.0
_FARTHEST = 1e250
# Halving the step squares the error, so the result is far better than this.
_SETTLED = 1e-7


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
    saddle, width, skew = cumulants.saddle()

    def log_terms(u: Floats, bend: float) -> Complexes:
        sinh, cosh = np.sinh(u), np.cosh(u)
        path = saddle + width * (bend * (cosh - 1) + 1j * sinh)
        logs: Complexes = cumulants.log_integrand(path) + np.log(cosh - 1j * bend * sinh)
        return logs

    # The integrand dies to one side or the other, depending on which terms of q dominate.
    # That is nearly always the side of steepest descent, which the skew gives.
    contours = []
    for bend in (math.copysign(0.5, skew), math.copysign(0.5, -skew), 0.0):
        contours.append(_Contour(partial(log_terms, bend=bend)))
        if contours[-1].height + math.log(saddle) < _UNDERFLOW:  # Chernoff's bound
            return 0.0
        if contours[-1].roughness <= 2:
            break
    best = min(contours, key=lambda contour: contour.roughness)
    return math.exp(best.height + math.log(width * best.integral() / math.pi))


class _Contour:
    """The upper half of one path, followed until the integrand is negligible.

    Terms are relative to the one at the saddle, whose logarithm is ``height``.
    """

    def __init__(self, log_terms: Callable[[Floats], Complexes]) -> None:
        self._log_terms, logs = log_terms, np.empty(0, complex)
        self.roughness, self._halvings = math.inf, math.inf
        ends = np.empty(0, int)
        while not ends.size and len(logs) * _FIRST_STEP < 200:
            u = np.arange(len(logs), 2 * len(logs) + 44, dtype=np.float64) * _FIRST_STEP
            logs = np.append(logs, log_terms(u))
            self.height = float(logs[0].real)
            sizes = logs.real - self.height
            ends = np.flatnonzero((sizes < _NEGLIGIBLE) | (sizes > 10))
        if ends.size and sizes[ends[0]] < 0:
            logs = logs[: ends[0] + 1] - self.height
            self._terms = np.exp(logs)
            # Two sums that both step over whole waves can agree, and both be wrong.
            waves = np.abs(np.diff(logs.imag))[logs.real[:-1] > _VISIBLE].max() / (2 * math.pi)
            self._halvings = math.log2(max(1.5 * waves, 1))
            self.roughness = 2**self._halvings * math.exp(logs.real.max())

    def integral(self) -> float:
        """The trapezoid rule, with the step halved until it settles."""
        if self.roughness < math.inf:
            step, end = _FIRST_STEP, (len(self._terms) - 1) * _FIRST_STEP
            total = step * float(self._terms.real.sum() - 0.5)
            coarser = 2 * step * float(self._terms.real[::2].sum() - 0.5)
            for halvings in range(14):
                if halvings >= self._halvings and abs(total - coarser) <= _SETTLED * total:
                    return total
                logs = self._log_terms(np.arange(step / 2, end, step))
                between = np.exp(logs - self.height).real.sum()
                coarser, total, step = total, (total + step * float(between)) / 2, step / 2
        raise CantelliError("the Gaussian integral did not settle. Please report this problem.")


class _Cumulants:
    """``K(s) - log s``, for ``K(s) = c s + sum(2 b^2 s^2 / (1 - 2 a s) - log(1 - 2 a s) / 2)``."""

    def __init__(self, form: Canonical) -> None:
        self._curvature = form.curvature
        self._slopes, self._squares = np.abs(form.slope), form.slope**2
        self._sum_of_squares = float(form.slope @ form.slope)
        self._constant, self._stationary = form.constant, form.stationary
        self._vertices = self._squares / np.where(form.curvature == 0, np.inf, form.curvature)
        self._steepest = np.argsort(-np.abs(form.curvature))

    def log_integrand(self, s: Complexes) -> Complexes:
        rest = 1 - np.multiply.outer(2 * s, self._curvature.astype(complex))
        inverse, linear = np.reciprocal(rest), self._constant
        reach = float(abs(s[-1]))
        if reach * (abs(self._constant) + reach * self._sum_of_squares) > 1e3:
            # Far out a term is linear in s. It joins the constant first, or the two would cancel.
            far = np.multiply.outer(2 * np.abs(s), np.abs(self._curvature)) > 1
            linear = self._intercept(far) + (inverse * far) @ self._vertices
            inverse[far] = 0
        quadratic = inverse @ self._squares
        logs = np.log(np.abs(rest)).sum(axis=1) + 1j * np.angle(rest).sum(axis=1)
        total: Complexes = s * (linear + 2 * s * quadratic) - logs / 2 - np.log(s)
        return total

    def _intercept(self, far: Flags) -> Any:
        # Steepest first, or a gentle vertex is lost beside one that cancels the constant. Any
        # rounding that differs between rows is magnified by s.
        vertices = (far * self._vertices)[..., self._steepest]
        intercept = np.subtract.reduce(vertices, axis=-1, initial=self._constant)
        if self._stationary is None:
            return intercept
        sizes = np.abs(self._vertices)
        from_stationary = self._stationary + (~far * self._vertices).sum(axis=-1)
        return np.where(far @ sizes > ~far @ sizes, from_stationary, intercept)

    def saddle(self) -> tuple[float, float, float]:
        """The minimum on the positive axis, roughly, with the width and skew of the peak there.

        Everything is relative to s, which near the end of the support can be 1e200.
        """
        highest = float(self._curvature.max())
        low, high = 0.0, min(0.5 / highest, _FARTHEST) if highest > 0 else _FARTHEST
        mean = self._constant + float(self._curvature.sum())
        variance = float(2 * self._curvature @ self._curvature + 4 * self._sum_of_squares)
        s = min((math.sqrt(mean**2 + 4 * variance) - mean) / (2 * variance), high / 2)  # if normal
        stride = 2.0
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
            newton, middle = s * (1 - float(rate * width**2)), math.sqrt(low) * math.sqrt(high)
            if newton > 1.3 * s and high > 100 * low:  # Newton crawls here, so stride out
                s, stride = min(low * stride, middle), min(stride**2, 1e20)
            elif low < newton < high:
                s = newton
            else:
                s = middle or high / 2
        skew = pulls @ (pulls**2 + 12 * pushes**2 * inverse) - 2
        return s, float(width * s), float(skew)
