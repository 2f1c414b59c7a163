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
from cantelli.solvers.interior import SHARE, Move, Scaling
from cantelli.solvers.newton import NewtonSolver
from cantelli.solvers.packing_system import Incidence, PackingSystem, invertible, times


class Atoms(NamedTuple):
    """``points`` end in 1. The columns of ``freedoms`` end in 0, and unused ones are all 0."""

    members: Flags
    gains: Floats
    points: Floats
    freedoms: Floats

    def only(self, kept: Flags) -> Atoms:
        return Atoms(self.members[kept], self.gains[kept], self.points[kept], self.freedoms[kept])

    def joined(self, others: Atoms) -> Atoms:
        return Atoms._make(np.concatenate(both) for both in zip(self, others, strict=True))


class Packing:
    """Every iterate fits, and so gives a lower bound. `multipliers` are the R, feasible or not.

    `surplus` is by how much each atom's risks are to exceed its gain. `gap` is what separates the
    two problems if the multipliers are feasible, as a share of the value.
    """

    atoms: Atoms
    weights: Floats
    gap: float
    _incidence: Incidence
    _slacks: Floats
    _is_direct: bool

    def __init__(self, maps: Floats, atoms: Atoms, guess: Floats | None = None) -> None:
        """A ``guess`` at the best multipliers, if it is good, saves most of the steps."""
        self._maps, self._identity = maps, np.eye(maps.shape[1])
        self.multipliers = np.tile(self._identity, (len(maps), 1, 1)) if guess is None else guess
        self.multipliers = self._raised(0.02)
        room, margin = (0.5, 2.0) if guess is None else (0.9, 1.03)
        self._adopt(self._placed(atoms), room)
        risks = self._risks(self.multipliers)
        self.multipliers *= (barrier := margin * (atoms.gains / risks).max())
        self.surplus = barrier * risks - atoms.gains
        self._measure()

    @property
    def fitted(self) -> Floats:
        """The weights, raised until some class is full."""
        return self.weights / float(np.linalg.eigvalsh(self._loads).max())

    def lifted(self) -> Iterator[Floats]:
        """The multipliers, and then ever higher ones.

        An atom that is too slight to matter may lag far from its best place. A small multiple
        of I covers it more cheaply than scaling all the risks would.
        """
        yield self.multipliers
        # Rounding can take the gap below 0, and a risk must not follow it.
        barrier = abs(self.gap) * self._levels.mean()
        for power in range(6):
            yield self.multipliers + 10.0**power * barrier * self._identity

    def exchange(self, kept: Flags, added: Atoms) -> None:
        """Go on with other atoms, from far enough inside that the new ones have room to grow."""
        self.multipliers = self._raised(0.2)
        old = self.weights[kept]
        self._adopt(self.atoms.only(kept).joined(self._placed(added)), room=0.15)
        self.weights[: len(old)] += 0.7 * old
        surplus = self._risks(self.multipliers) - self.atoms.gains
        self.surplus = np.maximum(surplus, 0.03 * self._levels.mean() / self.weights)
        self._measure()

    def step(self) -> None:
        """One step of Mehrotra's. If rounding bars it, raises `LinAlgError` and changes nothing."""
        atoms, weights, surplus = self.atoms, self.weights, self.surplus
        scaling = Scaling(self._slacks, self.multipliers, weights, surplus)
        maps = scaling.frame.mT @ self._maps
        bases = np.concatenate([atoms.freedoms, atoms.points[..., None]], axis=2)
        system = PackingSystem(self._incidence, (maps, scaling.values), bases, weights, surplus)
        solver = NewtonSolver(system, is_direct=self._is_direct)

        def move(side: Floats, gains: Floats, precision: float) -> Move:
            side[:, -1] += gains
            change = times(bases, solver(times(bases.mT, side), precision))
            shifts = (change - change[:, -1:] * atoms.points) / weights[:, None]
            return Move(shifts, -system.load(change), 2 * change[:, -1])

        guess = move(np.zeros_like(atoms.points), atoms.gains, 0.03)
        aim = scaling.corrected(guess)
        # Moving takes room in the second order too.
        aim = aim._replace(R=aim.R + self._load(guess.unknowns, weights, maps))
        precision = min(0.01, 0.1 * abs(self.gap) ** 0.75)
        final = move(-system.pull(aim.R), atoms.gains + aim.r, precision)
        length, multipliers, surplus = scaling.follow(final, aim)
        np.linalg.cholesky(multipliers)  # a risk that dips below 0 is no certificate

        before = self._load(atoms.points, weights, maps)
        for _ in range(30):
            heavier = weights + length * final.s
            points = atoms.points + (length * weights / heavier)[:, None] * final.unknowns
            strain = scaling.strain(before - self._load(points, heavier, maps))
            if strain <= (1 + SHARE) / 2:
                break
            length *= max(min(SHARE / strain, 0.9), 0.5)
        else:
            raise np.linalg.LinAlgError
        self.atoms, self.weights = atoms._replace(points=points), heavier
        self.multipliers, self.surplus, self._is_direct = multipliers, surplus, solver.is_direct
        self._measure()

    @property
    def _levels(self) -> Floats:
        """The mean eigenvalue of each multiplier."""
        levels: Floats = self.multipliers.diagonal(axis1=1, axis2=2).mean(axis=1)
        return levels

    def _raised(self, share: float) -> Floats:
        return self.multipliers + share * self._levels[:, None, None] * self._identity

    def _adopt(self, atoms: Atoms, room: float) -> None:
        """Weigh the atoms so that they take equal parts of at most this share of each class."""
        self.atoms, self._incidence, self._is_direct = atoms, Incidence(atoms.members), False
        weights = 1 / self._risks(self._identity)
        fullness = np.linalg.eigvalsh(self._load(atoms.points, weights))[:, -1]
        self.weights = room * weights / (atoms.members * fullness).max(axis=1)

    def _risks(self, multipliers: Floats) -> Floats:
        """At each atom, the sum of its classes' risks."""
        rows = self._incidence.spread(self.atoms.points) @ self._maps.mT
        return self._incidence.gather(np.vecdot(rows @ multipliers, rows))

    def _measure(self) -> None:
        self._loads = self._load(self.atoms.points, self.weights)
        self._slacks = self._identity - self._loads
        products = np.vdot(self._slacks, self.multipliers) + self.weights @ self.surplus
        self.gap = float(products / (self.atoms.gains @ self.weights))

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
