"""Whether a measure has given moments, and one that does."""

from collections.abc import Iterable

from cantelli.model.errors import InputError, MomentError
from cantelli.model.moment_problem import MomentProblem
from cantelli.model.rationals import Real, Support
from cantelli.proofs.measure import Measure
from cantelli.univariate.atoms import any_atoms, rounded


def has_measure(
    moments: Iterable[Real] | MomentProblem, *, center: Real = 0.0, support: Support = None
) -> bool:
    """Whether some measure has the moments ``(m0, m1, ..., mn)``: Curto and Fialkow's test.

    The answer is exact for integers and Fractions. Floats count as singular if they are so to
    within rounding, and are refused if rounding has left too little of them to tell.
    `broken_condition` says why an answer is False.

    Parameters
    ----------
    moments : (m0, m1, ..., mn), or a MomentSequence
        The total mass m0 need not be 1.
    center : the point about which the moments are taken
    support : (low, high), optional
        Where the measure must lie, ends included. None or infinity leaves a side open.

    Examples
    --------
    >>> has_measure([1, 0, 1, 0, 1]), has_measure([1, 0, 0, 0, 1])
    (True, False)
    >>> has_measure([1, 0, 1], support=(0, None))
    False
    """
    return broken_condition(moments, center=center, support=support) is None


def broken_condition(
    moments: Iterable[Real] | MomentProblem, *, center: Real = 0.0, support: Support = None
) -> str | None:
    """Why no measure has these moments, or None if one does. See `has_measure` for the options.

    Examples
    --------
    >>> broken_condition([1, 2, 3])
    'the Hankel matrix is not positive semidefinite: the variance is negative'
    """
    return _as_problem(moments, center, support).failure


def representing_measure(
    moments: Iterable[Real] | MomentProblem, *, center: Real = 0.0, support: Support = None
) -> Measure:
    """A measure with these moments on the fewest points, all of them in the support.

    If there is none, the `MomentError` says which condition broke. The options are
    those of `has_measure`.

    Examples
    --------
    >>> measure = representing_measure([1, 0, 1, 0, 3, 0])
    >>> (measure.points**2).round(9), (6 * measure.weights).round(9)
    (array([3., 0., 3.]), array([1., 4., 1.]))
    """
    problem = _as_problem(moments, center, support)
    if problem.failure:
        raise MomentError(f"no measure has these moments: {problem.failure}.")
    return rounded(any_atoms(problem), problem)


def _as_problem(
    moments: Iterable[Real] | MomentProblem, center: Real, support: Support
) -> MomentProblem:
    if not isinstance(moments, MomentProblem):
        return MomentProblem(moments, center=center, support=support)
    if center or support is not None:
        raise InputError("a MomentSequence has its own center and support: pass neither.")
    return moments
