"""The most mass that each class can put on one shared point, and the distributions that do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cantelli.bounds.bayes import worst_case_bayes_error
from cantelli.bounds.region import unwhitened
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.moments import Moments
from cantelli.papers.frigyik_gupta.search import highest, neighbourhoods
from cantelli.proofs.witness import Witness
from cantelli.solvers.atoms import place_atoms
from cantelli.solvers.pencil import diagonalise
from cantelli.univariate import Measure, MomentSequence, largest_mass
from cantelli.univariate.profile import largest_masses, search_grid

# From the classes' masses at a point, along the last axis, to the bound there.
Objective = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class LowerBound:
    """A Bayes error that distributions with the given moments reach, by sharing one point.

    Attributes
    ----------
    value : float
    shift : float, or a (d,) array in several dimensions
        The shared point, the paper's Delta.
    masses : (G,) array
        The most that each class can put there.
    witness : one distribution for each class
        Their Bayes error is at least `value`, less about 1e-9 of it if that is only a limit.
    """

    value: float
    shift: float | Floats
    masses: Floats = field(repr=False)
    _build: Callable[[], Sequence[Witness | Measure]] = field(repr=False)

    @cached_property
    def witness(self) -> tuple[Witness | Measure, ...]:
        return tuple(self._build())

    def __float__(self) -> float:
        return self.value


def of_two_moments(classes: ClassMoments, objective: Objective, shift: float | None) -> LowerBound:
    means, deviations = classes.means[:, 0], np.sqrt(classes.covariances[:, 0, 0])

    def masses(anchor: float, offsets: Floats) -> Floats:
        lengths = np.hypot(deviations, anchor - means + offsets[..., None])
        shares: Floats = np.divide(deviations, lengths, np.ones_like(lengths), where=lengths > 0)
        return np.square(shares)

    anchor, offset = shift, 0.0
    if anchor is None:
        anchor, offset = highest(
            lambda *x: objective(masses(*x)), neighbourhoods(means, deviations)
        )
    shared, point = masses(anchor, np.array(offset)), anchor + offset
    moves = list(zip(classes.moments, (anchor - means + offset).tolist(), strict=True))
    return LowerBound(
        objective(shared).item(),
        point,
        shared,
        lambda: [_with_atom(each, move, point) for each, move in moves],
    )


def _with_atom(moments: Moments, move: float, point: float) -> Witness:
    """The distribution with the most mass at ``point``, which lies ``move`` from the mean."""
    if not moments.whitening.rank:
        return Witness(moments.mean[None], np.ones(1))
    witness = unwhitened(*place_atoms(1.0, move / moments.whitening.deviations), moments)
    witness.points[0] = point  # the classes must agree on it to the last bit
    return witness


def of_sequences(
    sequences: Sequence[MomentSequence], objective: Objective, shift: float | None
) -> LowerBound:
    def masses(points: Floats) -> Floats:
        return np.stack([largest_masses(each, points) for each in sequences], axis=-1)

    if shift is None:
        shift = highest(lambda _, x: objective(masses(x)), [(0.0, search_grid(sequences))])[1]
    shared = masses(np.array(shift))
    return LowerBound(
        objective(shared).item(),
        shift,
        shared,
        lambda: [largest_mass(each, shift).witness for each in sequences],
    )


def of_two_classes(classes: ClassMoments) -> LowerBound:
    """In several dimensions, the shared point is that of the exact worst case."""
    witness = worst_case_bayes_error(classes).witness
    _, frontier, apart = diagonalise(*classes.moments)
    masses = np.zeros(2)  # where no overlap can cost anything, the witness shares no point
    if classes.priors.all() and not apart:
        logit = frontier.balance(*classes.priors)
        masses = 1 / (1 + np.array(frontier.squared_distances(logit)))
    value = float((classes.priors * masses).min())
    return LowerBound(value, witness[0].points[0], masses, lambda: witness)
