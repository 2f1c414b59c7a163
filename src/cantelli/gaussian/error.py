"""Errors of Gaussian classes: of a given rule, and of the best one."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from cantelli.gaussian.odds import likelier_rivals, pair_odds
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.rule import Rule
from cantelli.rules.convert import as_rule
from cantelli.rules.discriminant import lda
from cantelli.solvers.canonical import canonical_form
from cantelli.solvers.gaussian_union import UnionEstimate, gaussian_union
from cantelli.solvers.halton import REPLICATES
from cantelli.solvers.saddlepoint import gaussian_tail

# Points a class are fewer as the job grows. They never depend on the clock.
_WORK, _FEWEST, _MOST = 2**29, 4096, 200_000


@dataclass(frozen=True, eq=False)
class GaussianError:
    """An error under the Gaussian model: the prior-weighted sum of `per_class`.

    ``standard_error`` is that of the sampling which more than two classes need. It is 0
    where the value is exact.
    """

    value: float
    per_class: Floats
    labels: tuple[Hashable, ...] = field(repr=False)
    priors: Floats = field(repr=False)
    standard_error: float

    def __float__(self) -> float:
        return self.value

    def _repr_html_(self) -> str:
        from cantelli.report import bounds, html

        return html.fragment(bounds.gaussian_parts(self))


def gaussian_error(rule: object, classes: ClassMoments) -> GaussianError:
    """The error of a rule on Gaussian classes.

    The chance of losing to each rival is exact. Where a class has several, their overlap is
    sampled with a fixed seed, and small errors keep their relative accuracy.

    Parameters
    ----------
    rule : a Rule, a fitted estimator, or a Quadratic that picks the second class where positive
    classes : ClassMoments

    Examples
    --------
    >>> from cantelli import Quadratic
    >>> gaussian_error(Quadratic(None, 1, -2), ClassMoments([0, 5], [1, 1])).per_class.round(5)
    array([0.02275, 0.00135])
    """
    require_class_moments(classes)
    return sampled_error(as_rule(rule), classes, _MOST)


def sampled_error(rule: Rule, classes: ClassMoments, most_points: int) -> GaussianError:
    """`gaussian_error` from at most so many points a class."""
    mistakes = rule.mistakes(classes)
    classes.require_enough_rows()
    points = min(_points(classes, linear=rule.is_linear), most_points)
    errors = []
    for mistake in mistakes:
        regions = map(mistake.region, mistake.rivals)
        errors.append(gaussian_union(((canonical_form(r), r.strict) for r in regions), points))
    return _weighted(errors, classes)


def gaussian_bayes_error(classes: ClassMoments) -> GaussianError:
    """The least error of any rule on Gaussian classes, singular ones included.

    With more than two classes it is sampled, as `gaussian_error` is.

    Examples
    --------
    >>> round(float(gaussian_bayes_error(ClassMoments([70, 65], [16, 12.25]))), 6)
    0.251436
    >>> round(float(gaussian_bayes_error(ClassMoments([0, 2, 4], [1, 1, 1]))), 4)
    0.2115
    """
    require_class_moments(classes)
    classes.require_enough_rows()
    if len(classes) == 2 and classes.priors.all():  # one diagonalisation serves both
        odds = pair_odds(classes, 0, 1)
        tails = [gaussian_tail(odds[own], strict=not own) if odds else 0.0 for own in (0, 1)]
        return _weighted([UnionEstimate.exact(tail) for tail in tails], classes)

    first = classes.moments[0]
    shared = all(np.array_equal(each.covariance, first.covariance) for each in classes.moments)
    if shared and classes.priors.all() and first.whitening.rank == classes.dimension:
        return gaussian_error(lda(classes), classes)
    points = _points(classes, linear=False)
    errors = [
        gaussian_union(likelier_rivals(classes, own), points) if prior else UnionEstimate.exact(1.0)
        for own, prior in enumerate(classes.priors)
    ]
    return _weighted(errors, classes)


def _points(classes: ClassMoments, *, linear: bool) -> int:
    cost = len(classes) ** 2 * (2 if linear else classes.dimension + 2)
    return min(max(_WORK // cost, _FEWEST), _MOST)


def _weighted(errors: list[UnionEstimate], classes: ClassMoments) -> GaussianError:
    values, noise, unseen = (np.array(part) for part in zip(*errors, strict=True))
    # The classes share their points, so their noise is added replicate by replicate.
    departures = classes.priors @ noise / math.sqrt(REPLICATES * (REPLICATES - 1))
    standard_error = math.hypot(*departures.tolist(), classes.priors @ unseen)
    value = float(classes.priors @ values)
    return GaussianError(value, values, classes.labels, classes.priors, standard_error)
