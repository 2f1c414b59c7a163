"""One score against many thresholds, from one reduction."""

from cantelli.model.drift import Drift
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.solvers.canonical import canonical_form
from cantelli.solvers.worst_region import worst_region


class Levels:
    """The events ``score > t``, or ``score >= t`` unless strict.

    `form` is that of ``score - origin``. The origin is the score at the mean, so that a
    threshold near it costs no digits.
    """

    def __init__(self, score: Quadratic, moments: Moments, *, strict: bool = True) -> None:
        self._region, self.moments = Region(score, moments, strict), moments
        moments.require_enough_rows()
        self.origin = score.expand(moments.mean)[0]
        self.form = canonical_form(self.above(self.origin))

    def above(self, threshold: float) -> Region:
        return Region(self._region.q.minus(threshold), self.moments, self._region.strict)

    def probability(self, rise: float, drift: Drift | None) -> float:
        """The worst case at the threshold ``origin + rise``."""
        return worst_region(self.form.minus(rise), strict=self._region.strict).probability
