"""Where the best rule for Gaussian classes prefers a rival."""

from collections.abc import Iterator

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.moments import Moments
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.pencil import diagonalise

# A class whose variance on an axis is lost to rounding, and below this share of both classes',
# counts as having none there. Gaussian classes so unlike overlap by under 2e-5.
_NO_SHARE = 1e-10


def likelier_rivals(classes: ClassMoments, own: int) -> Iterator[tuple[Canonical, bool]]:
    """Each rival's log posterior odds in this class's whitened coordinates, and who wins a tie."""
    for rival in np.flatnonzero(classes.priors).tolist():
        if rival != own and (odds := pair_odds(classes, min(own, rival), max(own, rival))):
            yield odds[own > rival], own < rival


def pair_odds(classes: ClassMoments, first: int, second: int) -> tuple[Canonical, Canonical] | None:
    """The other's log posterior odds, as each of two classes sees them.

    None if their supports differ, since they can then always be told apart.
    """
    pair = classes.moments[first], classes.moments[second]
    axes, (gap, own, other), apart = diagonalise(*pair)
    if apart or _lacks_an_axis(pair[0], own) or _lacks_an_axis(pair[1], other):
        return None
    turns: list[Floats | None] = [None, None]
    if len(classes) > 2:
        turns = [
            (axes @ each.whitening.factor).T / np.sqrt(variances)
            for each, variances in zip(pair, (own, other), strict=True)
        ]
        # Boundaries drawn by rounding alone could make each of three classes beat the next.
        blur = 16 * max(each.whitening.resolution for each in pair)
        other = np.where(np.abs(other - own) <= blur * own, own, other)
    log_odds = float(np.log(classes.priors[second] / classes.priors[first]))
    return (
        _rotated(_log_likelihood_ratio(gap, own, other, log_odds), turns[0]),
        _rotated(_log_likelihood_ratio(-gap, other, own, -log_odds), turns[1]),
    )


def _lacks_an_axis(moments: Moments, shares: Floats) -> bool:
    least = shares.min(initial=1.0)
    if least >= _NO_SHARE:
        return False
    return not least or moments.unpadded().whitening.rank < len(shares)


def _rotated(form: Canonical, turn: Floats | None) -> Canonical:
    """The form on these orthonormal columns, with terms of 0 on the rest of a full basis."""
    if turn is None or turn.shape[0] == turn.shape[1]:
        return form._replace(rotation=turn)
    rest = np.linalg.qr(turn, mode="complete")[0][:, turn.shape[1] :]
    zeros = np.zeros(rest.shape[1])
    return form._replace(
        curvature=np.append(form.curvature, zeros),
        slope=np.append(form.slope, zeros),
        rotation=np.hstack([turn, rest]),
    )


def _log_likelihood_ratio(gap: Floats, own: Floats, rival: Floats, log_odds: float) -> Canonical:
    """The rival's log posterior odds, in the whitened coordinates of a class."""
    # Classes that differ by rounding must still see one and the same boundary.
    excess = rival - own
    log_ratios = np.sign(excess) * np.log1p(np.abs(excess) / np.minimum(own, rival))
    level = log_odds - float(log_ratios.sum()) / 2
    return Canonical(
        curvature=excess / rival / 2,
        slope=gap * np.sqrt(own) / rival / 2,
        constant=level - float(gap @ (gap / rival)) / 2,
        stationary=level - float(gap @ (gap / excess)) / 2 if excess.all() else None,
    )
