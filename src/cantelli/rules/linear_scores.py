"""One linear score for each of many classes, chosen for its worst case."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import half_space_bound
from cantelli.model.quadratic import Quadratic
from cantelli.rules.discriminant import NEVER, lda, pooled_root
from cantelli.solvers.soft_minimax import soft_minimax

# The mean of this power of the class errors is a smooth form of the largest.
_SOFT_MAXIMUM = 16


def safest_scores(classes: ClassMoments, *, total: bool) -> Sequence[Quadratic]:
    """The stand-in can't give a hopeless class up, so LDA and guessing get their chance too."""
    size, priors = len(classes), classes.priors
    found = (
        _searched(classes, priors, 1)
        if total
        else _searched(classes, np.full(size, 1 / size), _SOFT_MAXIMUM)
    )

    def badness(scores: Sequence[Quadratic]) -> list[float]:
        errors = _pairwise_bounds(scores, classes).sum(axis=1).clip(max=1)
        ranked = [priors @ errors] if total else np.sort(errors)[::-1]
        return [round(float(each), 9) for each in ranked]

    best = min(found, lda(classes).scores, key=badness)
    if total and priors @ _pairwise_bounds(best, classes).max(axis=1) > 1 - priors.max():
        return [Quadratic(None, np.zeros(classes.dimension), prior) for prior in priors]
    return best


class LeadMoments(NamedTuple):
    """How far each class's linear score is above its rivals', on that class. Indexed so.

    The ``means`` are lowered by the scores' rounding, so that no lead is made of noise. The
    ``gaps`` are how far each lead falls from the class's mean to the rival's.
    """

    normals: Floats
    means: Floats
    covariances: Floats
    gaps: Floats

    @classmethod
    def of(cls, scores: Sequence[Quadratic], classes: ClassMoments) -> Self:
        own, centers = np.arange(len(scores))[:, None], classes.means
        rivals = own[:-1, 0] + (own[:-1, 0] >= own)
        gradients = np.array([score.gradient for score in scores])
        normals = gradients[own] - gradients[rivals]
        spreads = np.sqrt(classes.covariances.diagonal(axis1=1, axis2=2))
        values = np.column_stack([each.on_rows(centers) for each in scores])
        terms = [each.terms(np.abs(centers - each.center) + spreads) for each in scores]
        noise = rounding(classes.dimension) * np.column_stack(terms)
        return cls(
            normals,
            (values - noise)[own, own] - (values + noise)[own, rivals],
            normals @ classes.covariances @ normals.mT,
            np.vecdot(normals, centers[own] - centers[rivals]),
        )

    @property
    def variances(self) -> Floats:
        return self.covariances.diagonal(axis1=1, axis2=2).clip(0)


def _pairwise_bounds(scores: Sequence[Quadratic], classes: ClassMoments) -> Floats:
    """Cantelli's bound for each class and rival. A class's worst case is within their sum."""
    leads = LeadMoments.of(scores, classes)
    means, deviations = leads.means, np.sqrt(leads.variances)
    bounds: Floats = half_space_bound(
        means / np.maximum(deviations, 1e-100 * np.abs(means) + 1e-300)
    )
    return bounds


def _searched(classes: ClassMoments, weights: Floats, power: float) -> list[Quadratic]:
    """Scores that keep ``weights @ worst_cases**power`` low. A class without weight never wins."""
    center = weights @ classes.means
    scores = [Quadratic.about(center, None, np.zeros(classes.dimension), NEVER)] * len(classes)
    root = pooled_root(classes)
    # No linear rule tells classes with one mean apart, so the weightiest stands for them.
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    kept = np.sort(order[np.unique(classes.means[order], axis=0, return_index=True)[1]])
    found = np.zeros((1, len(root) + 1))
    if len(kept) > 1:
        means = (classes.means[kept] - center) @ root.T
        found = soft_minimax(means, root @ classes.covariances[kept] @ root.T, weights[kept], power)
    for index, row in zip(kept, found, strict=True):
        scores[index] = Quadratic.about(center, None, row[:-1] @ root, row[-1])
    return scores
