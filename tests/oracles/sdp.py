"""The worst cases as semidefinite programs."""

import cvxpy as cp
import numpy as np


def _solve(objective, constraints):
    problem = cp.Problem(cp.Maximize(objective), constraints)
    problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)
    return problem.value


def _frame(mean, covariance):
    """F with F F' = E[(x, 1)(x, 1)'], and no column for a direction without variance."""
    values, vectors = np.linalg.eigh(covariance)
    kept = values > 1e-11 * max(values.max(), 1e-300)
    factor = vectors[:, kept] * np.sqrt(values[kept])
    return np.block([[factor, mean[:, None]], [np.zeros(kept.sum()), 1.0]])


def worst_probability(A, b, c, mean, covariance):
    """Vandenberghe, Boyd and Comanor: the heaviest part on which q averages at least 0."""
    frame = _frame(mean, covariance)
    Q = frame.T @ np.block([[A, b[:, None] / 2], [b / 2, c]]) @ frame
    Z = cp.Variable(Q.shape, PSD=True)
    return _solve(Z[-1, -1], [Z << np.eye(len(Q)), cp.trace(Q / np.abs(Q).max() @ Z) >= 0])


def worst_bayes_error(means, covariances, priors):
    """The heaviest point that both prior-weighted classes can hold."""
    weight = cp.Variable((1, 1))
    moment = cp.Variable((means.shape[1], 1))
    constraints = []
    for mean, covariance, prior in zip(means, covariances, priors, strict=True):
        frame = _frame(mean, covariance)
        whitened = cp.Variable((frame.shape[1], 1))
        constraints += [
            frame @ whitened == cp.vstack([moment, weight]),
            cp.sum_squares(whitened) <= prior * weight[0, 0],
        ]
    return _solve(weight[0, 0], constraints)
