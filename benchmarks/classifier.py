"""`MinimaxClassifier` beside empulse's ProfMPMClassifier and LDA, and the coverage of its limit.

It needs `pip install empulse`. Times are CPU seconds a fit, and ours includes cross-fitting
the worst case. All three get standardised features, on which empulse is fastest.
"""

import itertools
import sys
import time

import numpy as np
from empulse.models import ProfMPMClassifier
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsOneClassifier
from sklearn.preprocessing import StandardScaler

import cantelli as ct

SPEED_TARGETS = {"breast_cancer": 5, "wine": 2, "digits": 20}
# Each has mean 0 and variance 1.
NOISES = {
    "Gaussian": lambda rng, shape: rng.standard_normal(shape),
    "exponential": lambda rng, shape: rng.standard_exponential(shape) - 1,
    "lognormal": lambda rng, shape: (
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
# Nominal coverage less two standard errors. Lognormal tails are shown without a target.
LEAST_COVERAGE = 0.95 - 2 * (0.95 * 0.05 / TRIALS) ** 0.5


def five_fold(model, X, y):
    """Accuracy, and the median time of a fit."""
    scores, times = [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        scaled = StandardScaler().fit(X[train]).transform(X)
        start = time.process_time()
        model.fit(scaled[train], y[train])
        times.append(time.process_time() - start)
        scores.append(model.score(scaled[test], y[test]))
    return np.mean(scores), np.median(times)


def race():
    print("| Data | Accuracy | empulse | LDA | Fit | empulse | LDA | Ratio to empulse |")
    print("|---|---|---|---|---|---|---|---|")
    met = True
    for name, target in SPEED_TARGETS.items():
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        peer = ProfMPMClassifier(fp_cost=1, fn_cost=1)
        models = [
            ct.MinimaxClassifier(),
            OneVsOneClassifier(peer) if y.max() > 1 else peer,
            LinearDiscriminantAnalysis(),
        ]
        scores, times = zip(*(five_fold(model, X, y) for model in models), strict=True)
        met &= scores[0] >= scores[1] - 0.01 and times[1] >= target * times[0]
        cells = [*(f"{each:.3f}" for each in scores), *(f"{1e3 * each:.1f} ms" for each in times)]
        print(f"| {name} | {' | '.join(cells)} | {times[1] / times[0]:.0f}x |")
    return met


def true_errors(model, means):
    """For each class, the exact worst case of losing any duel, under unit covariances."""
    size, errors = len(means), []
    first, second = np.triu_indices(size, 1)
    for code, mean in enumerate(means):
        own = (first == code) | (second == code)
        signs = np.where(first[own] == code, 1, -1)
        normals = signs[:, None] * model.coef_[own]
        offsets = normals @ mean + signs * model.intercept_[own]
        rivals = map(ct.Quadratic, [None] * size, np.linalg.qr(normals.T).R.T, offsets)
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
    print("\n| Noise | Rows | Features | False alarms | Truth | Estimate | Limit | Coverage |")
    print("|---|---|---|---|---|---|---|---|")
    rng, met = np.random.default_rng(0), True
    for (name, noise), (counts, width, rate) in itertools.product(NOISES.items(), SETTINGS):
        results = np.array([trial(noise, counts, width, rate, rng) for _ in range(TRIALS)])
        covered = np.mean(results[:, 0] <= results[:, 2])
        met &= name == "lognormal" or covered >= LEAST_COVERAGE
        medians = " | ".join(f"{each:.3f}" for each in np.median(results, axis=0))
        print(f"| {name} | {counts} | {width} | {rate or ''} | {medians} | {covered:.0%} |")
    return met


if __name__ == "__main__":
    sys.exit(int(not (race() & coverage())))
