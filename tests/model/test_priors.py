import pandas as pd
import pytest

import cantelli as ct
from cantelli.cli.options import parse_priors


def priors_of(labels, priors):
    ones = [1] * len(labels)
    return ct.ClassMoments(ones, ones, labels=labels, priors=priors).priors.tolist()


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_the_class_left_unnamed_takes_the_rest(kind):
    assert priors_of(["no", "yes"], kind({"yes": 0.1})) == [0.9, 0.1]
    assert priors_of(["a", "b", "c"], kind({"c": 0.5, "a": 0.125})) == [0.125, 0.375, 0.5]


def test_the_option_may_name_one_class_of_two():
    labels = ["no", "yes"]
    assert priors_of(labels, parse_priors(["YES=0.1"], labels)) == [0.9, 0.1]


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"a": 0.1}, "Only in the first: 'b', 'c'"),
        ({"a": 0.1, "typo": 0.2}, "Only in the second: 'typo'"),
        ({"a": 0.5, "b": 0.5}, "leave nothing for class 'c'"),
        ({"a": 10, "b": 20}, "sum to 30"),
        ({"a": -0.1, "b": 0.5}, "can't be negative"),
        ({"a": "much", "b": 0.5}, "real numbers"),
    ],
)
def test_priors_that_leave_the_rest_in_doubt(priors, message):
    with pytest.raises(ct.InputError, match=message):
        priors_of(["a", "b", "c"], priors)
