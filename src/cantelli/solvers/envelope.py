"""The worst case of a union of quadratic regions, in whitened coordinates.

    min trace Y,    with  Y >= 0  and  Y >= e e' + t_j Q_j  for each region, t_j >= 0

Its dual splits I into a part Z_j for each region, on which q_j averages at least 0, and a rest.
This is a primal-dual interior-point method. The rest is block 0, with Q = 0 and no ``e e'``.
"""

from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.linalg import combined
from cantelli.solvers.envelope_system import EnvelopeSystem, inner
from cantelli.solvers.interior import SHARE, Scaling, centering, longest_step
from cantelli.solvers.newton import NewtonSolver


class _Move(NamedTuple):
    Y: Floats
    t: Floats
    means: Floats
    slacks: Floats  # scaled, as is the next
    parts: Floats


class Envelope:
    """`Y` and `t` are always feasible. The parts need not be, so `fitted` cuts them down."""

    def __init__(self, forms: Floats, frames: Floats, total: Floats) -> None:
        """Each form comes in an orthogonal frame of its own, and times a good multiplier.

        ``total`` sums the certificates that go with those.
        """
        identity, self.t = np.eye(forms.shape[1]), np.ones(len(forms))
        self.Y = total + 0.3 * total.diagonal().mean() * identity
        self._is_direct, self.gap = False, 1.0

        # Each block is held in axes of its own, in which a steep q drowns nothing.
        units = (np.abs(forms.diagonal(axis1=1, axis2=2)) + np.trace(total))[..., None] ** -0.5
        axes = units * np.linalg.eigh(units * forms * units.mT)[1]
        self._axes: Floats = np.concatenate([identity[None], frames @ axes])
        self._forms = axes.mT @ forms @ axes
        inverses = np.asarray(np.linalg.inv(self._slacks(self.Y, self.t)), np.float64)
        barrier = (
            10 / self._whitened(inverses).sum(axis=0).diagonal().mean()
        )  # too large is quicker
        self._parts = barrier * inverses
        self._means = np.full(len(forms), barrier)  # what each q is to average on its part

    @property
    def fitted(self) -> Floats:
        """Parts that fit in I together, and on each of which its q averages at least 0."""
        blocks = self._parts.copy()
        parts = blocks[1:]
        if (short := inner(self._forms, parts) < 0).any():
            variances, axes = np.linalg.eigh(parts[short])
            roots = axes * np.sqrt(variances.clip(0))[:, None]
            values, turns = np.linalg.eigh(roots.mT @ self._forms[short] @ roots)
            gains, losses = values.clip(0).sum(axis=1), (-values).clip(1e-300).sum(axis=1)
            shares = np.where(values < 0, np.minimum(gains / losses, 1)[:, None] * (1 - 1e-9), 1.0)
            parts[short] = (roots @ turns * shares[:, None]) @ (roots @ turns).mT
        parts = self._whitened(blocks)[1:]
        fitted: Floats = parts / max(np.linalg.eigvalsh(parts.sum(axis=0))[-1], 1e-300)
        return fitted

    def step(self) -> None:
        """One step of Mehrotra's. If rounding bars it, raises `LinAlgError` and changes nothing."""
        forms, t, means = self._forms, self.t, self._means
        scaling = Scaling.of(self._slacks(self.Y, t), self._parts)
        frames, diagonal = self._axes @ scaling.frame, -scaling.aim(0.0)
        scaled_forms = scaling.frame[1:].mT @ forms @ scaling.frame[1:]
        stiffness = inner(scaled_forms, scaled_forms) + means / t
        pulls = frames[1:] @ scaled_forms @ frames[1:].mT
        system = EnvelopeSystem(
            frames @ frames.mT,
            pulls / np.sqrt(stiffness)[:, None, None],
            self._whitened(self._parts),
        )
        solver = NewtonSolver(system, is_direct=self._is_direct)

        def move(aim: Floats, means_aim: Floats, precision: float) -> _Move:
            misses = (means + means_aim - inner(scaled_forms, (diagonal + aim)[1:])) / stiffness
            side = (frames @ (diagonal + aim) @ frames.mT).sum(axis=0) + combined(misses, pulls)
            Y = system.unpacked(solver(system.packed(side - np.eye(len(side))), precision))
            dt = misses + inner(pulls, Y) / stiffness
            slacks = frames.mT @ Y @ frames
            slacks[1:] -= dt[:, None, None] * scaled_forms
            return _Move(Y, dt, means_aim - means / t * dt, slacks, aim - slacks)

        def lengths(move: _Move, share: float) -> tuple[float, float]:
            primal = min(longest_step(move.means / means), scaling.longest(move.parts))
            dual = min(longest_step(move.t / t), scaling.longest(move.slacks))
            return min(share * primal, 1.0), min(share * dual, 1.0)

        guess = move(-diagonal, -means, 0.01)
        primal, dual = lengths(guess, 1.0)
        left = float(np.vdot(diagonal + primal * guess.parts, diagonal + dual * guess.slacks))
        left += float((means + primal * guess.means) @ (t + dual * guess.t))
        products = float(np.sum(scaling.values**2) + means @ t)
        self.gap = gap = products / float(np.trace(self.Y))
        share = centering(left / products, min(primal, dual))
        target = share * products / (scaling.values.size + len(t))
        aim = scaling.aim(target, guess.parts @ guess.slacks)
        final = move(aim, (target - guess.means * guess.t) / t - means, min(0.01, 0.1 * gap))
        primal, dual = lengths(final, SHARE)

        Y, t = self.Y + dual * final.Y, t + dual * final.t
        np.linalg.cholesky(self._slacks(Y, t))
        self.Y, self.t, self._is_direct = Y, t, solver.is_direct
        self._parts = scaling.unscaled(diagonal + primal * final.parts)
        self._means = means + primal * final.means

    def _slacks(self, Y: Floats, t: Floats) -> Floats:
        slacks, ones = self._axes.mT @ Y @ self._axes, self._axes[1:, -1:]
        slacks[1:] -= ones.mT * ones + t[:, None, None] * self._forms
        return slacks

    def _whitened(self, parts: Floats) -> Floats:
        return self._axes @ parts @ self._axes.mT
