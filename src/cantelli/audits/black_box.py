"""The scores of a classifier whose rule can't be read, measured from its own cut."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from cantelli.audits.user_model import call
from cantelli.model.arrays import Flags, Floats
from cantelli.model.errors import InputError

# Ties and votes make a model depart from its scores now and then. More is another rule.
_DEPARTURES = 0.02


def final_step(fitted: Any) -> Any:
    """The classifier inside any pipelines, searches and frozen wrappers."""
    if isinstance(fitted, FrozenEstimator):
        return final_step(fitted.estimator)
    if isinstance(fitted, Pipeline):
        return final_step(fitted[-1])
    if hasattr(fitted, "best_estimator_"):
        return final_step(fitted.best_estimator_)
    return fitted


def class_picks(fitted: Any, rows: Any) -> Flags:
    """A column for each of the model's classes, true where that is its prediction.

    A row that gets some other answer, such as an outlier label, has none.
    """
    predicted = call(fitted.predict, rows)
    if predicted.size != len(rows):
        raise InputError("the model predicts several labels for a row, not one.")
    return np.asarray(predicted.reshape(-1, 1) == np.asarray(fitted.classes_))


def class_scores(fitted: Any, rows: Any, picks: Flags) -> Floats:
    """A column for each class, of which the largest is the model's choice.

    A model without such scores gives 1 to the class that it picks.
    """
    for scores in _candidates(fitted, rows):
        if scores.shape == picks.shape and np.isfinite(scores).all():
            beaten = np.count_nonzero(picks & (scores < scores.max(axis=1, keepdims=True)))
            if beaten <= _DEPARTURES * len(picks):
                return scores
    return np.array(picks, float)


def _candidates(fitted: Any, rows: Any) -> Iterator[Floats]:
    methods, threshold, last = ["decision_function", "predict_proba"], None, final_step(fitted)
    if isinstance(last, FixedThresholdClassifier | TunedThresholdClassifierCV):
        methods = methods[::-1] if last.response_method == "auto" else [last.response_method]
        threshold = last.best_threshold_ if hasattr(last, "best_threshold_") else last.threshold
    for method in (each for each in methods if hasattr(fitted, each)):
        scores = call(getattr(fitted, method), rows).astype(float).reshape(len(rows), -1)
        if scores.shape[1] == 1:
            scores = np.column_stack([np.zeros(len(rows)), scores])
        if threshold in (None, "auto"):
            yield scores
            continue
        cut = 2 * threshold - 1 if method == "predict_proba" else threshold
        # The threshold is on the positive class's score, and a scorer may hide which that is.
        first = getattr(last, "pos_label", None) == fitted.classes_[0]
        yield from (scores + np.roll([0, -cut], side) for side in (first, not first))
