"""Approximate limits from moments with counts, where there are no rows to resample.

The functions that take an `Allowance` work on arrays, and leave it to their callers to check the
confidence, which may have been shared among many features.
"""

import math
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from cantelli.limits.binomial import check_confidence, share_limit
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import drift_factor, half_space_margin
from cantelli.model.moments import Moments
from cantelli.model.sample_summary import Allowance, as_sample
from cantelli.solvers.one_feature import FAR, beyond, in_units, overlap


def any_rule_limit(worst_case: float, moments: Moments, confidence: float) -> float | None:
    """A limit for every region at once."""
    check_confidence(confidence)
    if moments.count is None:
        return None
    allowance = _class_allowance(moments)
    return float(scaled_limit(worst_case, moments.whitening.varying, allowance, confidence))


def half_space_limit(worst_case: float, moments: Moments, confidence: float) -> float | None:
    """A limit for a cut-off on one feature, or a half-space chosen without these rows."""
    check_confidence(confidence)
    if moments.count is None:
        return None
    return float(margin_limit(half_space_margin(worst_case), _class_allowance(moments), confidence))


def one_feature_bayes_limit(classes: ClassMoments, confidence: float) -> float | None:
    check_confidence(confidence)
    if classes.counts is None:
        return None
    fields = np.array([_class_allowance(each) for each in classes.moments]).T[..., None]
    counts, kurtosis = fields[:2]
    lengths = fields[2:] * np.sqrt(classes.covariances[:, 0])
    allowance = Allowance(counts, kurtosis, *lengths)
    gap = np.ptp(classes.means, axis=0)
    return float(overlap_limit(gap, allowance, highest_priors(classes, confidence), confidence)[0])


def highest_priors(classes: ClassMoments, confidence: float) -> Floats:
    """The priors or, where they are the shares of a sample, limits that hold for all at once."""
    if classes.effective_counts is None or not classes.priors_from_counts:
        return classes.priors
    return share_limits(classes.priors, classes.effective_counts, confidence)


def share_limits(shares: Floats, counts: Any, confidence: float) -> Floats:
    """Upper limits on the classes' shares of the population, which hold for all at once."""
    rows = float(np.min(counts / shares))  # the total, or less if some class's rows are dependent
    return np.array([share_limit(share, rows, confidence, len(shares)) for share in shares])


def scaled_limit(worst_case: Any, varying: Any, allowance: Allowance, confidence: float) -> Any:
    """If the true moment matrix is at most c times the given one, so is every worst case.

    With d varying features, sampling error gives ``c = 1 / (1 - sqrt(d / n) - z e)^2``. The first
    term is the shortfall of a sample covariance's least eigenvalue, and e is `_sd_error`.
    Rounding is a small drift, and multiplies c by the factor of that drift.
    """
    counts, _, sds, mean_rounding, sd_rounding = allowance
    rounding = drift_factor(in_units(mean_rounding, sds), 1 + in_units(sd_rounding, sds))
    # The floor makes the product large where an SD was rounded to 0, and the worst case with it.
    unrounded = np.maximum(worst_case, 1 / FAR) * rounding
    shrink = 1 - np.sqrt(varying / counts) - ndtri(confidence) * _sd_error(allowance)
    scaled = np.where(shrink > 0, in_units(unrounded, shrink**2), 1.0)
    return np.clip(scaled, _unseen_mass(counts, confidence), 1.0)


def margin_limit(distance: Any, allowance: Allowance, confidence: float) -> Any:
    """A limit on the mass past a cut-off that lies this far from the given mean."""
    shrink, shift = _margin_error(allowance, confidence)
    least_distance = np.clip(distance, 0, FAR) - allowance.mean_rounding
    margin = in_units(least_distance, allowance.sds + allowance.sd_rounding)
    return np.maximum(beyond(shrink * margin - shift), _unseen_mass(allowance.counts, confidence))


def overlap_limit(gap: Floats, allowance: Allowance, priors: Floats, confidence: float) -> Any:
    """A limit on the worst-case Bayes error of each single feature. ``priors`` may be limits."""
    unseen = np.max(priors[:, None] * _unseen_mass(allowance.counts, confidence), axis=0)
    widest = overlap(*_widened(gap, allowance, confidence), priors)
    return np.minimum(np.maximum(widest, unseen), min(priors.min(), 0.5))


def disorder_limit(gap: Floats, allowance: Allowance, confidence: float) -> Any:
    """A limit on how often a pair of rows is in the wrong order, which is 1 - AUC."""
    gap, deviations = _widened(gap, allowance, confidence)
    unseen = _unseen_mass(allowance.counts, confidence).max(axis=0)
    return np.maximum(beyond(in_units(gap, np.hypot(*deviations))), unseen)


def _unseen_mass(counts: Any, confidence: float) -> Any:
    """The mass that a sample can miss altogether: ``1 - (1 - confidence)^(1 / n)``."""
    return -np.expm1(math.log1p(-confidence) / counts)


def _class_allowance(moments: Moments) -> Allowance:
    """For any score of one class, in units of the score's SD. Its most skewed feature counts."""
    sample = as_sample(moments)
    summary = sample.summary
    kurtosis = summary.kurtosis[sample.columns]
    varies = summary.varies[sample.columns]
    if varies.any():  # a constant beside other features adds nothing to any score
        kurtosis = kurtosis[varies]
    roundings = [0.0, 0.0]
    if summary.is_rounded:  # such moments are those of one feature
        printed = np.array([summary.mean_rounding[sample.row], summary.sd_rounding[sample.row]])
        roundings = in_units(printed, summary.sds[sample.row]).max(axis=1).tolist()
    return Allowance(moments.count, kurtosis.max(), 1.0, *roundings)


def _widened(gap: Floats, allowance: Allowance, confidence: float) -> tuple[Floats, Floats]:
    """The gap and the SDs under which every cut-off has its lowered margins."""
    shrink, shift = _margin_error(allowance, confidence)
    deviations = in_units(allowance.sds + allowance.sd_rounding, shrink)
    least_gap = gap - np.sum(allowance.mean_rounding + shift * deviations, axis=0)
    return np.where(shrink.all(axis=0), least_gap, 0), deviations


def _margin_error(allowance: Allowance, confidence: float) -> tuple[Any, Any]:
    """A sample's margin of k SDs may be as little as ``shrink * k - shift`` in the population.

    With Student's quantile t, ``shrink = 1 - t e`` for e = `_sd_error`, and
    ``shift = t / sqrt(n)`` for the mean. Adding them allows for any correlation of the two.
    """
    distinct = np.unique(allowance.counts)  # the quantile is slow
    t = stdtrit(distinct - 1, confidence)[distinct.searchsorted(allowance.counts)]
    return np.maximum(1 - t * _sd_error(allowance), 0), t / np.sqrt(allowance.counts)


def _sd_error(allowance: Allowance) -> Any:
    """The relative standard error of a sample's SD, by the delta method."""
    return np.sqrt((allowance.kurtosis - 1) / (4 * allowance.counts))
