"""The worst case under drift, by searching the means one at a time; its relaxations, by CVXPY."""

import cvxpy as cp
import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize, minimize_scalar


def worst_probability(A, b, c, mean, covariance):
    """The dual of the semidefinite program, on plain eigenvalues."""
    Q = _whitened(A, b, c, mean, covariance)
    corner = np.diag(np.arange(len(Q)) == len(Q) - 1)

    def bound(log_shift):
        return np.linalg.eigvalsh(Q / np.exp(log_shift) + corner).clip(0).sum()

    return min(minimize_scalar(bound, bounds=(-12, 12), options={"xatol": 1e-10}).fun, 1.0)


def highest_on_circle(value, mean, covariance, shift):
    """The largest ``value(mean)`` at a Mahalanobis distance of ``shift``, in two dimensions."""
    factor = np.linalg.cholesky(covariance)

    def loss(angle):
        return -value(mean + shift * factor @ [np.cos(angle), np.sin(angle)])

    best = min(np.linspace(0, 2 * np.pi, 24, endpoint=False), key=loss)
    return -minimize_scalar(loss, bounds=(best - 0.27, best + 0.27), options={"xatol": 1e-7}).fun


def worst_bayes_error(means, covariances, priors, shift, scale):
    """The heaviest point that both classes can hold, once each has moved towards it."""

    def loss(point):
        offsets = point - means
        distances = (
            np.vecdot(offsets, np.linalg.solve(covariances, offsets[..., None])[..., 0]) ** 0.5
        )
        return -min(priors / (1 + ((distances - shift).clip(0) / scale) ** 2))

    point, options = means.mean(axis=0), {"xatol": 1e-9, "fatol": 1e-12}
    for _ in range(3):
        point = minimize(loss, point, method="Nelder-Mead", options=options).x
    return -loss(point)


def _whitened(A, b, c, mean, covariance):
    frame = np.block([[np.linalg.cholesky(covariance), mean[:, None]], [0 * mean, 1]])
    return frame.T @ np.block([[A, b[:, None] / 2], [b / 2, c]]) @ frame


def _on_sum(Q, first, second):
    """The matrix of ``q(first * u + second * v)`` in ``(u, v, 1)``."""
    change = block_diag(np.kron([first, second], np.eye(len(Q) - 1)), 1)
    return change.T @ Q @ change


def _maximum(objective, constraints):
    return cp.Problem(cp.Maximize(objective), constraints).solve(solver=cp.CLARABEL)


def relaxed_mean(region, shift, mass):
    """The most that q averages on a mixture of parts with this mass, each under its own move."""
    Q, d = _whitened(*region), len(region[1])
    Z, spread = cp.Variable((2 * d + 1,) * 2, PSD=True), cp.Variable((d, d), PSD=True)
    value = cp.trace(_on_sum(Q, np.sqrt(1 / mass - 1), shift) @ Z)
    balls = [Z[-1, -1] == 1, cp.trace(Z[:d, :d]) <= 1, cp.trace(Z[d:-1, d:-1]) <= 1]
    value += cp.trace(Q[:-1, :-1] @ spread) / mass
    return _maximum(value, [*balls, spread + Z[:d, :d] << np.eye(d)])


def relaxed_union(regions, shift, *, widened):
    """Each point has a move: any that suits it if widened, and else one uncorrelated with it."""
    d = len(regions[0][1])
    parts = [cp.Variable((2 * d + 1,) * 2, PSD=True) for _ in range(len(regions) + 1)]
    whole = sum(parts)
    constraints = [whole[-1, -1] == 1, whole[:d, -1] == 0, whole[:d, :d] << np.eye(d)]
    constraints += [] if widened else [whole[:d, d:-1] == 0]
    constraints += [cp.trace(Z[d:-1, d:-1]) <= Z[-1, -1] for Z in (parts if widened else [whole])]
    for region, Z in zip(regions, parts, strict=False):
        Q = _on_sum(_whitened(*region), 1, shift)
        constraints.append(cp.trace(Q / np.abs(Q).max() @ Z) >= 0)
    return _maximum(1 - parts[-1][-1, -1], constraints)
