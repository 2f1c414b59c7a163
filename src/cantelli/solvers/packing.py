"""The heaviest atoms that fit inside some classes at once.

    max sum gain_a w_a,    with  sum over a's in class i of  w_a v v' <= I,   v = T_i (x_a, 1)

Each atom moves freely in an affine subspace of its own. The problem is convex in ``(w x, w)``.
Its dual gives each class a risk ``v' R_i v``; at any place of any atom, the risks of its classes
sum to at least its gain. This is a primal-dual interior-point method that keeps each atom of rank
one, so that it has as many unknowns as the atoms have coordinates.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Flags, Floats
from cantelli.model.linalg import combined
from cantelli.solvers.interior import SHARE, Scaling, centering, longest_step
from cantelli.solvers.newton import NewtonSolver
from cantelli.solvers.packing_system import Incidence, PackingSystem, invertible, times


class Atoms(NamedTuple):
    """``points`` end in 1. The columns of ``freedoms`` end in 0, and unused ones are all 0."""

    members: Flags
    gains: Floats
    points: Floats
    freedoms: Floats

    def only(self, kept: Flags) -> "Atoms":
        return Atoms(self.members[kept], self.gains[kept], self.points[kept], self.freedoms[kept])


class _Move(NamedTuple):
    points: Floats
    weights: Floats
    surplus: Floats
    load: Floats  # scaled, as is the next
    multipliers: Floats


class Packing:
    """Every iterate fits, and so gives a lower bound. `multipliers` are the R, feasible or not.

    `surplus` is by how much each atom's risks are to exceed its gain.
    """

    def __init__(self, maps: Floats, atoms: Atoms) -> None:
        self._maps, self._is_direct = maps, False
        self.multipliers = np.tile(np.eye(maps.shape[1]), (len(maps), 1, 1))
        self.atoms = atoms = self._placed(atoms)
        self._incidence = incidence = Incidence(atoms.members)
        rows = incidence.spread(atoms.points) @ maps.mT
        sizes = incidence.gather(np.vecdot(rows, rows))
        self.weights = 1 / sizes
        self.weights *= 0.5 / np.linalg.eigvalsh(self._load(atoms.points, self.weights)).max()
        self.multipliers *= (barrier := 2 * (atoms.gains / sizes).max())
        self.surplus = barrier * sizes - atoms.gains

    @property
    def fitted(self) -> Floats:
        """The weights, raised until some class is full."""
        fullness = np.linalg.eigvalsh(self._load(self.atoms.points, self.weights)).max()
        return self.weights / float(fullness)

    @property
    def gap(self) -> float:
        """What separates the two problems if the multipliers are feasible, over the value."""
        products = np.vdot(self._slack(), self.multipliers)
        return float((products + self.weights @ self.surplus) / (self.atoms.gains @ self.weights))

    def lifted(self) -> Iterator[Floats]:
        """The multipliers, and then ever higher ones.

        An atom that is too slight to matter may lag far from its best place. A small multiple
        of I covers it more cheaply than scaling all the risks would.
        """
        yield self.multipliers
        size = self._maps.shape[1]
        # Rounding can take the gap below 0, and a risk must not follow it.
        barrier = abs(self.gap) * np.trace(self.multipliers, axis1=1, axis2=2).mean() / size
        for power in range(6):
            yield self.multipliers + 10.0**power * barrier * np.eye(size)

    def step(self) -> None:
        """One step of Mehrotra's. If rounding bars it, raises `LinAlgError` and changes nothing."""
        atoms, weights, surplus, gap = self.atoms, self.weights, self.surplus, self.gap
        scaling = Scaling.of(self._slack(), self.multipliers)
        maps, diagonal = scaling.frame.mT @ self._maps, -scaling.aim(0.0)
        bases = np.concatenate([atoms.freedoms, atoms.points[..., None]], axis=2)
        system = PackingSystem(self._incidence, (maps, scaling.values), bases, weights, surplus)
        solver = NewtonSolver(system, is_direct=self._is_direct)

        def move(
            aim: Floats, surplus_aim: Floats, spent: Floats | float, precision: float
        ) -> _Move:
            side = -system.pull(diagonal + aim + spent)
            side[:, -1] += atoms.gains + surplus + surplus_aim
            change = times(bases, solver(times(bases.mT, side), precision))
            load, growth = system.load(change), 2 * change[:, -1]
            shifts = (change - change[:, -1:] * atoms.points) / weights[:, None]
            surplus_move = surplus_aim - surplus * growth / weights
            return _Move(shifts, growth, surplus_move, load, aim + load + spent)

        def lengths(move: _Move, share: float) -> tuple[float, float]:
            primal = min(longest_step(move.weights / weights), scaling.longest(-move.load))
            dual = min(longest_step(move.surplus / surplus), scaling.longest(move.multipliers))
            return min(share * primal, 1.0), min(share * dual, 1.0)

        guess = move(-diagonal, -surplus, 0.0, 0.03)
        primal, dual = lengths(guess, 1.0)
        left = float(np.vdot(diagonal - primal * guess.load, diagonal + dual * guess.multipliers))
        left += float((weights + primal * guess.weights) @ (surplus + dual * guess.surplus))
        products = gap * float(atoms.gains @ weights)
        share = centering(left / products, min(primal, dual))
        target = share * products / (scaling.values.size + len(weights))
        final = move(
            scaling.aim(target, -guess.multipliers @ guess.load),
            (target - guess.weights * guess.surplus) / weights - surplus,
            self._load(guess.points, weights, maps),  # moving takes room in the second order too
            min(0.01, 0.1 * gap**0.75),
        )
        primal, dual = lengths(final, SHARE)

        before = self._load(atoms.points, weights, maps)
        for _ in range(30):
            heavier = weights + primal * final.weights
            points = atoms.points + (primal * weights / heavier)[:, None] * final.points
            fits = scaling.longest(before - self._load(points, heavier, maps))
            if fits * (1 + SHARE) / 2 >= 1:
                break
            primal *= max(min(SHARE * fits, 0.9), 0.5)
        else:
            raise np.linalg.LinAlgError
        multipliers = scaling.unscaled(diagonal + dual * final.multipliers)
        np.linalg.cholesky(multipliers)  # a risk that dips below 0 is no certificate
        self.atoms, self.weights = atoms._replace(points=points), heavier
        self.multipliers = multipliers
        self.surplus, self._is_direct = surplus + dual * final.surplus, solver.is_direct

    def _slack(self) -> Floats:
        return np.eye(self._maps.shape[1]) - self._load(self.atoms.points, self.weights)

    def _load(self, points: Floats, weights: Floats, maps: Floats | None = None) -> Floats:
        rows = self._incidence.spread(points * np.sqrt(weights)[:, None])
        rows = rows @ (self._maps if maps is None else maps).mT
        load: Floats = rows.mT @ rows
        return load

    def _placed(self, atoms: Atoms) -> Atoms:
        """Each atom where its classes' risks are least."""
        weighted = self._maps.mT @ self.multipliers
        incidence, freedoms = Incidence(atoms.members), atoms.freedoms
        slopes = incidence.gather(incidence.spread(atoms.points) @ self._maps.mT @ weighted.mT)
        bends = freedoms.mT @ combined(atoms.members, weighted @ self._maps) @ freedoms
        shifts = freedoms @ np.linalg.solve(
            invertible(bends, freedoms), freedoms.mT @ slopes[..., None]
        )
        return atoms._replace(points=atoms.points - shifts[..., 0])
