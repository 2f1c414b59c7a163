"""The worst case of a union of quadratic regions, in whitened coordinates.

    min trace Y,    with  Y >= 0  and  Y >= e e' + t_j Q_j  for each region, t_j >= 0

Its dual splits I into a part Z_j for each region, on which q_j averages at least 0, and a rest.
This is a primal-dual interior-point method. The rest is block 0, with Q = 0 and no ``e e'``.
"""

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.linalg import combined, positive_part
from cantelli.solvers.envelope_system import EnvelopeSystem, inner
from cantelli.solvers.interior import Move, Scaling
from cantelli.solvers.newton import NewtonSolver


class Envelope:
    """`Y` and `t` are always feasible. The parts need not be, so `fitted` cuts them down."""

    def __init__(self, forms: Floats, frames: Floats, certificates: Floats) -> None:
        """Each form comes in an orthogonal frame of its own, and times a good multiplier.

        The ``certificates`` go with those multipliers.
        """
        identity, total = np.eye(forms.shape[1]), certificates.mean(axis=0)
        for each in certificates:  # far lower than their sum, and still above them all
            total = total + positive_part(each - total)
        self.Y = (total + total.T) / 2 + 0.2 * total.diagonal().mean() * identity
        self.t = np.ones(len(forms))
        self._is_direct, self.gap = False, 1.0

        # Each block is held in axes of its own, in which a steep q drowns nothing.
        units = (np.abs(forms.diagonal(axis1=1, axis2=2)) + np.trace(total))[..., None] ** -0.5
        axes = units * np.linalg.eigh(units * forms * units.mT)[1]
        self._axes: Floats = np.concatenate([identity[None], frames @ axes])
        self._forms = axes.mT @ forms @ axes
        self._slacks = self._slacks_at(self.Y, self.t)
        inverses = np.asarray(np.linalg.inv(self._slacks), np.float64)
        # Parts that start too large are quicker.
        barrier = 3 / self._whitened(inverses).sum(axis=0).diagonal().mean()
        self._parts = barrier * inverses
        self._means = np.full(len(forms), barrier)  # what each q is to average on its part

    @property
    def fitted(self) -> Floats:
        """Parts that fit in I together, and on each of which its q averages at least 0."""
        # Each q is diagonal in its block's axes. A part that falls short moves towards q's crest.
        terms = (self._forms * self._parts[1:]).diagonal(axis1=1, axis2=2)
        losses = (-terms).clip(1e-300).sum(axis=1, keepdims=True)
        short = (1e-9 * losses - inner(self._forms, self._parts[1:])[:, None]).clip(0, losses)
        axes = self._axes[1:] * np.sqrt(1 - (terms < 0) * short / losses)[:, None]
        parts = axes @ self._parts[1:] @ axes.mT
        fitted: Floats = parts / max(np.linalg.eigvalsh(parts.sum(axis=0))[-1], 1e-300)
        return fitted

    def step(self) -> None:
        """One step of Mehrotra's. If rounding bars it, raises `LinAlgError` and changes nothing."""
        t, identity = self.t, np.eye(len(self.Y))
        scaling = Scaling(self._slacks, self._parts, t, self._means)
        frames = self._axes @ scaling.frame
        forms = scaling.frame[1:].mT @ self._forms @ scaling.frame[1:]
        stiffness = inner(forms, forms) + self._means / t
        pulls = frames[1:] @ forms @ frames[1:].mT
        gap = scaling.products / float(np.trace(self.Y))
        system = EnvelopeSystem(
            frames @ frames.mT, pulls / np.sqrt(stiffness)[:, None, None], is_rough=gap > 1e-3
        )
        solver = NewtonSolver(system, is_direct=self._is_direct)

        def move(side: Floats, misses: Floats, precision: float) -> Move:
            dY = solver(side, precision)
            dt = misses + inner(pulls, dY) / stiffness
            slacks = frames.mT @ dY @ frames
            slacks[1:] -= dt[:, None, None] * forms
            return Move(dY, slacks, dt)

        aim = scaling.corrected(move(-identity, np.zeros(len(t)), 0.01))
        misses = (aim.r - inner(forms, aim.R[1:])) / stiffness
        side = (frames @ aim.R @ frames.mT).sum(axis=0) + combined(misses, pulls) - identity
        final = move(side, misses, min(0.01, 0.1 * gap))
        length, parts, means = scaling.follow(final, aim)

        Y, t = self.Y + length * final.unknowns, t + length * final.s
        np.linalg.cholesky(slacks := self._slacks_at(Y, t))
        self.Y, self.t, self._slacks, self._parts, self._means = Y, t, slacks, parts, means
        self.gap, self._is_direct = gap, solver.is_direct

    def _slacks_at(self, Y: Floats, t: Floats) -> Floats:
        slacks: Floats = self._axes.mT @ Y @ self._axes
        ones = self._axes[1:, -1:]
        slacks[1:] -= ones.mT * ones + t[:, None, None] * self._forms
        return slacks

    def _whitened(self, parts: Floats) -> Floats:
        matrices: Floats = self._axes @ parts @ self._axes.mT
        return matrices
