"""Rules built from moments, and rules read from fitted models."""

from cantelli.rules.convert import from_estimator
from cantelli.rules.discriminant import lda, qda
from cantelli.rules.hyperplane import minimax

__all__ = ["from_estimator", "lda", "minimax", "qda"]
