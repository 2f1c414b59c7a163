"""A mixture of Gaussians that lands on the boundaries of several quadratic regions.

Tilting a standard normal by ``exp(s q - K(s))`` leaves a Gaussian, and the s at which
``K'(s) = 0`` gives q a mean of 0 under it. Any s is valid: a poor one only adds noise.
"""

import math

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.frontier import rising_root

# Past this tilt, s q and K(s) would cancel to nothing.
_STEEPEST = 1e10
_AT_ONCE = 4096  # points, which then stay in the processor's cache


class TiltedRegions:
    """The regions in canonical form, each with its share of the mixture."""

    def __init__(self, forms: list[Canonical], shares: Floats) -> None:
        forms = [
            form.divided_by(max(math.hypot(*form.slope.tolist()), np.abs(form.curvature).max()))
            for form in forms
        ]
        self._shares = shares
        self._constants = np.array([form.constant for form in forms])
        self._curvatures = np.array([form.curvature for form in forms])
        self._rotations: list[Floats] = []
        # Signs are fixed, so that the order of the features does not change the points.
        if self._curvatures.any():
            self._slopes = np.abs([form.slope for form in forms])
            for form in forms:
                rotation = np.eye(len(form.slope)) if form.rotation is None else form.rotation
                self._rotations.append(rotation * np.where(form.slope < 0, -1.0, 1.0))
        else:  # half-spaces see only the span of their normals
            normals = [f.slope if f.rotation is None else f.rotation @ f.slope for f in forms]
            spanned = np.asarray(np.linalg.qr(np.transpose(normals), mode="r"))
            self._slopes = spanned.T * np.where(spanned.diagonal() < 0, -1.0, 1.0)
            self._curvatures = np.zeros_like(self._slopes)
        self.dimension: int = self._slopes.shape[1]

    def sample(self, uniform: Floats, normal: Floats) -> tuple[Integers, Floats]:
        """For each point: how many regions hold it, and the logarithm of its weight."""
        tilts = self._tilts()
        precisions = 1 - 2 * tilts[:, None] * self._curvatures
        means = 2 * tilts[:, None] * self._slopes / precisions
        cumulants = tilts * (self._constants + np.vecdot(means, self._slopes))
        cumulants -= np.log(precisions).sum(axis=1) / 2

        bounds, roots = np.cumsum(self._shares)[:-1], np.sqrt(precisions)
        hits, log_weights = np.empty(len(normal), np.intp), np.empty(len(normal))
        for start in range(0, len(normal), _AT_ONCE):
            block = slice(start, start + _AT_ONCE)
            parts = bounds.searchsorted(uniform[block])
            values = self._values(normal[block] / roots[parts] + means[parts], parts)
            hits[block] = np.count_nonzero(values > 0, axis=0)
            values *= tilts[:, None]
            values += (np.log(self._shares) - cumulants)[:, None]
            top = values.max(axis=0)
            log_weights[block] = -top - np.log(np.exp(values - top).sum(axis=0))
        return hits, log_weights

    def _values(self, points: Floats, parts: Integers) -> Floats:
        """Each q at each point, which comes in the coordinates of its own part."""
        if not self._rotations:
            values: Floats = 2 * self._slopes @ points.T + self._constants[:, None]
            return values
        for part, rotation in enumerate(self._rotations):
            chosen = np.flatnonzero(parts == part)
            points[chosen] = points[chosen] @ rotation.T
        values = np.empty((len(self._rotations), len(points)))
        for part, rotation in enumerate(self._rotations):
            turned = points @ rotation
            values[part] = turned @ (2 * self._slopes[part]) + self._constants[part]
            values[part] += np.square(turned, out=turned) @ self._curvatures[part]
        return values

    def _tilts(self) -> Floats:
        if not self._rotations:
            return np.asarray(-self._constants / 4).clip(0)

        def tilted_mean(log_tilts: Floats) -> Floats:
            s = np.exp(log_tilts)[:, None]
            inverse = 1 / (1 - 2 * s * self._curvatures)
            terms = inverse * (self._curvatures + 2 * s * self._slopes**2 * (1 + inverse))
            means: Floats = np.arcsinh(self._constants + terms.sum(axis=1))
            return means

        steepest = 0.4999 / self._curvatures.max(axis=1).clip(0.5 / _STEEPEST)
        tilts: Floats = np.exp(
            rising_root(tilted_mean, np.full(len(steepest), -20.0), np.log(steepest))
        )
        return tilts
