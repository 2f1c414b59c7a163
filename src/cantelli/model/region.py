"""An event on a random vector: the question that every probability answers."""

from dataclasses import dataclass

from cantelli.model.errors import InputError
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic


@dataclass(frozen=True, eq=False)
class Region:
    """The event ``q(X) >= 0``, or ``q(X) > 0`` if strict, for X with these moments."""

    q: Quadratic
    moments: Moments
    strict: bool = False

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
