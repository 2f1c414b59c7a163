"""The worst-case probability of one quadratic region."""

from cantelli.limits.summary import any_rule_limit, half_space_limit
from cantelli.model.arrays import Floats
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.proofs.bound import Bound
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.region_claim import RegionClaim
from cantelli.proofs.witness import Witness
from cantelli.solvers.canonical import canonical_form
from cantelli.solvers.worst_region import worst_region


def worst_case_probability(q: Quadratic, moments: Moments) -> Bound[Certificate, Witness]:
    """The largest ``P(q(X) >= 0)`` over all distributions with these moments.

    The value is exact for any quadratic and any covariance, and costs about one
    eigendecomposition. The moments are taken as exact: see `Bound.limit` for samples.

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
    solution = RegionSolution(region)
    return Bound(solution.probability, RegionClaim(region), solution)


class RegionSolution:
    """Solves in canonical coordinates, and gives the proof in the features' own."""

    def __init__(self, region: Region) -> None:
        self._region = region
        self._form = canonical_form(region)
        self._worst = worst_region(self._form, strict=region.strict)
        self.probability = self._worst.probability

    def certificate(self) -> Certificate:
        moments, rotation = self._region.moments, self._form.rotation
        matrix, multiplier = self._worst.certificate()
        if len(matrix) == 1:
            return Certificate.constant(matrix.item(), moments.mean, multiplier)
        axes = moments.whitening.inverse
        axes = axes if rotation is None else rotation.T @ axes
        return Certificate(moments.mean, axes, matrix, multiplier)

    def witness(self) -> Witness:
        atoms, weights = self._worst.atoms()
        rotation = self._form.rotation
        atoms = atoms if rotation is None else atoms @ rotation.T
        return unwhitened(atoms, weights, self._region.moments)

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        q, moments = self._region.q, self._region.moments
        linear = q.A is None or not q.A.any()
        if linear and (fixed_rule or moments.dimension == 1):
            return half_space_limit(self.probability, moments, confidence)
        return any_rule_limit(self.probability, moments, confidence)


def unwhitened(atoms: Floats, weights: Floats, moments: Moments) -> Witness:
    return Witness(moments.mean + atoms @ moments.whitening.factor.T, weights)
