"""How often does `MinimaxClassifier`'s 95% limit cover its rule's true worst case?

    python benchmarks/studies/classifier_coverage.py

Exits with 1 if it covers too seldom.
"""

import itertools
import sys

import numpy as np

import cantelli as ct

# Each has mean 0 and variance 1.
NOISES = {
    "Gaussian": lambda rng, shape: rng.standard_normal(shape),
    "exponential": lambda rng, shape: rng.standard_exponential(shape) - 1,
    "Pareto(3)": lambda rng, shape: (rng.pareto(3, shape) - 0.5) / 0.75**0.5,
    "lognormal(1)": lambda rng, shape: (
        (rng.lognormal(size=shape) - np.e**0.5) / (np.e**2 - np.e) ** 0.5
    ),
}
# Rows of each class, features, and the false-alarm rate.
SETTINGS = [
    ([30, 30], 2, None),
    ([500, 500], 2, None),
    ([180, 20], 20, None),
    ([30, 30], 55, None),
    ([30, 30], 300, None),
    ([100] * 4, 10, None),
    ([20] * 3, 55, None),
    ([300, 100], 5, 0.05),
    ([100, 100], 190, 0.1),
]
TRIALS = 100
# Nominal coverage less two standard errors.
LEAST_COVERAGE = 0.95 - 2 * (0.95 * 0.05 / TRIALS) ** 0.5


def true_errors(model, means):
    """For each class, the exact worst case of losing any duel, under unit covariances."""
    size, errors = len(means), []
    first, second = np.triu_indices(size, 1)
    for code, mean in enumerate(means):
        own = (first == code) | (second == code)
        signs = np.where(first[own] == code, 1, -1)
        normals = signs[:, None] * model.coef_[own]
        offsets = normals @ mean + signs * model.intercept_[own]
        slopes = np.linalg.qr(normals.T).R.T
        rivals = [ct.Quadratic(None, b, c) for b, c in zip(slopes, offsets, strict=True)]
        rule = ct.Rule([ct.Quadratic(None, np.zeros(size - 1), 0), *rivals])
        standard = ct.ClassMoments(np.zeros((size, size - 1)), [np.eye(size - 1)] * size)
        errors.append(ct.worst_case_error(rule, standard, tolerance=1e-3).per_class[0])
    return np.array(errors)


def trial(noise, counts, width, rate, rng):
    """The fitted rule's true worst case, its estimate and its limit."""
    means, y = 5 * np.eye(len(counts), width), np.repeat(np.arange(len(counts)), counts)
    X = means[y] + noise(rng, (len(y), width))
    model = ct.MinimaxClassifier(false_alarm_rate=rate, random_state=rng.integers(2**31)).fit(X, y)
    errors = true_errors(model, means)
    if rate:
        return errors[0], model.class_errors_[0], rate
    return model.priors_ @ errors, model.worst_case_error_, model.worst_case_limit_


def coverage():
    print("| Noise | Rows | Features | False alarms | Truth | Estimate | Limit | Coverage |")
    print("|---|---|---|---|---|---|---|---|")
    rng, met = np.random.default_rng(0), True
    for (name, noise), (counts, width, rate) in itertools.product(NOISES.items(), SETTINGS):
        results = np.array([trial(noise, counts, width, rate, rng) for _ in range(TRIALS)])
        covered = np.mean(results[:, 0] <= results[:, 2])
        met &= covered >= LEAST_COVERAGE
        medians = " | ".join(f"{each:.3f}" for each in np.median(results, axis=0))
        print(f"| {name} | {counts} | {width} | {rate or ''} | {medians} | {covered:.0%} |")
    return met


if __name__ == "__main__":
    sys.exit(int(not coverage()))
