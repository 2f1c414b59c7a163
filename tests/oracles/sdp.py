"""The worst cases as semidefinite programs."""

import itertools

import cvxpy as cp
import numpy as np
from scipy.linalg import null_space


def _solve(objective, constraints):
    problem = cp.Problem(cp.Maximize(objective), constraints)
    try:
        return problem.solve(
            solver=cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10
        )
    except cp.SolverError:  # with many sets of classes, it stalls now and then
        return problem.solve(solver=cp.SCS, eps=1e-9)


def _frame(mean, covariance):
    """F with F F' = E[(x, 1)(x, 1)'], and no column for a direction without variance."""
    values, vectors = np.linalg.eigh(covariance)
    kept = values > 1e-11 * max(values.max(), 1e-300)
    factor = vectors[:, kept] * np.sqrt(values[kept])
    return np.block([[factor, mean[:, None]], [np.zeros(kept.sum()), 1.0]])


def worst_probability(A, b, c, mean, covariance):
    """Vandenberghe, Boyd and Comanor: the heaviest part on which q averages at least 0."""
    return worst_union([(A, b, c)], mean, covariance)


def worst_union(regions, mean, covariance):
    """The same, with a part for each region."""
    frame = _frame(mean, covariance)
    parts = [cp.Variable((frame.shape[1],) * 2, PSD=True) for _ in regions]
    constraints = [sum(parts) << np.eye(frame.shape[1])]
    for (A, b, c), Z in zip(regions, parts, strict=True):
        Q = frame.T @ np.block([[A, b[:, None] / 2], [b / 2, c]]) @ frame
        constraints.append(cp.trace(Q / np.abs(Q).max() @ Z) >= 0)
    return _solve(sum(Z[-1, -1] for Z in parts), constraints)


def worst_overlap(means, covariances, priors):
    """A moment matrix for every set of classes, on the span that their supports share."""
    frames = list(map(_frame, means, covariances, strict=True))
    loads, total = [0 * np.eye(each.shape[1]) for each in frames], 0
    for size in range(2, len(frames) + 1):
        for members in itertools.combinations(range(len(frames)), size):
            walls = np.hstack([null_space(frames[index].T) for index in members])
            span = null_space(walls.T, rcond=1e-9) if walls.size else np.eye(len(walls))
            if np.linalg.norm(span[-1]) > 1e-7:
                Z = cp.Variable((span.shape[1],) * 2, PSD=True)
                total += (size - 1) * span[-1] @ Z @ span[-1]
                for index in members:
                    own = np.linalg.pinv(frames[index]) @ span
                    loads[index] = loads[index] + own @ Z @ own.T
    pairs = [
        (load, p) for load, p in zip(loads, priors, strict=True) if isinstance(load, cp.Expression)
    ]
    return _solve(total, [load << p * np.eye(load.shape[0]) for load, p in pairs]) if pairs else 0.0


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
