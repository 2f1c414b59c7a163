"""A class as the overlap solver sees it, and the way back from its multipliers to a polynomial."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from operator import mul

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.hankel import monic_polynomials
from cantelli.model.polynomial import Polynomial, over_one_denominator
from cantelli.model.recurrence import Recurrence
from cantelli.model.sequence import MomentSequence
from cantelli.proofs.measure import Measure
from cantelli.univariate.atoms import completed
from cantelli.univariate.fixed import null_polynomial
from cantelli.univariate.profile import basis_rows

# Beside a peak that is so many halvings narrower than the unit, floats lose too many digits.
_SHARP = 20


@dataclass(frozen=True, eq=False)
class FreeClass:
    """Any part of it must fit under the Gram matrices of its orthonormal polynomials."""

    sequence: MomentSequence
    prior: float

    @property
    def degree(self) -> int:
        return max(2 * len(block.couplings) + len(block.ends) for block in self.sequence.blocks)

    @property
    def support(self) -> tuple[float, float]:
        return self.sequence.float_support

    def features(self, points: Floats) -> list[Floats]:
        kinds = basis_rows(self.sequence, points)
        for index, block in enumerate(self.sequence.blocks):
            if _peak_bits(block) > _SHARP:
                basis, weight = self._bases[index], self.sequence.standard_weight(block.ends)
                known = np.isfinite(kinds[index]).all(axis=-1)
                values = np.transpose([each(points[known]) for each in basis])
                kinds[index][known] = values * np.sqrt(np.abs(weight(points[known])))[:, None]
        with np.errstate(over="ignore"):
            return [rows / math.sqrt(self.prior) for rows in kinds]

    @cached_property
    def _bases(self) -> list[list[Polynomial]]:
        return [_basis(self.sequence, block) for block in self.sequence.blocks]

    def risk(self, multipliers: list[Floats], slack: float) -> Polynomial:
        sequence, total = self.sequence, Polynomial([])
        for block, basis, matrix in zip(sequence.blocks, self._bases, multipliers, strict=True):
            square = _quadratic_form(basis, matrix / self.prior)
            total += sequence.standard_weight(block.ends) * square
        return total

    def witness(self, points: Floats, masses: Floats) -> Measure:
        weights = (masses / self.prior).tolist()
        return completed(list(zip(map(Fraction, points), weights, strict=True)), self.sequence)


@dataclass(frozen=True, eq=False)
class FixedClass:
    """It can share its own atoms only."""

    sequence: MomentSequence
    prior: float
    measure: Measure

    degree = None
    support = (-math.inf, math.inf)

    def features(self, points: Floats) -> list[Floats]:
        on_atom = points[..., None] == self.measure.points
        rows = on_atom / np.sqrt(self.prior * self.measure.weights)
        return [np.where(on_atom.any(axis=-1, keepdims=True), rows, np.nan)]

    def risk(self, multipliers: list[Floats], slack: float) -> Polynomial:
        """It has the solver's values on the atoms, and a wall between them that costs ``slack``."""
        points = np.unique(self.measure.points)
        [rows], [matrix] = self.features(points), multipliers
        wall = null_polynomial(self.sequence)
        cost = self.sequence.most_expectation(wall)
        # It is lowest between the closest atoms, and must be high even there.
        heights = [wall.at(sum(map(Fraction, pair)) / 2) for pair in pairwise(points.tolist())]
        steepest = 2**140 / min(
            [Fraction(self.sequence.unit) ** wall.degree, *filter(None, heights)]
        )
        total = wall * (Fraction(slack) / Fraction(cost) if cost > 0 else steepest)
        for point, value in zip(
            points.tolist(), np.vecdot(rows @ matrix, rows).tolist(), strict=True
        ):
            alone = Polynomial.with_roots(points[points != point].tolist())
            total += alone * alone * (Fraction(value) / alone.at(point) ** 2)
        return total

    def witness(self, points: Floats, masses: Floats) -> Measure:
        return self.measure


def _peak_bits(block: Recurrence) -> int:
    """How many halvings narrower than the unit a peak of the largest mass can be."""
    return math.ceil(-sum(min(math.log2(each), 0) for each in block.couplings))


def _basis(sequence: MomentSequence, block: Recurrence) -> list[Polynomial]:
    """The orthonormal polynomials, with the digits that their peaks need. More would be slow."""
    unit, center = Fraction(sequence.unit), Fraction(sequence.center)
    exact, grain = block.elimination, unit / 2 ** (50 + _peak_bits(block))
    shifts = [round((Fraction(*each) + center) / grain) * grain for each in exact.shifts]
    fine = grain * grain * 2**50
    ratios = [round(Fraction(*each) / fine) * fine for each in exact.ratios[:-1]]
    steps = [Fraction(block.mass**-0.5), *(Fraction(1 / each) / unit for each in block.couplings)]
    return list(map(mul, monic_polynomials(shifts, ratios), accumulate(steps, mul), strict=False))


def _quadratic_form(basis: list[Polynomial], matrix: Floats) -> Polynomial:
    """``p' matrix p``, exactly."""
    size, common = len(matrix), math.lcm(*(each.denominator for each in basis))
    rows = np.zeros((size, size), object)
    for row, each in zip(rows, basis, strict=True):
        row[: each.degree + 1] = [c * (common // each.denominator) for c in each.numerators]
    entries, denominator = over_one_denominator(matrix.ravel().tolist())
    products = np.fliplr(rows.T @ np.array(entries, object).reshape(size, size) @ rows)
    sums = [products.trace(offset) for offset in range(size - 1, -size, -1)]
    return Polynomial(sums, denominator * common**2)
