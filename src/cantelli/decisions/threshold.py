"""The least threshold at which a score keeps to a false-alarm rate."""

import math
from dataclasses import dataclass
from functools import cache

from cantelli.bounds.levels import Levels
from cantelli.bounds.probability import region_bound
from cantelli.bounds.region import region_limit
from cantelli.decisions.search import last_safe
from cantelli.model.checked import LEAST_RATE, as_rate
from cantelli.model.drift import Drift, as_drift, drift_factor, half_space_margin
from cantelli.model.errors import InputError
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.sample_summary import as_sample
from cantelli.proofs.bound import NEEDS_COUNTS, Bound
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.witness import Witness


@dataclass(frozen=True, eq=False, repr=False)
class Threshold:
    """``P(score > value) <= rate``, for every distribution with the given moments.

    ``float(threshold)`` is `value`. `bound` is the worst case there, with its proof.
    """

    value: float
    rate: float
    bound: Bound[Certificate, Witness]
    _levels: Levels
    _drift: Drift | None

    def verify(self) -> bool:
        """Recheck the proof of `bound`. Return True, or raise `ProofError`."""
        return self.bound.verify()

    def limit(self, confidence: float = 0.95, *, fixed_rule: bool = False) -> float:
        """The least threshold whose `Bound.limit` meets the rate, from moments with a count.

        It is infinite if the rows are too few, for their skew, to vouch for the rate at any
        threshold.
        """
        region = self._levels.above(self.value)

        def limit(worst_case: float) -> float:
            value = region_limit(worst_case, region, self._drift, confidence, fixed_rule)
            if value is None:
                raise InputError(NEEDS_COUNTS)
            return value

        if limit(0.0) > self.rate:
            return math.inf
        rate = last_safe(limit, self.rate, 0.0, self.rate, precision=1e-10)
        return max(_solve(self._levels, max(rate, LEAST_RATE), None).value, self.value)

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        limit = "" if self._levels.moments.count is None else f", limit={self.limit():.6g}"
        return f"Threshold(value={self.value:.6g}, rate={self.rate:g}{limit})"


def guaranteed_threshold(
    score: Quadratic, moments: Moments, rate: float, *, drift: Drift | None = None
) -> Threshold:
    """The least t with ``P(score(X) > t) <= rate`` for every distribution with these moments.

    Rounding is taken upwards, to the safe side.

    Parameters
    ----------
    score : Quadratic
    moments : Moments
        Of the class that should raise no alarm, taken as exact. For a sample, see
        `Threshold.limit`.
    rate : the false-alarm rate, as a fraction
    drift : Drift, optional
        How far that class may move from its moments.

    Examples
    --------
    >>> guaranteed_threshold(Quadratic(None, 1, 0), Moments(0, 1), 0.1)
    Threshold(value=3, rate=0.1)

    A chi-square detector in two dimensions needs 9.2 on Gaussian noise, but on any noise:

    >>> identity = [[1, 0], [0, 1]]
    >>> cut = guaranteed_threshold(Quadratic(identity, [0, 0], 0), Moments([0, 0], identity), 0.01)
    >>> cut, cut.bound, cut.verify()
    (Threshold(value=200, rate=0.01), Bound(upper=0.01), True)
    """
    rate, drift = as_rate(rate, "rate"), as_drift(drift)
    if isinstance(moments, Moments) and moments.count is not None:
        moments = as_sample(moments)  # `Threshold.limit` then finds the kurtosis only once
    return _solve(Levels(score, moments), rate, drift)


def _solve(levels: Levels, rate: float, drift: Drift | None) -> Threshold:
    rise = _least_rise(levels, rate, drift)
    # The search shifted one canonical form. The bound that is returned starts from the inputs.
    value = levels.origin + rise
    nudge = max(math.ulp(value), math.ulp(rise))
    while math.isfinite(value):
        bound = region_bound(levels.above(value), drift)
        if bound.upper <= rate:
            if not bound.upper and levels.tie:  # an atom on the peak must raise no alarm
                value = math.nextafter(value + levels.tie, math.inf)
                bound = region_bound(levels.above(value), drift)
            return Threshold(value, rate, bound, levels, drift)
        value, nudge = value + nudge, 4 * nudge
    raise InputError(f"the threshold for rate {rate:g} is too large for a float: scale the score.")


def _least_rise(levels: Levels, rate: float, drift: Drift | None) -> float:
    """How far the threshold is above the origin of the levels."""
    form = levels.form
    lift, peak = float(form.curvature.clip(0).sum()), form.peak()

    @cache  # the search starts from an end that is tried here first
    def bound(rise: float) -> float:
        return levels.probability(rise, drift)

    # Markov's threshold for the upward curvature, plus Cantelli's for the slope, is enough.
    share = rate / (1.0 if drift is None else float(drift_factor(drift.shift, drift.scale)))
    enough = lift / share + 2 * math.hypot(*form.slope.tolist()) * half_space_margin(share)
    safe, unsafe = form.constant + enough, form.constant + lift
    if not math.isfinite(safe):
        return safe
    if peak <= safe:  # a mass can sit just under the peak, and none above it
        safe = peak - 1e-14 * (peak - unsafe)
        if bound(safe) > rate:
            return peak
    elif bound(safe) > rate:  # it was exact, but for rounding
        return safe
    return last_safe(bound, rate, safe, unsafe, precision=1e-13 if drift is None else 1e-10)
