"""Section 3: the exact worst case of a symmetric problem, in closed form."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Floats
from cantelli.model.checked import as_floats
from cantelli.model.errors import InputError
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.papers.cooke.cases import Case, Surface, surface_of
from cantelli.papers.cooke.extremal import as_variances, extremal_distribution, extremum_of
from cantelli.proofs.witness import Witness
from cantelli.solvers.canonical import Canonical


@dataclass(frozen=True, eq=False)
class SymmetricBound:
    """The largest ``P(q(X) >= 0)`` of a symmetric problem.

    Attributes
    ----------
    value : float
    surface : "linear", "paraboloid", "ellipsoid" or "hyperboloid"
    case : str
        "certain": all the mass, or all but a vanishing part, can be misclassified.
        "center": the correct mass sits at the center of the ellipsoid.
        "waist": the surface misses the x1 axis, and the wrong mass sits where it comes closest.
        "root": the correct mass sits at a root of the paper's (18).
    q, moments
        The problem, as the rest of the library takes it.
    witness
        A distribution with these moments that comes within 2e-9 of `value`.
    """

    value: float
    surface: Surface
    case: Case
    _coefficients: tuple[Floats, Floats, float] = field(repr=False)
    _variances: Floats = field(repr=False)
    _form: Canonical = field(repr=False)

    @cached_property
    def q(self) -> Quadratic:
        diagonal, slopes, constant = self._coefficients
        return Quadratic(np.diag(diagonal), slopes, constant)

    @cached_property
    def moments(self) -> Moments:
        return Moments(np.zeros(len(self._variances)), np.diag(self._variances))

    @cached_property
    def witness(self) -> Witness:
        return extremal_distribution(self._form, self._variances)

    def __float__(self) -> float:
        return self.value


def closed_form(A: ArrayLike, b: float, c: float, variances: ArrayLike) -> SymmetricBound:
    """The largest ``P(sum(A * x**2) + b * x[0] + c >= 0)``, for uncorrelated x of mean 0.

    Parameters
    ----------
    A : (N,) array
        The curvature of each axis, of any sign. ``A[0]`` is the a of ``a x1**2 + b x1 + c``.
    b, c : float
    variances : (N,) array

    Examples
    --------
    A hyperbola that misses the first axis:

    >>> closed_form([-1, 1], 0, -2, [1, 1])
    SymmetricBound(value=0.5, surface='hyperboloid', case='waist')
    """
    diagonal, spreads = _checked(A, variances)
    slopes, constant = np.zeros(len(diagonal)), _number(c, "c")
    slopes[0] = _number(b, "b")
    form = Canonical(diagonal * spreads, slopes * np.sqrt(spreads) / 2, constant)
    value, case, _ = extremum_of(form)
    surface = surface_of(diagonal[0], slopes[0], diagonal[1:])
    return SymmetricBound(value, surface, case, (diagonal, slopes, constant), spreads, form)


def vertex_form(A: ArrayLike, d: float, variances: ArrayLike) -> SymmetricBound:
    """`closed_form` for the paper's (2): ``x1 + A1 (x1 - d)**2 + sum(Ai xi**2) >= d``.

    Examples
    --------
    >>> bound = vertex_form([0, 1 / 12], 1.625, [1, 1])
    >>> round(float(bound), 4), bound.surface, bound.witness
    (0.3435, 'paraboloid', Witness(3 points))
    """
    first, vertex = float(_checked(A, variances)[0][0]), _number(d, "d")
    return closed_form(A, 1 - 2 * first * vertex, (first * vertex - 1) * vertex, variances)


def _checked(A: ArrayLike, variances: ArrayLike) -> tuple[Floats, Floats]:
    diagonal, spreads = as_floats(A, "A", ndim=1), as_variances(variances)
    if diagonal.shape != spreads.shape:
        raise InputError(
            f"A must hold one curvature for each of {len(spreads)} variances; got shape "
            f"{diagonal.shape}. For a full matrix, use upper_bound."
        )
    return diagonal, spreads


def _number(value: float, name: str) -> float:
    checked = as_floats(value, name)
    if checked.size != 1:
        raise InputError(
            f"{name} must be one number, since only the first axis has a linear term; "
            f"got {checked.tolist()}. For any other quadratic, use upper_bound."
        )
    return checked.item()
