"""The numbers behind the figures of both papers. Each row is one point of a figure."""

import math

import numpy as np

from cantelli.bounds.bayes import worst_case_bayes_error
from cantelli.gaussian.error import gaussian_bayes_error, gaussian_error
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.quadratic import Quadratic
from cantelli.papers import cooke, frigyik_gupta
from cantelli.rules.discriminant import qda

type Row = dict[str, float | str | None]

DRAWS = 1_000_000
FREEDOM = 5


def cooke_example_1() -> ClassMoments:
    return ClassMoments([[0, 0], [3, 0]], [np.eye(2), np.diag([1, 2])])


def cooke_example_2() -> ClassMoments:
    first = np.array([[4, -1, -1, 0], [-1, 4, 0, -1], [-1, 0, 4, -1], [0, -1, -1, 4]]) / 2
    second = np.array([[7, 3, 1, 1], [3, 7, 1, 1], [1, 1, 7, 3], [1, 1, 3, 7]]) / 4
    return ClassMoments([-np.ones(4), np.ones(4)], [first, second])


def frigyik_gupta_1() -> list[Row]:
    """Bayes errors of a class of mean 0 and variance 1 against one that moves away."""
    rows: list[Row] = []
    for variance in (1.0, 5.0):
        for mean in np.append(_steps(0, 5, 20), _steps(5.25, 25, 4)).tolist():
            classes = ClassMoments([0, mean], [1, variance])
            lower, upper = frigyik_gupta.lower_bound(classes), frigyik_gupta.upper_bound(classes)
            rows.append(
                {
                    "variance_2": variance,
                    "mean_2": mean,
                    "gaussian_bayes_error": float(gaussian_bayes_error(classes)),
                    "lower_bound": lower.value,
                    "shift": float(lower.shift),
                    "exact_worst_case": worst_case_bayes_error(classes).upper,
                    "upper_bound": upper.value,
                    "threshold": upper.threshold,
                }
            )
    return rows


def cooke_1() -> list[Row]:
    """Both class errors of the scores ``x1`` and ``x2**2 + 12 x1``, at each threshold."""
    classes = cooke_example_1()
    cuts = np.append(_sweep(-2, 5, 20), 1.625)
    levels = np.append(_sweep(-24, 60, 2), 18 + 2 * math.log(2))  # the Gaussian Bayes rule
    return [
        *_roc("linear", Quadratic(None, [1, 0], 0), cuts, classes),
        *_roc("quadratic", Quadratic(np.diag([0, 1]), [12, 0], 0), levels, classes),
    ]


def cooke_2() -> list[Row]:
    """The errors of ``x1 + A1 (x1 - 1.625)**2 + x2**2 / 12 = 1.625``, as A1 varies."""
    classes, rng = cooke_example_1(), np.random.default_rng(0)
    vertex, curvatures = 1.625, _steps(-0.5, 0.5, 200)
    beyond = []  # of each class's draws, for each surface
    for each, means in zip(classes.moments, classes.means - [vertex, 0], strict=True):
        skewed = (rng.chisquare(FREEDOM, (DRAWS, 2)) - FREEDOM) / math.sqrt(2 * FREEDOM)
        x1, x2 = (
            m + s * z for m, s, z in zip(means, each.whitening.deviations, skewed.T, strict=True)
        )
        # The score rises with A1, so each draw crosses over once.
        beyond.append(np.sort(-(x1 + x2 * x2 / 12) / (x1 * x1)).searchsorted(curvatures))

    rows: list[Row] = []
    for curvature, first, second in zip(curvatures.tolist(), *beyond, strict=True):
        q = Quadratic.about([vertex, 0], np.diag([curvature, 1 / 12]), [1, 0], 0)
        simulated = np.array([first, DRAWS - second]) / DRAWS
        noise = np.sqrt(simulated * (1 - simulated) / DRAWS).tolist()
        row: Row = {"A1": curvature}
        for name, errors in {**_errors(q, classes), "chi2": simulated}.items():
            row |= _by_class(f"{name}_error", errors) | {f"{name}_error_mean": float(errors.mean())}
        row |= _by_class("chi2_se", np.array(noise)) | {"chi2_se_mean": math.hypot(*noise) / 2}
        rows.append(row)
    return rows


def cooke_3() -> list[Row]:
    """As `cooke_1`, for the axis through both means and for the log-likelihood ratio."""
    classes = cooke.symmetric_form(cooke_example_2()).classes
    axis = Quadratic(None, [1, 0, 0, 0], 0)
    first, second = qda(classes).scores
    balanced = frigyik_gupta.equal_prior_shift(ClassMoments([-2, 2], [1, 3]))
    return [
        *_roc("linear", axis, np.append(_sweep(-5, 5, 20), balanced), classes),
        *_roc("quadratic", second - first, _sweep(-8, 10, 10), classes),
    ]


def _roc(name: str, score: Quadratic, thresholds: Floats, classes: ClassMoments) -> list[Row]:
    rows: list[Row] = []
    for threshold in np.sort(thresholds).tolist():
        row: Row = {"score": name, "threshold": threshold}
        for kind, errors in _errors(score.minus(threshold), classes).items():
            row |= _by_class(f"{kind}_error", errors)
        rows.append(row)
    return rows


def _errors(q: Quadratic, classes: ClassMoments) -> dict[str, Floats]:
    """Each class's error when the second is picked where q is positive. All is symmetric."""
    bends, worst = np.zeros(q.dimension) if q.A is None else q.A.diagonal(), []
    for sign, each in zip((1, -1), classes.moments, strict=True):
        value, gradient = q.expand(each.mean)
        terms = sign * bends, sign * gradient[0], sign * value
        worst.append(cooke.closed_form(*terms, each.covariance.diagonal()).value)
    return {"gaussian": gaussian_error(q, classes).per_class, "worst": np.array(worst)}


def _by_class(name: str, values: Floats) -> Row:
    return {f"{name}_{number}": value for number, value in enumerate(values.tolist(), start=1)}


def _steps(low: float, high: float, per_unit: int) -> Floats:
    """Evenly spaced points. Dividing whole numbers keeps them at round decimals."""
    return np.arange(round(low * per_unit), round(high * per_unit) + 1) / per_unit


def _sweep(low: float, high: float, per_unit: int) -> Floats:
    """Close steps, then wider ones: worst cases reach the corners of an ROC only slowly."""
    beyond = 2.0 ** np.arange(-1, 8) * (high - low) / 10
    return np.concatenate([low - beyond, _steps(low, high, per_unit), high + beyond])
