"""Section III: lower bounds on the worst-case Bayes error, and the closed forms of the shift."""

from typing import Literal

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.checked import as_floats
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.class_sequences import ClassSequences, Sequences
from cantelli.model.errors import InputError
from cantelli.model.labels import Priors, guessing_error, require_two
from cantelli.papers.frigyik_gupta import overlap
from cantelli.papers.frigyik_gupta.overlap import LowerBound, Objective

_EQUAL = 1e-12


def lower_bound(
    classes: ClassMoments | Sequences,
    *,
    priors: Priors = None,
    form: Literal["sum", "min"] = "sum",
    shift: float | None = None,
) -> LowerBound:
    """The Bayes error that the classes can be sure to reach by sharing one point.

    This is Theorem III.1 for two moments, Corollary III.1 for three and Lemma III.2 for any
    number. For two classes and two moments it is the exact worst case.

    Parameters
    ----------
    classes : ClassMoments, or a list or mapping with one MomentSequence for each class
        Two classes in any dimension, or any number in one.
    priors : G numbers or a mapping by label, for sequences only
    form : "sum" or "min"
        With w each class's prior times its mass at the shared point, the theorem's first
        form is ``sum(w) - max(w)``, and its weaker second form is ``(G - 1) * min(w)``.
    shift : float, optional
        The shared point, in one dimension. The default is the best one.

    Examples
    --------
    >>> bound = lower_bound(ClassMoments([0, 3], [1, 4]))
    >>> round(bound.value, 9), round(bound.shift, 9)
    (0.25, 1.0)
    >>> from cantelli.univariate import MomentSequence
    >>> normals = [MomentSequence([1, 0, 1, 0, 3], center=mean) for mean in (0, 1)]
    >>> round(float(lower_bound(normals)), 4)
    0.3265
    """
    if not isinstance(form, str) or form not in ("sum", "min"):
        raise InputError(f"form must be 'sum' or 'min'; got {form!r}.")
    if shift is not None:
        if (point := as_floats(shift, "shift")).size != 1:
            raise InputError(f"shift must be one number; got {point.tolist()}.")
        shift = point.item()
    if not isinstance(classes, ClassMoments):
        given = ClassSequences(classes, priors)
        return overlap.of_sequences(given.sequences, _objective(given.priors, form), shift)

    if priors is not None:
        raise InputError("priors= goes with sequences. Give these priors to ClassMoments instead.")
    classes.require_enough_rows()
    if classes.dimension == 1:
        return overlap.of_two_moments(classes, _objective(classes.priors, form), shift)
    require_two(classes.labels, "with several features, lower_bound")
    if shift is not None:
        raise InputError(f"shift= takes one feature; got {classes.dimension}.")
    return overlap.of_two_classes(classes)


def equal_prior_shift(classes: ClassMoments) -> float:
    """The best shift for two equally likely classes: (III.2) and (III.3), in a stable form.

    It is the point that lies equally many deviations from both means.

    Examples
    --------
    >>> equal_prior_shift(ClassMoments([0, 3], [1, 4]))
    1.0
    """
    means, deviations = _equally_likely(classes, "equal_prior_shift")
    require_two(classes.labels, "equal_prior_shift")
    narrow, wide = np.argsort(deviations)
    share = deviations[narrow] / deviations.sum() if deviations.any() else 0.5
    return float(means[narrow] + share * (means[wide] - means[narrow]))


def midpoint_shift(classes: ClassMoments) -> float:
    """Halfway between the outermost means, for classes with equal priors and variances.

    It is the best shift for ``form="min"`` only. The first form can do far better elsewhere.

    Examples
    --------
    >>> midpoint_shift(ClassMoments([0, 1, 10], [1, 1, 1]))
    5.0
    """
    means, deviations = _equally_likely(classes, "midpoint_shift")
    if np.ptp(deviations) > _EQUAL * deviations.max():
        variances = classes.covariances.ravel().tolist()
        raise InputError(
            f"midpoint_shift needs equal variances; got {variances}. lower_bound takes any."
        )
    return float(means.min() / 2 + means.max() / 2)


def _objective(priors: Floats, form: str) -> Objective:
    if form == "sum":
        return lambda masses: guessing_error(masses * priors)
    return lambda masses: (len(priors) - 1) * (priors * masses).min(axis=-1)


def _equally_likely(classes: ClassMoments, job: str) -> tuple[Floats, Floats]:
    """The means and deviations of classes that have one feature and equal priors."""
    require_class_moments(classes)
    if classes.dimension != 1:
        raise InputError(f"{job} takes one feature; got {classes.dimension}.")
    if np.ptp(classes.priors) > _EQUAL:
        raise InputError(
            f"{job} needs equal priors; got {classes.priors.tolist()}. lower_bound takes any."
        )
    return classes.means[:, 0], np.sqrt(classes.covariances[:, 0, 0])
