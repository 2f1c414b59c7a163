"""The most probability that moments allow in a tail, or on a point."""

import math
from collections.abc import Iterable

from cantelli.model.errors import InputError
from cantelli.model.polynomial import Polynomial
from cantelli.model.rationals import Real, as_number
from cantelli.model.sequence import MomentSequence, as_sequence
from cantelli.proofs.bound import Bound
from cantelli.proofs.interval_claim import IntervalClaim
from cantelli.proofs.measure import Measure
from cantelli.proofs.shape_claim import Shape, ShapeClaim, check_shape
from cantelli.univariate.extremal import Extremal
from cantelli.univariate.shapes import ShapedTail


def worst_case_tail(
    sequence: MomentSequence | Iterable[Real], threshold: Real, *, shape: Shape | None = None
) -> Bound[Polynomial, Measure]:
    """The largest ``P(X >= threshold)`` over all distributions with these moments.

    Parameters
    ----------
    sequence : MomentSequence, or raw moments ``(1, m1, ..., mn)`` on the whole line
    shape : "symmetric", "unimodal" or "symmetric-unimodal", optional
        What else you know of the distribution. It goes with two moments, on the whole line.

    Examples
    --------
    Three deviations above the mean: from two moments, with a shape, and from a Gaussian's eight.

    >>> worst_case_tail([1, 0, 1], 3), worst_case_tail([1, 0, 1], 3, shape="unimodal")
    (Bound(upper=0.1), Bound(upper=0.0444444))
    >>> bound = worst_case_tail([1, 0, 1, 0, 3, 0, 15, 0, 105], 3)
    >>> bound, bound.verify()
    (Bound(upper=0.00749064), True)
    """
    sequence, point = as_sequence(sequence), as_number(threshold, "the threshold")
    if shape is not None:
        _require_shape(sequence, shape)
        if not sequence.fixing:  # a single point has every shape
            shaped = ShapedTail(sequence, point, shape)
            return Bound(shaped.probability, ShapeClaim(sequence, point, shape), shaped)
    solution = Extremal(sequence, point, tail=True)
    return Bound(solution.probability, IntervalClaim(sequence, point, math.inf), solution)


def largest_mass(
    sequence: MomentSequence | Iterable[Real], point: Real
) -> Bound[Polynomial, Measure]:
    """The largest ``P(X == point)`` over all distributions with these moments.

    Parameters
    ----------
    sequence : MomentSequence, or raw moments ``(1, m1, ..., mn)`` on the whole line

    Examples
    --------
    >>> largest_mass([1, 0, 1, 0, 3], 0)
    Bound(upper=0.666667)
    """
    sequence, where = as_sequence(sequence), as_number(point, "the point")
    solution = Extremal(sequence, where, tail=False)
    return Bound(solution.probability, IntervalClaim(sequence, where, where), solution)


def _require_shape(sequence: MomentSequence, shape: object) -> None:
    check_shape(shape)
    if sequence.order != 2 or sequence.support != (-math.inf, math.inf):
        raise InputError(
            f"a shape goes with the moments (1, m1, m2) and no support; got {sequence!r}. "
            "Bound the tail once with the shape and once with the rest, and take the smaller."
        )
