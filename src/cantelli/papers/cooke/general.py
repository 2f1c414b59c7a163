"""Section 4: a bound for any quadratic and any moments."""

import math
from dataclasses import dataclass, field

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.papers.cooke.cases import Case, Surface, solve, surface_of
from cantelli.papers.cooke.reflection import Choices, choices_of_axis
from cantelli.solvers.canonical import Canonical, canonical_form

# More than the exact solver rounds up by, so that the two keep their order where they agree.
_SAFETY = 1 + 2e-12


@dataclass(frozen=True, eq=False)
class ReflectionBound:
    """An upper bound on ``P(q(X) >= 0)``: the least over all choices of the axis x1.

    Attributes
    ----------
    value : float
    surface, case : str
        Those of the symmetric problem that gave the value. See `SymmetricBound`.
    axes : (k, d) array
        Each candidate for x1, as weights on the features.
    by_axis : (k,) array
        The bound that each gives.
    """

    value: float
    surface: Surface
    case: Case
    axes: Floats = field(repr=False)
    by_axis: Floats = field(repr=False)

    def __float__(self) -> float:
        return self.value


def upper_bound(q: Quadratic, moments: Moments, *, whiten: bool = True) -> ReflectionBound:
    """Cooke's bound on ``P(q(X) >= 0)`` over all distributions with these moments.

    It is exact if some linear change of features makes the problem symmetric. Otherwise it
    is above `worst_case_probability`, which is always exact and costs no more.

    Parameters
    ----------
    whiten : bool
        By default the covariance is made the identity first, so that units don't matter.
        False rotates the features as they are, as the paper does.

    Examples
    --------
    >>> q = Quadratic([[0, 0], [0, 1]], [1, 0], -4)
    >>> bound = upper_bound(q, Moments([0, -0.5], [[1, 0], [0, 1]]))
    >>> round(float(bound), 4), bound.surface
    (0.4365, 'paraboloid')
    """
    region = Region(q, moments)
    moments.require_enough_rows()
    if not moments.whitening.rank:
        value, case, _ = solve(0.0, 0.0, canonical_form(region).constant, 0.0)
        return ReflectionBound(value, "linear", case, np.zeros((0, q.dimension)), np.zeros(0))
    axes, groupings = _whitened(region) if whiten else _rotated(region)
    choices = min(groupings, key=lambda each: min(each.extrema))
    values = np.minimum(_SAFETY * np.array([each.value for each in choices.extrema]), 1.0)
    best = int(values.argmin())
    others = np.repeat(choices.curvature, choices.sizes - (np.arange(len(values)) == best))
    surface = surface_of(choices.curvature[best], choices.slope[best], others)
    case = choices.extrema[best].case
    return ReflectionBound(float(values[best]), surface, case, choices.directions @ axes, values)


def _whitened(region: Region) -> tuple[Floats, list[Choices]]:
    form, inverse = canonical_form(region, cautious=True), region.moments.whitening.inverse
    axes = inverse if form.rotation is None else form.rotation.T @ inverse
    if form.peak() <= 0 and form.constant < 0:
        return axes, [_without_interior(form)]
    return axes, list(choices_of_axis(form, np.eye(len(axes))))


def _without_interior(form: Canonical) -> Choices:
    """A region that is empty, or is just q's crest, is symmetric about the way to the crest."""
    crest, bend = form.crest()[0], np.sign(form.curvature.min(keepdims=True))
    # Rounding moves the crest most along the flattest axes, so those count for a little less.
    blur = (_SAFETY - 1) * form.constant / float(1 + crest @ crest)
    crest *= np.sqrt(form.curvature / (form.curvature + blur))
    distance = math.hypot(*crest.tolist())
    if form.peak() < 0:
        extremum = solve(bend.item(), 0.0, -1.0, 0.0)
    else:
        extremum = solve(-1.0, 2 * distance, -distance * distance, 0.0)
    direction = crest / distance if distance else np.eye(len(crest))[0]
    curved = np.array([max(np.count_nonzero(form.curvature), 1)])
    return Choices(direction[None], [extremum], bend, np.array([distance]), curved)


def _rotated(region: Region) -> tuple[Floats, list[Choices]]:
    q, moments = region.q, region.moments
    size, factor = q.dimension, moments.whitening.factor
    form = canonical_form(Region(q, Moments(moments.mean, np.eye(size))))
    axes = np.eye(size) if form.rotation is None else form.rotation.T
    spread = axes @ factor

    # Where the features' units differ widely, eigenvectors are too coarse to rebuild q on the
    # widest of them. What they miss is measured, and covered by one more term.
    gradient, deviations = q.expand(moments.mean)[1], moments.whitening.deviations
    tilt = float(np.abs(gradient @ factor / 2 - form.slope @ spread).sum())
    tilt += rounding(size) * float(np.abs(gradient) @ deviations)
    excess = 2 * tilt  # as 2 z <= (z + 1)**2 - 1
    if q.A is not None:
        missed = factor.T @ q.A @ factor - (spread.T * form.curvature) @ spread
        excess += math.sqrt(len(missed)) * math.hypot(*np.hypot.reduce(missed).tolist())
        excess += rounding(size) * float(np.abs(q.A) @ deviations @ deviations)
    # Whether q touches 0 on the class's support shows only in the whitened form.
    form = form._replace(constant=max(form.constant, canonical_form(region).constant) - tilt)
    return axes, list(choices_of_axis(form, spread, excess))
