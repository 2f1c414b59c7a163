"""The worst-case probability of one quadratic region."""

from cantelli.bounds.drifted_region import DriftedRegion
from cantelli.bounds.region import RegionSolution
from cantelli.model.drift import Drift, as_drift
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.proofs.bound import Bound
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.drift_claims import DriftRegionClaim
from cantelli.proofs.region_claim import RegionClaim
from cantelli.proofs.witness import Witness


def worst_case_probability(
    q: Quadratic, moments: Moments, *, drift: Drift | None = None
) -> Bound[Certificate, Witness]:
    """The largest ``P(q(X) >= 0)`` over all distributions with these moments.

    The value is exact for any quadratic and any covariance, and costs about one
    eigendecomposition.

    Parameters
    ----------
    q : Quadratic
    moments : Moments
        Taken as exact. For those of a sample, see `Bound.limit`.
    drift : Drift, optional
        How far the distribution may move from these moments.

    Examples
    --------
    A variable is two deviations above its mean at most a fifth of the time:

    >>> bound = worst_case_probability(Quadratic(None, 1, -2), Moments(0, 1))
    >>> bound
    Bound(upper=0.2)
    >>> bound.witness.points.round(3).tolist(), bound.witness.weights.round(3).tolist()
    ([[2.0], [-0.5]], [0.2, 0.8])
    >>> bound.verify()
    True
    """
    region = Region(q, moments)
    moments.require_enough_rows()
    return region_bound(region, as_drift(drift))


def region_bound(region: Region, drift: Drift | None) -> Bound[Certificate, Witness]:
    if drift is not None:
        drifted = DriftedRegion(region, drift)
        return Bound(drifted.probability, DriftRegionClaim(region, drift), drifted)
    solution = RegionSolution(region)
    return Bound(solution.probability, RegionClaim(region), solution)
