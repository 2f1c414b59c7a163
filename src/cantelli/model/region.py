"""An event on a random vector: the question that every probability answers."""

import copy
from dataclasses import dataclass, field

from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError
from cantelli.model.linalg import eigh
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic


@dataclass(frozen=True, eq=False)
class Region:
    """The event ``q(X) >= 0``, or ``q(X) > 0`` if strict, for X with these moments."""

    q: Quadratic
    moments: Moments
    strict: bool = False
    _spectra: list[tuple[Floats, Floats]] = field(default_factory=list, init=False, repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.q, Quadratic) and isinstance(self.moments, Moments)):
            raise InputError(
                "expected a Quadratic and the Moments of one class (classes[label]); "
                f"got {type(self.q).__name__} and {type(self.moments).__name__}."
            )
        if self.q.dimension != self.moments.dimension:
            raise InputError(
                f"q has {self.q.dimension} features, but the moments have {self.moments.dimension}."
            )
        vars(self)["q"] = self.q.matched(self.moments.features)

    def minus(self, level: float) -> Region:
        """The region of ``q - level``, which shares this one's `spectrum`."""
        lowered = copy.copy(self)
        vars(lowered)["q"] = self.q.minus(level)
        return lowered

    def spectrum(self) -> tuple[Floats, Floats]:
        """The eigenvalues and eigenvectors of a curved q, once whitened. They are found once."""
        if not self._spectra:
            assert self.q.A is not None
            factor = self.moments.whitening.factor
            self._spectra.append(eigh(factor.T.dot(self.q.A).dot(factor)))
        return self._spectra[0]


@dataclass(frozen=True, eq=False)
class Mistake:
    """The event that a rule misses one class: the union of a region for each rival.

    ``scores`` are in the order of the classes, and ``places`` give the order in which ties go.
    """

    scores: tuple[Quadratic, ...]
    places: tuple[int, ...]
    own: int
    moments: Moments

    @property
    def rivals(self) -> list[int]:
        return [index for index in range(len(self.scores)) if index != self.own]

    @property
    def is_linear(self) -> bool:
        return all(score.A is None or not score.A.any() for score in self.scores)

    def region(self, rival: int) -> Region:
        """Where this rival beats the class. Each is built when asked for, as all may not fit."""
        strict = self.places[rival] > self.places[self.own]
        return Region(self.scores[rival] - self.scores[self.own], self.moments, strict)
