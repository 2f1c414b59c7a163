"""The distributions that attain the closed form."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import EPS, Floats
from cantelli.model.checked import as_floats
from cantelli.model.errors import InputError
from cantelli.papers.cooke.cases import Extremum, solve
from cantelli.proofs.witness import Witness
from cantelli.solvers.atoms import place_atoms
from cantelli.solvers.canonical import Canonical

# The share of the value that the atoms give up, to stand inside the region or short of infinity.
_CLEARANCE = 1e-9


def mass_at_mean(variances: ArrayLike, epsilon: float) -> Witness:
    """Equation (7), corrected: mean 0 and these variances, with mass ``1 - epsilon**2`` at 0.

    It shows that the worst case is 1 whenever the mean itself is misclassified.

    Examples
    --------
    >>> witness = mass_at_mean([4], 0.5)
    >>> witness.points.ravel().tolist(), witness.weights.tolist()
    ([0.0, 4.0, -4.0], [0.75, 0.125, 0.125])
    """
    deviations, share = np.sqrt(as_variances(variances)), as_floats(epsilon, "epsilon")
    if share.ndim or not 1e-150 < share <= 1:
        raise InputError(f"epsilon must be one number above 0 and at most 1; got {epsilon!r}.")
    size, tails = len(deviations), float(share) ** 2
    far = np.diag(deviations * math.sqrt(size / tails))
    weights = np.append(1 - tails, np.full(2 * size, tails / (2 * size)))
    return Witness(np.vstack([np.zeros(size), far, 0.0 - far]), weights)


def as_variances(variances: ArrayLike) -> Floats:
    checked = as_floats(variances, "variances", ndim=1)
    if checked.ndim != 1 or not checked.size or checked.min() < 0:
        raise InputError(
            "variances must be the diagonal of the covariance, with no negative entry; "
            f"got {checked.tolist()}."
        )
    return checked


def extremum_of(form: Canonical) -> Extremum:
    """Solve a form that has a slope on its first axis only. Axes that curve down drop out."""
    lift = float(np.maximum(form.curvature[1:], 0).sum())
    return solve(float(form.curvature[0]), 2 * float(form.slope[0]), form.constant + lift, lift)


def extremal_distribution(form: Canonical, variances: Floats) -> Witness:
    """The worst distribution for ``q >= margin``, with the widest margin that costs little."""
    if form.constant >= 0:
        return mass_at_mean(variances, math.sqrt(_CLEARANCE))
    worst = extremum_of(form)
    enough, margin = worst.value * (1 - _CLEARANCE), -form.constant * 1e-6
    while margin > -form.constant * EPS:
        inner = extremum_of(form._replace(constant=form.constant - margin))
        if inner.value >= enough:
            worst, form = inner, form._replace(constant=form.constant - margin / 2)
            break
        margin /= 4
    center = np.zeros(len(variances))
    center[0] = worst.position
    # At a root, the weight is all that the variance of x1 allows.
    weight = 1.0 if worst.case == "root" and worst.value else worst.value
    atoms, weights = place_atoms(weight, center, form)
    return Witness(atoms[weights > 0] * np.sqrt(variances), weights[weights > 0])
