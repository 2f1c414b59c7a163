"""From quadrature rules to witnesses in the user's variable."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from cantelli.model.errors import InputError, ProofError
from cantelli.model.moment_problem import MomentProblem
from cantelli.model.polynomial import Polynomial, nearest_float, power_sums
from cantelli.model.recurrence import Recurrence
from cantelli.proofs.measure import Measure
from cantelli.solvers.quadrature import gauss, inside

type Atoms = list[tuple[Fraction, float]]

# Nodes this close, beside the farthest, trade weight in floating point.
_CLUSTER = 1e-4


def any_atoms(problem: MomentProblem, turn: float | None = None) -> Atoms:
    """Points and weights with these moments. Each ``turn`` moves all that can be moved."""
    if recurrence := problem.fixing:
        rule, vanishing = gauss(recurrence), root_polynomial(problem)
        points = [polished(problem.unstandard(u), vanishing, problem.unit) for u in rule.nodes]
        weights = rule.weights
        if np.diff(rule.nodes).min(initial=1) < _CLUSTER * max(map(abs, [1, *rule.nodes])):
            weights = _exact_weights(problem, recurrence, points) or weights
        return with_ends(problem, recurrence, list(zip(points, weights, strict=True)))
    low, high = map(problem.standard, problem.support)
    rule = inside(problem.recurrences[0], low, high, turn)
    return list(zip(map(problem.unstandard, rule.nodes), rule.weights, strict=True))


def _exact_weights(
    problem: MomentProblem, recurrence: Recurrence, points: list[Fraction]
) -> list[float] | None:
    """Christoffel's weights, or None if the nodes are too close to have been told apart."""
    weight = problem.standard_weight(recurrence.ends)
    crowdings = [problem.exact_probe(recurrence, x).crowding for x in points]
    weights = [float(c and weight.at(x) / c) for x, c in zip(points, crowdings, strict=True)]
    return weights if math.isclose(sum(weights), recurrence.mass, rel_tol=1e-12) else None


def root_polynomial(problem: MomentProblem) -> Polynomial:
    """Of moments that only one measure has: it lies on these roots, and on the weight's."""
    assert problem.fixing
    return problem.fixing.elimination.last_polynomial().substituted(-problem.center)


def with_ends(
    problem: MomentProblem, recurrence: Recurrence, atoms: Atoms, pinned: Fraction | None = None
) -> Atoms:
    """Turn a rule for the weighted measure into one for the measure, with atoms on the ends."""
    if not recurrence.ends:
        return atoms
    weight = problem.standard_weight(recurrence.ends)
    kept = [(x, w / nearest_float(weight.at(x))) for x, w in atoms if weight.at(x) > 0]
    # A double root leaves an end's weight blind to the rounding of that node.
    roots = [x for x, _ in kept] + [x for x, _ in kept if x != pinned]
    for end in recurrence.ends:
        alone = Polynomial.with_roots([*roots, *(e for e in recurrence.ends if e != end)])
        kept.append((Fraction(end), max(float(problem.expectation(alone) / alone.at(end)), 0.0)))
    return kept


def rounded(atoms: Atoms, problem: MomentProblem) -> Measure:
    """The atoms as floats, in rising order."""
    table = np.reshape([(nearest_float(x), w) for x, w in sorted(atoms) if w > 0], (-1, 2))
    return Measure(table[:, 0].clip(*problem.float_support), table[:, 1].copy())


def completed(part: Atoms, problem: MomentProblem) -> Measure:
    """A measure with these moments that holds as much as it can of ``part``.

    What the part leaves of the moments goes on further atoms. A supremum that needs a
    vanishing mass at infinity is so approached, with a small one far away.
    """
    for atoms in _completions(part, problem):
        measure = rounded(atoms, problem)
        try:
            measure.check(problem)
        except ProofError:
            continue
        return measure
    return rounded(any_atoms(problem), problem)


def _completions(part: Atoms, problem: MomentProblem) -> Iterator[Atoms]:
    yield part
    offsets = [x - Fraction(problem.center) for x, _ in part]
    spent = power_sums(offsets, [w for _, w in part], problem.order)
    for digits in range(10, 0, -1):
        share = 1 - Fraction(1, 10**digits)
        left = [given - share * used for given, used in zip(problem.moments, spent, strict=True)]
        try:
            rest = MomentProblem(left, center=problem.center, support=problem.support)
        except InputError:  # its far atom is beyond floating point
            continue
        if not rest.failure:
            yield [(x, w * float(share)) for x, w in part] + any_atoms(rest)


def polished(root: Fraction, f: Polynomial, unit: float) -> Fraction:
    """Newton's method, so that the root is right to its last digit, and exact if it is simple."""
    grain, slope = Fraction(unit) / 2**160, f.derivative()
    for _ in range(8):
        if not slope.at(root) or not grain < abs(step := f.at(root) / slope.at(root)) < 1e-9 * unit:
            break
        root = round((root - step) / grain) * grain
    guesses = Fraction(nearest_float(root)), root.limit_denominator(10**9)
    return next((x for x in guesses if abs(x - root) <= 2 * grain and not f.at(x)), root)
