"""Lemma III.1: with means alone, the Bayes error can be as bad as always guessing."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Floats
from cantelli.model.checked import as_floats
from cantelli.model.errors import InputError
from cantelli.model.labels import Priors, as_priors, guessing_error
from cantelli.proofs.overlap import bayes_error
from cantelli.proofs.witness import Witness


@dataclass(frozen=True, eq=False)
class SharedAtom:
    """One two-point distribution for each class, and their Bayes error."""

    value: float
    witness: tuple[Witness, ...] = field(repr=False)

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True, eq=False)
class WideUniforms:
    """The (G, 2) ends of one uniform distribution for each class, and their Bayes error."""

    value: float
    intervals: Floats = field(repr=False)

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True, eq=False)
class MeansOnlyBound:
    """The worst-case Bayes error ``1 - max(priors)``, which both constructions approach."""

    value: float
    means: Floats = field(repr=False)
    priors: Floats = field(repr=False)

    def shared_atom(self, epsilon: float) -> SharedAtom:
        """Mass ``epsilon`` at the origin in every class. The error is at least that share."""
        share = as_floats(epsilon, "epsilon")
        if share.ndim or not 0 < share < 1:
            raise InputError(f"epsilon must be one number between 0 and 1; got {epsilon!r}.")
        weights = np.array([share, 1 - share])
        pairs = np.stack([np.zeros_like(self.means), self.means / weights[1]], axis=1)
        witness = tuple(Witness(points, weights) for points in pairs)
        return SharedAtom(bayes_error(witness, self.priors), witness)

    def wide_uniforms(self, width: float) -> WideUniforms:
        """Uniform distributions on ``mean +- width * prior``, in one dimension."""
        scale = as_floats(width, "width")
        if scale.ndim or not scale > 1e-300 * np.abs(self.means).max():
            raise InputError(
                f"width must be one positive number, over 1e-300 of the means; got {width!r}."
            )
        if self.means.shape[1] != 1:
            raise InputError(f"wide_uniforms takes one feature; got {self.means.shape[1]}.")
        reach = np.outer(self.priors, [-1, 1])
        # Every prior-weighted density has the same height, so each overlap is lost in full.
        ends = (self.means - self.means[0]) / scale + reach
        low, high = ends[np.argsort(ends[:, 0])].T
        covered = np.minimum(np.maximum.accumulate(high)[:-1], high[1:]) - low[1:]
        return WideUniforms(float(np.maximum(covered, 0).sum() / 2), self.means + scale * reach)

    def __float__(self) -> float:
        return self.value


def means_only_bound(means: ArrayLike, *, priors: Priors = None) -> MeansOnlyBound:
    """The worst-case Bayes error of classes that are known by their means alone.

    Parameters
    ----------
    means : (G, d) array, or G numbers in one dimension
    priors : G numbers, equal by default

    Examples
    --------
    >>> bound = means_only_bound([0, 100])
    >>> float(bound), bound.shared_atom(0.5), bound.wide_uniforms(400)
    (0.5, SharedAtom(value=0.25), WideUniforms(value=0.375))
    """
    centers = as_floats(means, "means", ndim=1)
    if centers.ndim > 2 or len(centers) < 2 or not centers.size:
        raise InputError(
            f"means must have shape (G,) or (G, d), for two or more classes; got {centers.shape}."
        )
    shares = as_priors(priors, range(len(centers)))
    return MeansOnlyBound(float(guessing_error(shares)), centers.reshape(len(centers), -1), shares)
