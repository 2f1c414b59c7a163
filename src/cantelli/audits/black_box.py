"""The scores of a classifier whose rule can't be read, measured from its own cut."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from cantelli.model.arrays import Floats

# Ties and votes make a model depart from its scores now and then. More is another rule.
_DEPARTURES = 0.02


def final_step(fitted: Any) -> Any:
    """The classifier inside any pipelines and searches."""
    while isinstance(fitted, Pipeline) or hasattr(fitted, "best_estimator_"):
        fitted = fitted[-1] if isinstance(fitted, Pipeline) else fitted.best_estimator_
    return fitted


def class_scores(fitted: Any, rows: Any, predicted: NDArray[Any]) -> Floats:
    """A column for each class, of which the largest is the model's choice.

    A model without such scores gives 1 to the class that it picks.
    """
    picks = predicted[:, None] == fitted.classes_
    for scores in _candidates(fitted, rows):
        if scores.shape == picks.shape and np.isfinite(scores).all():
            beaten = np.count_nonzero(scores[picks] < scores.max(axis=1))
            if beaten <= _DEPARTURES * len(picks):
                return scores
    return np.array(picks, float)


def _candidates(fitted: Any, rows: Any) -> Iterator[Floats]:
    methods, threshold, last = ["decision_function", "predict_proba"], None, final_step(fitted)
    if isinstance(last, FixedThresholdClassifier | TunedThresholdClassifierCV):
        methods = methods[::-1] if last.response_method == "auto" else [last.response_method]
        threshold = last.best_threshold_ if hasattr(last, "best_threshold_") else last.threshold
    for method in (each for each in methods if hasattr(fitted, each)):
        scores = np.array(getattr(fitted, method)(rows), float).reshape(len(rows), -1)
        if scores.shape[1] == 1:
            scores = np.column_stack([np.zeros(len(rows)), scores])
        if threshold in (None, "auto"):
            yield scores
            continue
        cut = 2 * threshold - 1 if method == "predict_proba" else threshold
        # The threshold is on the positive class's score, and a scorer may hide which that is.
        first = getattr(last, "pos_label", None) == fitted.classes_[0]
        yield from (scores + np.roll([0, -cut], side) for side in (first, not first))
