"""An argument of the wrong type is refused by name."""

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.papers import frigyik_gupta

TWO = ct.ClassMoments([0, 3], [1, 5])
ARRAY, RAGGED = np.array([1.0, 2.0]), [[1], [1, 2]]
SCORED = range(10), [0, 1] * 5
FRAME = pd.DataFrame({"a": [0.5, 1, 2, 4], "label": [0, 0, 1, 1]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TWO[ARRAY], "no class"),
        (lambda: ct.Drift(10**400), "shift must"),
        (lambda: ct.Moments(0, 1, count=10**400), "count must"),
        (lambda: ct.ClassMoments([0, 3], [1, 5], labels=np.array(1.0)), "labels must"),
        (lambda: ct.worst_case_bayes_error(TWO, time_limit=ARRAY), "time_limit must"),
        (lambda: ct.audit_scores(*SCORED, positive=1, threshold=1, order=ARRAY), "order must"),
        (lambda: ct.ClassMoments.merge(np.array(1.0)), "merge takes"),
        (lambda: ct.ClassMoments.from_data(ARRAY, RAGGED), "y must hold"),
        (lambda: ct.rank_features([0, 3], [1, 1], cutoff=ARRAY), "cutoff must"),
        (lambda: ct.rank_features([0, 3], [1, 1], positive=ARRAY), "positive must"),
        (lambda: ct.rank_features([0, 3], [1, 1], counts=RAGGED), "counts must"),
        (lambda: ct.read_moments(None), "a path must"),
        (lambda: ct.write_moments(TWO, 1), "a path must"),
        (lambda: ct.summarize("a\0b", "label"), "a path must"),
        (lambda: ct.summarize(FRAME, "label", drop=7), "no column '7'"),
        (lambda: ct.summarize(FRAME, "label", decimal=ARRAY), "decimal must"),
        (lambda: ct.univariate.worst_case_tail([1, 0, 1], 2, shape=ARRAY), "shape must"),
        (lambda: ct.univariate.worst_case_bayes_error(np.array(1.0)), "sequences must"),
        (lambda: ct.univariate.Polynomial([np.nan]), "a polynomial takes"),
        (lambda: ct.univariate.Polynomial([1], 0), "a polynomial takes"),
        (lambda: frigyik_gupta.lower_bound(TWO, form=ARRAY), "form must"),
    ],
)
def test_the_argument_is_named(call, message):
    with pytest.raises(ct.InputError, match=message):
        call()
