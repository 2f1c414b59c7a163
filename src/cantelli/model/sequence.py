"""The first moments of one variable."""

import contextlib
import math
import numbers
from collections.abc import Iterable
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Floats
from cantelli.model.checked import as_rows
from cantelli.model.errors import InputError, MomentError
from cantelli.model.moment_problem import MomentProblem
from cantelli.model.polynomial import Polynomial, nearest_float, power_sums
from cantelli.model.rationals import Real, Support, as_number, as_support, require_order
from cantelli.model.recurrence import Recurrence

_BLOCK = 2**15  # rows whose powers stay in the cache


class MomentSequence(MomentProblem):
    """The moments ``E[(X - center)**j]`` of a distribution, for j from 0 to n.

    Parameters
    ----------
    moments : (1, m1, ..., mn)
        Integers, Fractions and Decimals are exact. Floats are refused if their last digits
        would decide a result, as raw ones do for a narrow variable far from 0.
    center : the point about which the moments are taken
    support : (low, high), optional
        Where the variable lies, ends included. None or infinity leaves a side open.

    Examples
    --------
    >>> MomentSequence([1, 0, 0.01, 0, 0.0003], center=10, support=(0, None))
    MomentSequence(order=4, mean=10, deviation=0.1, support=(0, inf))
    """

    count: int | None = None

    def __init__(
        self, moments: Iterable[Real], *, center: Real = 0.0, support: Support = None
    ) -> None:
        super().__init__(moments, center=center, support=support)
        mass = self._numerators[0]
        if not self.order or abs(mass - self._denominator) * 10**9 > self._denominator:
            raise InputError(
                "the moments of a distribution are (1, m1, ..., mn), starting with m0 = 1; "
                f"got {self.order + 1} numbers, from {nearest_float(self.moments[0]):.10g}."
            )
        if self.failure:
            raise MomentError(f"no distribution has these moments: {self.failure}.")
        if mass != self._denominator:
            self._denominator, self.recurrences, self.fixing = mass, [], None
            self._solve()
        if self.errors:
            self.require_precise(self._doubt())
            vanishes = self.deviation and self.order * math.log2(self.unit) < -1020
            if vanishes or math.inf in self.errors:  # their rounding is no float
                raise InputError(
                    f"moments up to order {self.order} of a variable of size {self.unit:.0e} lie "
                    "beyond the range of floating point: rescale it, or pass exact moments."
                )

    def _doubt(self) -> float:
        if not self.fixing:
            return max(each.elimination.doubt for each in self.recurrences)
        elimination = self.fixing.elimination
        if not elimination.blur or not all(each.elimination.ratios for each in self.recurrences):
            return elimination.doubt
        varies = self.recurrences[0].couplings  # a point mass has no scale to judge a blur by
        return max(elimination.doubt, elimination.blur / self.unit**2) if varies else math.inf

    @classmethod
    def from_samples(cls, x: ArrayLike, order: int, *, support: Support = None) -> Self:
        """The moments of the samples themselves, each of which weighs 1 / n.

        Parameters
        ----------
        x : (n,) array
        order : the highest moment to keep
        support : (low, high), optional
            Where the variable can lie. Every sample must.

        Examples
        --------
        >>> MomentSequence.from_samples([1, 2, 3, 6], 4)
        MomentSequence(order=4, mean=3, deviation=1.87083)
        """
        if isinstance(order, bool) or not isinstance(order, numbers.Integral) or order < 1:
            raise InputError(f"order must be a whole number, 1 or more; got {order!r}.")
        require_order(order)
        samples, given = as_rows(x, width=1)[:, 0], np.ravel(x)
        low, high = as_support(support)
        if not len(samples):
            raise InputError("there are no samples.")
        if given.dtype.kind == "O" or (given.dtype.kind in "iu" and np.abs(samples).max() >= 2**53):
            samples = np.array([as_number(each, "a sample") for each in given], object)
        for extreme in np.array([samples.min(), samples.max()], samples.dtype).tolist():
            if not low <= extreme <= high:
                raise InputError(f"a sample is {extreme}, outside the support {support}.")
        sequence = None
        if samples.dtype == float:
            with contextlib.suppress(InputError, FloatingPointError), np.errstate(all="raise"):
                center = float(samples.mean())
                sequence = cls(_mean_powers(samples, center, order), center=center, support=support)
        if sequence is None or sequence.fixing:  # floats can't tell; whole numbers can
            if len(samples) > _BLOCK:  # if a few are too much work, don't wait for the sums of all
                MomentProblem(_exact_moments(samples[: 2 * order], order))
            sequence = cls(_exact_moments(samples, order), support=support)
        sequence.count = len(samples)
        return sequence

    @property
    def mean(self) -> float:
        return nearest_float(self.origin)

    @property
    def deviation(self) -> float:
        """The standard deviation; infinite if only the mean is given."""
        if self.order < 2:
            return math.inf
        return (*self.recurrences[0].couplings, 0.0)[0] * self.unit

    @property
    def blocks(self) -> list[Recurrence]:
        """The recurrences that limit a part of the distribution. On an interval two suffice."""
        return self.recurrences[-2:]

    def most_expectation(self, f: Polynomial) -> float:
        """The mean of f. Moments that are singular to within rounding may hide a little more."""
        hidden = self.allowance(f) if self.fixing and f.degree > 0 else 0.0
        return nearest_float(self.expectation(f)) + hidden

    def require_enough_rows(self) -> None:
        """Refuse sample moments that fix the distribution only for want of rows."""
        if self.count is not None and self.count <= max(self.order // 2, 1):
            raise MomentError(
                f"{self.order} moments of {self.count} samples leave no distribution but the "
                "samples themselves, so any bound would be far too low. Use a lower order."
            )

    def __repr__(self) -> str:
        low, high = self.float_support
        bounded = f", support=({low:g}, {high:g})" * (high < math.inf or low > -math.inf)
        deviation = f", deviation={self.deviation:.6g}" * (self.order > 1)
        return f"MomentSequence(order={self.order}, mean={self.mean:.6g}{deviation}{bounded})"


def as_sequence(sequence: object) -> MomentSequence:
    """A checked sequence. A plain list is taken for raw moments on the line."""
    if not isinstance(sequence, MomentSequence):
        return MomentSequence(sequence)  # type: ignore[arg-type]
    sequence.require_enough_rows()
    return sequence


def _mean_powers(samples: Floats, center: float, order: int) -> list[float]:
    sums = np.empty((order, -(-len(samples) // _BLOCK)))
    for block, start in enumerate(range(0, len(samples), _BLOCK)):
        offsets = samples[start : start + _BLOCK] - center
        powers = np.ones_like(offsets)
        for j in range(order):
            powers *= offsets
            sums[j, block] = powers.sum()
    return [1.0, *(sums.sum(axis=1) / len(samples)).tolist()]


def _exact_moments(samples: Floats, order: int) -> list[Fraction]:
    values, counts = np.unique(samples, return_counts=True)
    return [each / len(samples) for each in power_sums(values.tolist(), counts.tolist(), order)]
