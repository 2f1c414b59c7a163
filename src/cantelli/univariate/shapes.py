"""The worst tail of a symmetric or unimodal distribution, from its mean and variance."""

import math
from fractions import Fraction

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError
from cantelli.model.polynomial import Number, Polynomial
from cantelli.model.rationals import slop
from cantelli.model.sequence import MomentSequence
from cantelli.proofs.measure import Measure
from cantelli.proofs.shape_claim import Shape, UniformMixture

# At or below the mean, all but this share can sit on the mean.
_ESCAPING = 1e-10
_NEAREST, _FARTHEST = 1e-150, 1e150


def shaped_tail(k: Floats | float, shape: Shape) -> Floats:
    """The most mass that lies k or more deviations above the mean."""
    squares = np.square(k)
    if shape == "symmetric":
        tail = 0.5 / np.maximum(squares, 1.0)
    elif shape == "unimodal":
        tail = np.maximum(4 / 9, 1 - squares / 3) / (1 + squares)
    else:
        far = 2 / (9 * np.maximum(squares, 1.0))
        tail = np.where(3 * squares >= 4, far, (1 - k / math.sqrt(3)) / 2)
    return np.where(k > 0, tail, 1.0)


class ShapedTail:
    """Solves for ``k = (threshold - mean) / deviation``, and maps the proof back."""

    def __init__(self, sequence: MomentSequence, threshold: Number, shape: Shape) -> None:
        self._sequence, self._threshold, self._shape = sequence, threshold, shape
        self._gap = Fraction(threshold) - sequence.origin
        # A symmetric law's tail doubles at the mean, which rounding must not hide.
        noise = sequence.allowance(Polynomial([-sequence.center, 1]))
        if 0 < self._gap <= noise + slop(sequence.center) + slop(threshold):
            self._gap = Fraction(0)
        k = sequence.standard(threshold) * (sequence.unit / sequence.deviation)
        if k > _FARTHEST:
            raise InputError(f"the threshold is more than {_FARTHEST:g} deviations above the mean.")
        self._k = k
        self.probability = float(shaped_tail(max(k, _NEAREST), shape)) if self._gap > 0 else 1.0

    def certificate(self) -> Polynomial:
        gap, deviation = self._gap, Fraction(self._sequence.deviation)
        if gap <= 0:
            return Polynomial([1])
        if self._shape == "symmetric":
            f = Polynomial([0, 0, 1 / (2 * gap**2)] if self._k > 1 else [0.5])
        elif self._shape == "unimodal":
            line = Polynomial([deviation**2, gap]) / (deviation**2 + gap**2)
            f = line * line
        else:
            reach = max(3 * gap / 2, Fraction(math.sqrt(3)) * deviation)
            bend = 3 * gap / (4 * reach)
            f = Polynomial([Fraction(1, 2) - bend, 0, bend / reach**2])
        return f.substituted(-self._sequence.origin)

    def witness(self) -> Measure:
        k = max(self._k, _NEAREST)
        if self._gap > 0 and self._shape == "unimodal":
            # An atom on the mode, and a uniform law that starts there.
            reach, cantelli = 1.5 * (k + 1 / k), 1 / (1 + k * k)
            if 3 * k * k >= 5:
                mode, far, weight = -1 / k, reach - 1 / k, 4 / 3 * cantelli
            else:
                mode, far, weight = k, k - reach, 4 / 3 * k * k * cantelli
            points = self._points([mode, far])
            return UniformMixture(points, np.array([1 - weight, weight]), float(points[0]))

        # An atom on the mean, and atoms or uniform laws on both sides.
        uniform = self._shape != "symmetric"
        least = math.sqrt(3) if uniform else 1.0
        far = max(1.5 * k if uniform else k, least) if self._gap > 0 else least / _ESCAPING**0.5
        side = (least / far) ** 2 / 2
        points, weights = self._points([-far, 0.0, far]), np.array([side, 1 - 2 * side, side])
        return (
            UniformMixture(points, weights, float(points[1]))
            if uniform
            else Measure(points, weights)
        )

    def _points(self, standard: list[float]) -> Floats:
        mean, deviation = self._sequence.origin, Fraction(self._sequence.deviation)
        mean = mean if self._gap else Fraction(self._threshold)
        exact = [
            self._threshold if z == self._k else mean + Fraction(z) * deviation for z in standard
        ]
        return np.array(exact, float)

    def limit(self, confidence: float, fixed_rule: bool) -> None:
        return None
