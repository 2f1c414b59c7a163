"""A mixture of Gaussians that lands on the boundaries of several quadratic regions.

Tilting a standard normal by ``exp(s q - K(s))`` leaves a Gaussian, and the s at which
``K'(s) = 0`` gives q a mean of 0 under it. Any s is valid: a poor one only adds noise.
Each point is ``mean + spread * z`` or its mirror image, which shares nearly all the work.
"""

import math
from collections.abc import Iterator

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.frontier import rising_root

# Past this tilt, s q and K(s) would cancel to nothing.
_STEEPEST = 1e10
# A block holds about so many numbers, which then stay in the processor's cache.
_AT_ONCE = 2**17

# For a block of points, the terms of each q that are even in z, and those that are odd.
type _Terms = Iterator[tuple[Floats, Floats]]


class TiltedRegions:
    """Regions in canonical form, each with a Gaussian that is tilted on to it."""

    def __init__(self, forms: list[Canonical]) -> None:
        forms = [
            form.divided_by(max(math.hypot(*form.slope.tolist()), np.abs(form.curvature).max()))
            for form in forms
        ]
        self._constants = np.array([form.constant for form in forms])[:, None]
        self._curvatures = np.array([form.curvature for form in forms])
        self._is_curved = self._curvatures.any()
        # Signs are fixed, so that the order of the features does not change the points.
        if self._is_curved:
            slopes, eye = np.array([form.slope for form in forms]), np.eye(len(forms[0].slope))
            axes = np.array([eye if form.rotation is None else form.rotation.T for form in forms])
            self._axes = axes * np.where(slopes < 0, -1.0, 1.0)[..., None]
            self._slopes = np.abs(slopes)
            self._tilts = self._balancing_tilts()
        else:  # half-spaces see only the span of their normals
            normals = [f.slope if f.rotation is None else f.rotation @ f.slope for f in forms]
            spanned = np.asarray(np.linalg.qr(np.transpose(normals), mode="r"))
            self._slopes = spanned.T * np.where(spanned.diagonal() < 0, -1.0, 1.0)
            self._curvatures = np.zeros_like(self._slopes)
            self._tilts = np.maximum(-self._constants / 4, 0.0)
        self._variances = 1 / (1 - 2 * self._tilts * self._curvatures)
        self._means = 2 * self._tilts * self._slopes * self._variances
        self.dimension: int = self._slopes.shape[1]

    def weights(self, normal: Floats, parts: Integers, unit: float) -> Iterator[Floats]:
        """Blocks of weights in ``unit``s: once if any region holds the point, and once for each.

        ``normal`` is (dimension, length, replicates), and the replicates run fastest in a block.
        Along the length, the rising ``parts`` say whose Gaussian each point is for.
        """
        levels = self._constants + np.vecdot(self._means, self._slopes)[:, None]
        cumulants = self._tilts * levels + np.log(self._variances).sum(axis=1, keepdims=True) / 2
        offsets = np.log(np.bincount(parts) / len(parts))[:, None] + math.log(unit) - cumulants
        for even, odd in (self._curved if self._is_curved else self._flat)(normal, parts):
            for values in even + odd, even - odd:
                counts = np.empty((2, values.shape[1]))
                counts[1] = (values > 0).sum(axis=0, dtype=np.int32)
                np.greater(counts[1], 0, out=counts[0])
                values *= self._tilts
                values += offsets
                with np.errstate(over="ignore"):
                    counts /= np.exp(values, out=values).sum(axis=0) + 1e-300
                yield counts

    def _flat(self, normal: Floats, parts: Integers) -> _Terms:
        size, length, replicates = normal.shape
        levels = self._constants + 2 * self._slopes @ self._means.T
        step = max(_AT_ONCE // (4 * len(levels) * replicates), 1)
        for start in range(0, length, step):
            even = levels[:, parts[start : start + step]].repeat(replicates, axis=1)
            yield even, 2 * self._slopes @ normal[:, start : start + step].reshape(size, -1)

    def _curved(self, normal: Floats, parts: Integers) -> _Terms:
        axes, curvatures, slopes = self._axes, self._curvatures[:, None], self._slopes[:, None]
        count, (size, _, replicates) = len(axes), normal.shape
        centers = (self._means[:, None] @ axes)[:, 0] @ axes.mT  # by q, then by part
        levels = self._constants + np.vecdot(2 * slopes + curvatures * centers, centers)
        gradients = 2 * (slopes + curvatures * centers) @ axes
        step = max(_AT_ONCE // (count * (size + 4) * replicates), 16)
        space = np.empty((count * size, min(step, len(parts)) * replicates))  # new pages are slow
        for part, run in enumerate(np.split(normal, np.flatnonzero(np.diff(parts)) + 1, axis=1)):
            frame = axes[part].T * np.sqrt(self._variances[part])
            gradient = gradients[:, part] @ frame
            for start in range(0, run.shape[1], step):
                z = run[:, start : start + step].reshape(size, -1)
                turned = np.matmul(axes.reshape(-1, size), frame @ z, out=space[:, : z.shape[1]])
                bends = curvatures @ np.square(turned, out=turned).reshape(count, size, -1)
                yield levels[:, part, None] + bends[:, 0], gradient @ z

    def _balancing_tilts(self) -> Floats:
        def tilted_mean(log_tilts: Floats) -> Floats:
            s = np.exp(log_tilts)
            inverse = 1 / (1 - 2 * s * self._curvatures)
            terms = inverse * (self._curvatures + 2 * s * self._slopes**2 * (1 + inverse))
            means: Floats = np.arcsinh(self._constants + terms.sum(axis=1, keepdims=True))
            return means

        steepest = 0.4999 / self._curvatures.max(axis=1, keepdims=True).clip(0.5 / _STEEPEST)
        tilts: Floats = np.exp(
            rising_root(tilted_mean, np.full_like(steepest, -20), np.log(steepest))
        )
        return tilts
