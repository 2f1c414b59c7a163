"""The trade-off between two classes' worst-case errors, in one diagonalisation.

For each h in (0, 1), the hyperplane with normal ``(h S0 + (1 - h) S1)^-1 (mean1 - mean0)``
touches an ellipsoid of each class at one point. These hyperplanes hold every best rule,
and those points every worst overlap. h is passed as its logit, to keep both ends sharp.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.solvers.lanes import larger, root, smaller, some, where


class Frontier(NamedTuple):
    """Two classes with diagonal covariances. Leading axes hold independent problems."""

    gap: Floats
    first: Floats
    second: Floats

    def normal(self, logit: Any) -> Floats:
        """The normal, scaled so that the touching point is ``first * normal`` from mean0."""
        normal: Floats = self.gap / (self.first + self.second * np.exp(-logit)[..., None])
        return normal

    def moves(self, logit: float) -> Floats:
        """The way from each mean to the touching point."""
        return np.array([self.first, -self.second * np.exp(-logit)]) * self.normal(logit)

    def squared_distances(self, logit: Any) -> tuple[Any, Any]:
        """The squared Mahalanobis distance from each mean to the touching point."""
        squares = self.normal(logit) ** 2
        return np.vecdot(squares, self.first), np.vecdot(squares, self.second) * np.exp(-2 * logit)

    def balance(self, first_prior: Any, second_prior: Any, *, edge: float = 1e-10) -> Any:
        """The logit at which ``prior / (1 + distance**2)`` is the same for both classes.

        The search stops within ``edge`` of either end, which costs at most that share of the value.
        """
        tilt = np.log(first_prior / second_prior)

        def excess(logit: Any) -> Any:
            first, second = self.squared_distances(logit)
            return np.log((1 + first) / (1 + second)) - tilt

        middle = tilt + np.zeros(self.gap.shape[:-1])
        return rising_root(excess, middle + np.log(edge), middle - np.log(edge))

    def overlap(self, first_prior: Any, second_prior: Any) -> Any:
        """The worst-case Bayes error, from above."""
        logit = self.balance(first_prior, second_prior)
        first, second = self.squared_distances(logit)
        odds = first_prior / second_prior * np.exp(-logit)
        bracket = (odds * (1 + first) / first_prior + (1 + second) / second_prior) / (1 + odds)
        return np.minimum(1 / bracket, np.minimum(first_prior, second_prior))

    def padded(self) -> Frontier:
        """Add a trace of variance, so that a class without any is safe just off its mean."""
        trace = 1e-30 * np.vecdot(self.gap, self.gap)[..., None]
        return Frontier(self.gap, self.first + trace, self.second + trace)

    def least_total(self, priors: Floats) -> tuple[float, float]:
        """`least_totals` of a single problem."""
        logit, total = self.least_totals(*priors)
        return float(logit), float(total)

    def least_totals(self, first_prior: Any, second_prior: Any) -> tuple[Any, Any]:
        """The logit with the least prior-weighted error, and that error.

        The error is not convex in h, so a grid finds the valley and finer grids its floor.
        """
        padded, logit = self.padded(), np.zeros(self.gap.shape[:-1])
        moves = np.linspace(-60.0, 60.0, 961)
        for _ in range(7):
            first, second = padded.squared_distances(np.add.outer(moves, logit))
            totals = first_prior / (1 + first) + second_prior / (1 + second)
            logit, step = logit + moves[totals.argmin(axis=0)], moves[1] - moves[0]
            moves = np.linspace(-step, step, 33)
        return logit, totals.min(axis=0)

    def keeping(self, margin: float) -> Any:
        """The logit that keeps the first class so many deviations from the hyperplane.

        If the second mean is nearer than that, it is the end with the first class's own normal.
        """
        padded, end = self.padded(), np.full(self.gap.shape[:-1], 35.0)
        return rising_root(
            lambda logit: np.log(padded.squared_distances(logit)[0] / margin**2), -end, end
        )

    def cut(self, logit: Any) -> tuple[Floats, Any]:
        """The normal that rises by 1 from mean to mean, and the hyperplane's share of that way."""
        padded = self.padded()
        normal = padded.normal(logit)
        first, second = np.vecdot(normal**2, padded.first), np.vecdot(normal**2, padded.second)
        share = first / (first + second * np.exp(-logit))
        return normal / np.vecdot(normal, self.gap)[..., None], share


def rising_root(rising: Callable[[Any], Any], low: Any, high: Any) -> Any:
    """Where each rising function crosses 0, or else its nearer end (Ridders' method).

    SciPy's root finders take one problem at a time, or add a tenth of a second to start-up.
    """
    at_low, at_high = rising(low), rising(high)
    low, high = where(at_high <= 0, high, low), where(at_low >= 0, low, high)
    at_low, at_high = smaller(at_low, -1e-150), larger(at_high, 1e-150)
    for _ in range(60):
        middle = (low + high) / 2
        at_middle = rising(middle)
        guess = middle - (middle - low) * at_middle / root(at_middle**2 - at_low * at_high)
        at_guess = rising(guess)
        if not some((abs(at_guess) >= 1e-12) & (high - low >= 1e-12)):
            break
        for point, value in ((middle, at_middle), (guess, at_guess)):
            low, at_low = where(value < 0, (point, value), (low, at_low))
            high, at_high = where(value > 0, (point, value), (high, at_high))
    return guess
