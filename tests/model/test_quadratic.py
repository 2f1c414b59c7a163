from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import cantelli as ct


def test_coefficients_refer_to_the_origin_whatever_the_center(rng):
    q = ct.Quadratic.about(rng.normal(size=3), rng.normal(size=(3, 3)), rng.normal(size=3), 2.0)
    rows = rng.normal(size=(5, 3))
    np.testing.assert_allclose(q(rows), np.sum(rows @ q.A * rows, axis=1) + rows @ q.b + q.c)
    other = ct.Quadratic(None, [1, 2, 3], 4)
    np.testing.assert_allclose((q - other)(rows), q(rows) - other(rows))
    np.testing.assert_allclose((other - q)(rows), other(rows) - q(rows))


def test_expansion_survives_cancellation(rng):
    point, A = rng.normal(size=3) * 1e7, rng.normal(size=(3, 3))
    q = ct.Quadratic(A, -(A + A.T) @ point, point @ A @ point)
    exact = np.vectorize(Fraction, otypes=[object])
    value = exact(point) @ (exact(q.A) @ exact(point) + exact(q.b)) + Fraction(q.c)
    assert q.expand(point)[0] == pytest.approx(float(value), rel=1e-12)


@pytest.mark.parametrize(
    ("A", "b", "c", "message"),
    [
        (np.eye(2), [1, 2, 3], 0, "shapes"),
        (None, [1], [1, 2], "shapes"),
        (None, [1], np.inf, "finite"),
        (None, [10**400], 0, "real numbers"),
    ],
)
def test_malformed_quadratics(A, b, c, message):
    with pytest.raises(ct.InputError, match=message):
        ct.Quadratic(A, b, c)


@pytest.mark.parametrize("other", [3, ct.Quadratic(None, [1, 2], 0)])
def test_only_its_like_can_be_subtracted(other):
    with pytest.raises(ct.InputError, match="same dimension"):
        ct.Quadratic(1, 0, 0) - other


def test_nested_labels_are_refused():
    with pytest.raises(ct.InputError, match="flat list"):
        ct.Rule([ct.Quadratic(1, 0, 0)] * 2, labels=[["a"], ["b"]])


def test_a_rule_reads_a_frame_by_name():
    scores = [ct.Quadratic(None, [0, 0], 0), ct.Quadratic(None, [1, 0], 0)]
    rule = ct.Rule(scores, labels=["no", "yes"], features=["a", "b"])
    assert rule.predict(pd.DataFrame({"b": [-1, 1], "a": [1, 0]})).tolist() == ["yes", "no"]
    with pytest.raises(ct.InputError, match=r"different features.*'b'.*'c'"):
        rule.predict(pd.DataFrame({"c": [1], "a": [1]}))
    with pytest.raises(ct.InputError, match=r"shape \(rows, 2\)"):
        rule.predict(np.zeros((4, 3)))


@pytest.mark.parametrize("b", [None, 0, 0.0])
def test_the_linear_term_may_be_left_out(b):
    assert ct.Quadratic(np.eye(3), b, -6)([1, 2, 3]) == 8


@pytest.mark.parametrize(("A", "b"), [(np.eye(3), 1), (None, None)])
def test_no_other_linear_term_is_guessed(A, b):
    with pytest.raises(ct.InputError):
        ct.Quadratic(A, b, -6)
