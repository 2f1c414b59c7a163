"""Mehrotra's predictor and corrector, which the primal-dual interior-point methods share.

A method keeps stacks of definite matrices S and R, and positive numbers s and r, and brings the
products RS and rs to 0 together. S and s follow from its unknowns; R and r are their multipliers.
"""

from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats

SHARE = 0.95  # of the way to the boundary that a step may go


class Aim(NamedTuple):
    """What the scaled R, and r, are to become if S and s stay."""

    R: Floats
    r: Floats


class Move(NamedTuple):
    """A change of the method's unknowns, and what it adds to the scaled S, and to s."""

    unknowns: Floats
    S: Floats
    s: Floats


class Scaling:
    """Nesterov and Todd's: ``F' S F = D`` and ``R = F D F'``, for the frame F and values D.

    Raises `LinAlgError` if rounding has cost either matrix its definiteness.
    """

    def __init__(self, S: Floats, R: Floats, s: Floats, r: Floats) -> None:
        factor = np.linalg.cholesky(S)
        squares, axes = np.linalg.eigh(factor.mT @ R @ factor)
        if not squares.min() > 0:
            raise np.linalg.LinAlgError
        self.values = np.sqrt(squares)
        roots = np.sqrt(self.values)[:, None]
        self.frame: Floats = np.linalg.solve(factor.mT, axes * roots)
        self.products = float(squares.sum() + s @ r)
        self._s, self._r, self._units = s, r, roots * roots.mT
        self._diagonal = self.values[:, None] * np.eye(S.shape[1])

    def corrected(self, guess: Move) -> Aim:
        """From a move that aimed at 0: the better it does, the lower the products to aim for."""
        s, r, diagonal, values = self._s, self._r, self._diagonal, self.values[:, None]
        # R and r lose all that they have, and the share that S and s gain.
        shares = np.append(np.linalg.eigvalsh(guess.S / self._units), guess.s / s)
        own, dual = 1 / max(-shares.min(), 1.0), 1 / max(1 + shares.max(), 1.0)
        dR, dr = -diagonal - guess.S, -r - r / s * guess.s
        left = np.vdot(diagonal + own * guess.S, diagonal + dual * dR)
        left += (s + own * guess.s) @ (r + dual * dr)
        share = min(max(left / self.products, 1e-3), 1.0) ** max(1.0, 2 * min(own, dual) ** 2)
        target, product = share * self.products / len(shares), dR @ guess.S
        return Aim(
            target * diagonal / values**2 - (product + product.mT) / (values + values.mT),
            (target - guess.s * dr) / s,
        )

    def follow(self, move: Move, aim: Aim) -> tuple[float, Floats, Floats]:
        """The share of the move to take, and the next R and r."""
        s, r = self._s, self._r
        dR, dr = aim.R - move.S - self._diagonal, aim.r - r - r / s * move.s
        own = SHARE / max(self.strain(move.S), -(move.s / s).min(), SHARE)
        dual = SHARE / max(self.strain(dR), -(dr / r).min(), SHARE)
        R = self.frame @ (self._diagonal + dual * dR) @ self.frame.mT
        return own, (R + R.mT) / 2, r + dual * dr

    def strain(self, change: Floats) -> float:
        """The share of the way to the boundary that a scaled change goes."""
        return -float(np.linalg.eigvalsh(change / self._units).min())
