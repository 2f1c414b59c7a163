"""Linear and quadratic discriminants: the best rules for Gaussian classes."""

import math

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule
from cantelli.model.whitening import JOINT_SLACK, Whitening, correlation_of, whiten

# A class without variance in some direction has no density. It gets this share of all
# classes' variance, which leaves a rule that picks it on its support and nowhere else.
_THIN = 1e-8
# A score that is finite, and never the largest.
NEVER = -1e100


def lda(classes: ClassMoments) -> Rule:
    """Linear discriminant analysis, unshrunk, for any number of classes.

    The covariances are pooled by their counts, or by the priors where there are none.

    Examples
    --------
    >>> lda(ClassMoments([0, 4], [1, 1], labels=["low", "high"])).predict([1.9, 2.1]).tolist()
    ['low', 'high']
    """
    require_class_moments(classes)
    root = pooled_root(classes)
    center = classes.priors @ classes.means
    means = (classes.means - center) @ root.T
    scores = [
        Quadratic.about(center, None, mean @ root, _log(prior) - mean @ mean / 2)
        for mean, prior in zip(means, classes.priors, strict=True)
    ]
    return Rule.named_like(classes, scores)


def qda(classes: ClassMoments) -> Rule:
    """Quadratic discriminant analysis, unshrunk, for any number of classes.

    Examples
    --------
    >>> qda(ClassMoments([0, 0], [1, 9], labels=["narrow", "wide"])).predict([-3, 0, 3]).tolist()
    ['wide', 'narrow', 'wide']
    """
    require_class_moments(classes)
    roots = _precision_roots([each.covariance for each in classes.moments], classes)
    scores = [
        gaussian_score(mean, root, log_determinant, prior)
        for mean, (root, log_determinant), prior in zip(
            classes.means, roots, classes.priors, strict=True
        )
    ]
    return Rule.named_like(classes, scores)


def gaussian_score(mean: Floats, root: Floats, log_determinant: float, prior: float) -> Quadratic:
    """The log posterior, up to a constant, of a Gaussian with precision ``root.T @ root``."""
    height = _log(prior) - log_determinant / 2
    return Quadratic.about(mean, root.T @ root / -2, np.zeros(len(mean)), height)


def pooled_covariance(classes: ClassMoments) -> Floats:
    weights = classes.priors if classes.counts is None else np.maximum(classes.counts - 1, 1)
    return np.tensordot(weights / weights.sum(), classes.covariances, axes=1)


def pooled_root(classes: ClassMoments) -> Floats:
    """The matrix that whitens the pooled covariance, on the features that say anything."""
    return _precision_roots([pooled_covariance(classes)], classes)[0][0]


def _precision_roots(
    covariances: list[Floats], classes: ClassMoments
) -> list[tuple[Floats, float]]:
    """For each covariance, a root of its inverse and its log determinant."""
    kept: Integers = np.arange(classes.dimension)
    lost = max(each.whitening.padding for each in classes.moments)
    whitenings = _whiten_all(covariances, kept, lost)
    if any(each.rank < len(kept) for each in whitenings):
        # Features that are constant, or follow from others, in all classes alike say nothing.
        gaps = classes.means - classes.means[0]
        total = classes.covariances.mean(axis=0) + gaps.T @ gaps / len(gaps)
        kept = whiten(*correlation_of(total), slack=JOINT_SLACK, lost=lost).pivots
        whitenings = _whiten_all(covariances, kept, lost)
        if any(each.rank < len(kept) for each in whitenings):
            within = classes.covariances.mean(axis=0).diagonal()
            # One class may have all of that variance, and its rounding may be float32's.
            thin = max(_THIN, JOINT_SLACK * lost * len(classes))
            padding = np.diag(thin * np.where(within > 0, within, total.diagonal()))
            whitenings = _whiten_all([each + padding for each in covariances], kept, lost)

    roots = []
    for each in whitenings:
        root = np.zeros((len(kept), classes.dimension))
        root[:, kept] = each.inverse
        roots.append((root, 2 * float(np.log(each.factor[each.pivots].diagonal()).sum())))
    return roots


def _whiten_all(covariances: list[Floats], kept: Integers, lost: float) -> list[Whitening]:
    return [whiten(*correlation_of(each[np.ix_(kept, kept)]), lost=lost) for each in covariances]


def _log(prior: float) -> float:
    return math.log(prior) if prior else NEVER
