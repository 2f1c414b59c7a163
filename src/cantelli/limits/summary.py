"""Approximate limits from moments with counts, where there are no rows to resample.

The functions that take ``counts`` work on arrays, and leave it to their callers to check the
confidence, which may have been shared among many features.
"""

import math
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from cantelli.limits.binomial import check_confidence, share_limit
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import half_space_margin
from cantelli.model.moments import Moments
from cantelli.solvers.one_feature import FAR, beyond, in_units, overlap


def any_rule_limit(worst_case: float, moments: Moments, confidence: float) -> float | None:
    """A limit for every region at once."""
    check_confidence(confidence)
    if moments.count is None:
        return None
    return float(scaled_limit(worst_case, moments.whitening.varying, moments.count, confidence))


def half_space_limit(worst_case: float, moments: Moments, confidence: float) -> float | None:
    """A limit for a cut-off on one feature, or a half-space chosen without these rows."""
    check_confidence(confidence)
    if moments.count is None:
        return None
    return float(margin_limit(half_space_margin(worst_case), moments.count, confidence))


def one_feature_bayes_limit(classes: ClassMoments, confidence: float) -> float | None:
    check_confidence(confidence)
    if classes.counts is None:
        return None
    gap, deviations = np.ptp(classes.means, axis=0), np.sqrt(classes.covariances[:, 0])
    priors = highest_priors(classes, confidence)
    return float(overlap_limit(gap, deviations, classes.counts[:, None], priors, confidence)[0])


def highest_priors(classes: ClassMoments, confidence: float) -> Floats:
    """The priors or, where they are the shares of a sample, limits that hold for all at once."""
    if classes.counts is None or not classes.priors_from_counts:
        return classes.priors
    rows, size = classes.counts.sum(), len(classes)
    return np.array([share_limit(share, rows, confidence, size) for share in classes.priors])


def scaled_limit(worst_case: Any, varying: Any, counts: Any, confidence: float) -> Any:
    """If the true moment matrix is at most c times the sample's, so is every worst case.

    c comes from how far the smallest eigenvalue of a sample covariance tends to fall short.
    """
    room = 1 - (np.sqrt(varying) + math.sqrt(2) * ndtri(confidence)) / np.sqrt(counts)
    scaled = np.where(room > 0, in_units(worst_case, room**2), 1.0)
    return np.clip(scaled, _unseen(counts, confidence), 1.0)


def margin_limit(margin: Any, counts: Any, confidence: float) -> Any:
    """A limit on the mass past a cut-off that is ``margin`` sample deviations from the mean."""
    shrink, shift = _margin_error(counts, confidence)
    lowered = shrink * np.clip(margin, 0, FAR) - shift
    return np.maximum(beyond(lowered), _unseen(counts, confidence))


def overlap_limit(
    gap: Floats, deviations: Floats, counts: Any, priors: Floats, confidence: float
) -> Any:
    """A limit on the worst-case Bayes error of each single feature."""
    unseen = np.max(priors[:, None] * _unseen(counts, confidence), axis=0)
    widest = overlap(*_widened(gap, deviations, counts, confidence), priors)
    return np.minimum(np.maximum(widest, unseen), priors.min())


def disorder_limit(gap: Floats, deviations: Floats, counts: Any, confidence: float) -> Any:
    """A limit on how often a pair of rows is in the wrong order, which is 1 - AUC."""
    gap, deviations = _widened(gap, deviations, counts, confidence)
    unseen = _unseen(counts, confidence).max(axis=0)
    return np.maximum(beyond(in_units(gap, np.hypot(*deviations))), unseen)


def _widened(
    gap: Floats, deviations: Floats, counts: Any, confidence: float
) -> tuple[Floats, Floats]:
    """The moments under which every cut-off has its lowered margins."""
    shrink, shift = _margin_error(counts, confidence)
    deviations = in_units(deviations, shrink)
    return np.where(shrink.all(axis=0), gap - np.sum(shift * deviations, axis=0), 0), deviations


def _margin_error(counts: Any, confidence: float) -> tuple[Any, Any]:
    """A sample's margin of k deviations may be ``shrink * k - shift``, up to kurtosis 9."""
    distinct, places = np.unique(counts, return_inverse=True)  # the quantile is slow
    shift = (stdtrit(distinct - 1, confidence) / np.sqrt(distinct))[places]
    return np.maximum(1 - math.sqrt(2) * shift, 0), shift


def _unseen(counts: Any, confidence: float) -> Any:
    """The mass that a sample can miss altogether."""
    return -np.expm1(math.log1p(-confidence) / counts)
