"""Certificates that hold for every mean within a ball, where one polynomial's mean would not."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Floats
from cantelli.model.checked import as_rows
from cantelli.proofs.certificate import Certificate, UnionCertificate


@dataclass(frozen=True, eq=False)
class DriftCertificate(Certificate):
    """A region's polynomial at the worst mean, `center`, and a proof that no mean is worse.

    In the coordinates of `axes`, let the mean move by ``r v``, where r is shift / scale. Let a
    part of mass p have its own mean a further ``u sqrt((1 - p) / p)`` away. Neither v nor u is
    longer than 1. Since `bend` is above both 0 and q's curvature, q averages on that part at most
    its value at the part's mean, plus ``(trace(bend) - u' bend u) / p``. That sum is never
    positive, even with ``1 - |u|**2`` and ``1 - |v|**2`` added, times the two `multipliers`.
    So no part heavier than p lies in the region.

    `move` is the way from the given mean to the center, in digits that their sum would lose.
    """

    move: Floats = field(kw_only=True, repr=False)
    bend: Floats = field(kw_only=True, repr=False)
    multipliers: tuple[float, float] = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class SumCertificate(Certificate):
    """The sum of one certificate for each rival of a class."""

    parts: tuple[Certificate, ...] = field(kw_only=True, repr=False)


@dataclass(frozen=True, eq=False)
class WidenedCertificate(UnionCertificate):
    """One polynomial that is at least 1 within the shift of every rival's region.

    For any move of v times the shift, ``f(x) >= 1 + t (q(x + move) + pull (1 - |v|**2))``, with
    each rival's own q, multiplier t and pull. So f's mean with no move at all is the bound.
    """

    pulls: tuple[float, ...] = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class Hinges:
    """A class's risk: ``max(slope @ (x - center) + level, 0)**2 / share``, summed over rivals.

    The lines of two classes against each other sum to 1, as do their shares. So their two terms
    sum to at least 1, and the risks of any m classes to at least m - 1. A hinge is one-sided,
    which makes it exact for a mean that may move either way.
    """

    center: Floats = field(repr=False)
    slopes: Floats = field(repr=False)
    levels: Floats
    shares: Floats

    def __call__(self, X: ArrayLike) -> Floats:
        """Evaluate the risk at each row."""
        lines = (as_rows(X, width=len(self.center)) - self.center) @ self.slopes.T + self.levels
        risks: Floats = np.sum(lines.clip(0) ** 2 / self.shares, axis=1)
        return risks
