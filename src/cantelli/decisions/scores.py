"""The scores that a moments file can be asked about."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from cantelli.gaussian.threshold import gaussian_mean_and_sd
from cantelli.model.arrays import binary_scale
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.sample_summary import SampleMoments, as_sample
from cantelli.rules import lda, qda

type Detector = Literal["lda", "qda", "mahalanobis"]


class Score(NamedTuple):
    """A column, or a function ``q`` of the features, perhaps ``fitted`` to their moments."""

    name: str
    q: Quadratic | None = None
    features: tuple[str, ...] | None = None
    fitted: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The score is ``u'Au + b'u + c``, with ``u = x - center``."""
        if (q := self.q) is None:
            return {"name": self.name}
        return {
            "name": self.name,
            "features": self.features and list(self.features),
            "center": q.center.tolist(),
            "A": None if q.A is None else q.A.tolist(),
            "b": q.gradient.tolist(),
            "c": q.value,
        }


def fitted_score(detector: Detector, classes: Sequence[Moments]) -> Quadratic:
    """``classes`` has the negative class and perhaps, after it, the positive one."""
    quiet = classes[0]
    if detector == "mahalanobis":
        root = quiet.unpadded().whitening.inverse  # the padding is no variance to divide by
        return Quadratic.about(quiet.mean, root.T @ root, np.zeros(quiet.dimension), 0.0)
    if len(classes) < 2:
        raise InputError(f"{detector} needs two classes, and there is one. Try mahalanobis.")
    counts = None if quiet.count is None else [each.count or 0 for each in classes]
    means, covariances = [each.mean for each in classes], [each.covariance for each in classes]
    pair = ClassMoments(means, covariances, counts=counts)
    negative, positive = (lda if detector == "lda" else qda)(pair).scores
    return positive - negative


def as_one_feature(
    q: Quadratic, classes: Mapping[Hashable, Moments]
) -> tuple[Quadratic, dict[Hashable, Moments]]:
    """A linear score that was not fitted to these moments, as a feature of its own.

    One feature needs fewer rows, and has tighter limits. It is held in a unit in which its
    variance can't overflow, and the function that is returned takes it back to the score.
    """
    spreads = [gaussian_mean_and_sd(q, each) for each in classes.values()]
    unit = binary_scale(float(np.abs(spreads).max()))
    used = np.flatnonzero(q.gradient) if q.gradient.any() else slice(None)
    projected = {}
    for (label, features), (mean, sd) in zip(classes.items(), spreads, strict=True):
        moments = Moments(mean / unit, (sd / unit) ** 2, count=features.count, label=label)
        if features.count is not None:  # the skew and the rounding are those of the features
            sample = as_sample(features)
            moments = SampleMoments(moments, sample.summary, sample.row, used)
        projected[label] = moments
    return Quadratic(None, unit, 0), projected


def given_score(
    linear: Sequence[float] | None, quadratic: Sequence[float] | None, dimension: int
) -> Quadratic:
    """``x'Ax + b'x``, from b and the rows of A."""
    for name, values, size in (
        ("linear", linear, dimension),
        ("quadratic", quadratic, dimension**2),
    ):
        if values is not None and len(values) != size:
            raise InputError(
                f"--{name} needs {size} numbers for {dimension} features; got {len(values)}."
            )
    matrix = None if quadratic is None else np.reshape(quadratic, (dimension, dimension))
    return Quadratic(matrix, np.zeros(dimension) if linear is None else linear, 0.0)
