"""The worst case under drift, by searching the means one at a time."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar


def worst_probability(A, b, c, mean, covariance):
    """The dual of the semidefinite program, on plain eigenvalues."""
    frame = np.block([[np.linalg.cholesky(covariance), mean[:, None]], [0 * mean, 1]])
    Q = frame.T @ np.block([[A, b[:, None] / 2], [b / 2, c]]) @ frame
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
