"""The accuracy that docs/methods.md promises, as comparisons."""

import numpy as np

from cantelli.model.drift import with_moments

EPS = np.finfo(float).eps
VALUE, LEAST = 1e-8, 1e-12  # as a share, of values down to the least
BRACKET = 1e-7
MANY_BRACKET, SINGULAR_BRACKET = 1e-6, 1e-4  # as shares


def blur(*moments):
    """How far last digits can move a result: a few roundings, times the condition number."""
    return 4 * EPS * max(each.dimension * _condition(each) for each in moments)


def _condition(moments):
    whitening = moments.unpadded().whitening
    if not whitening.rank:
        return 1.0
    varies = whitening.deviations > 0
    return np.linalg.cond(whitening.factor[varies] / whitening.deviations[varies, None]) ** 2


def steepness(q, moments, multiplier):
    """How far the last digits of a steep q can move its worst case.

    A region without interior has no best multiplier, and moves by the root of the rounding.
    """
    distances = np.abs(moments.mean - q.center) + moments.whitening.deviations
    return 64 * EPS * min(multiplier, EPS**-0.5) * q.terms(distances)


def assert_at_most(low, high, blur=0.0):
    low, high = float(low), float(high)
    assert low <= high + (VALUE + blur) * max(high, LEAST), f"{low!r} > {high!r}"


def assert_agree(first, second, blur=0.0):
    """Two brackets on one value overlap."""
    assert_at_most(first.lower, second.upper, blur)
    assert_at_most(second.lower, first.upper, blur)


def on_supports(classes):
    """The classes with no variance off their numerical supports.

    A witness may use the variance that rounding hides, which depends on the coordinates. One for
    these classes does not, so its `lower` holds in all coordinates.
    """
    return with_moments(classes, [each.unpadded() for each in classes.moments])


def hidden(*moments):
    """How far the deviation that rounding hides in a singular class can move a Bayes error."""
    singular = [each for each in moments if each.unpadded().whitening.rank < each.whitening.rank]
    return sum(each.whitening.padding**0.5 for each in singular)


def assert_narrow(bound, width):
    assert bound.upper - bound.lower <= width, f"wide: {bound.lower!r} to {bound.upper!r}"


def assert_proved(bound, width=BRACKET):
    assert bound.verify()
    assert_narrow(bound, width)
