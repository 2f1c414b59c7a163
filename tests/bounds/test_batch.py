import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import cantelli as ct
from cantelli.bounds import batch
from tests import problems
from tests.oracles import sdp

EDGES = json.loads(Path(__file__).parents[1].joinpath("edge_cases.json").read_text())


def stack(rows):
    return [np.array(each) for each in zip(*rows, strict=True)]


def one_by_one(rows, drift=None):
    return np.array(
        [
            ct.worst_case_probability(
                ct.Quadratic(*row[:3]), ct.Moments(*row[3:]), drift=drift
            ).upper
            for row in rows
        ]
    )


def mixture(rng, d, count):
    """Every kind of region, with some singular classes and some far tails."""
    rows = []
    for index in range(count):
        rank = rng.integers(d + 1) if index % 11 == 0 else None
        *rest, covariance = problems.region(rng, d, problems.KINDS[index % 6], rank)
        rows.append((*rest, covariance * rng.choice([4, 1, 1, 1e-2, 1e-6, 1e-12])))
    return rows


@pytest.mark.parametrize("d", [1, 2, 3, 8])
def test_gives_the_single_calls_answers(d, rng):
    rows = mixture(rng, d, 400)
    np.testing.assert_allclose(
        ct.worst_case_probabilities(*stack(rows)), one_by_one(rows), rtol=1e-9
    )


@pytest.mark.parametrize("drift", [ct.Drift(0.4, 1.1), ct.Drift(scale=1.5)])
def test_drift(drift, rng):
    rows = mixture(rng, 3, 36)
    values = ct.worst_case_probabilities(*stack(rows), drift=drift)
    np.testing.assert_allclose(values, one_by_one(rows, drift), rtol=1e-9)


def test_ordinary_problems_stay_in_the_stack_and_agree_with_the_program(rng, monkeypatch):
    rows = [problems.region(rng, 3, kind) for kind in problems.KINDS * 3]
    monkeypatch.delattr(batch, "_single")
    expected = [sdp.worst_probability(*row) for row in rows]
    np.testing.assert_allclose(ct.worst_case_probabilities(*stack(rows)), expected, atol=1e-7)


@pytest.mark.parametrize("unit", [1.0, 2.0**-200, 2.0**20])
@pytest.mark.parametrize(
    "case",
    [case for case in EDGES if case["function"] == "worst_case_probability"],
    ids=lambda case: case["name"],
)
def test_edge_cases(case, unit):
    A = None if case["A"] is None else np.multiply(case["A"], unit)
    b, c = np.multiply(case["b"], unit), np.full(12, case["c"] * unit)
    values = ct.worst_case_probabilities(A, b, c, case["mean"], case["covariance"])
    assert values == pytest.approx(case["value"], rel=1e-6, abs=0)
    assert values.min() >= case["value"] * (1 - 1e-15)


def test_broadcasts():
    means, cuts = np.arange(3.0).reshape(3, 1, 1), np.arange(4.0, 9.0)
    values = ct.worst_case_probabilities(None, [1], -cuts, means, [[1]])
    np.testing.assert_allclose(values, 1 / (1 + (cuts - means[..., 0]) ** 2))
    assert ct.worst_case_probabilities(1, 0, -4, 0, 1).shape == ()
    assert ct.worst_case_probabilities(None, [1], np.empty((0, 2)), [0], [[1]]).shape == (0, 2)


def test_memory_does_not_grow_with_the_broadcast():
    tracemalloc.start()
    ct.worst_case_probabilities(
        None, np.ones(20), -np.arange(1.0, 10_001), np.zeros(20), np.eye(20)
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12e6  # the covariances alone would take 32 MB


@pytest.mark.parametrize(
    ("which", "entry", "value", "message"),
    [
        (0, (0, 1), np.nan, "A must be finite"),
        (1, (0,), np.inf, "b must be finite"),
        (2, (), np.nan, "c must be finite"),
        (3, (1,), np.nan, "mean must be finite"),
        (4, (1, 1), -1, "negative variance"),
        (4, (1, 1), np.inf, "covariance must be finite"),
        (4, (0, 1), 0.123, "not symmetric"),
        (4, (0, 0), 1e-9, "impossible"),
    ],
)
def test_names_a_bad_problem(which, entry, value, message, rng):
    rows = [problems.region(rng, 2, "mixed") for _ in range(20)]
    arrays = [each.reshape(4, 5, *each.shape[1:]) for each in stack(rows)]
    arrays[which][(2, 3, *entry)] = value
    with pytest.raises(ct.InputError, match=rf"problem \[2, 3\], .*{message}"):
        ct.worst_case_probabilities(*arrays)


@pytest.mark.parametrize(("c", "means"), [(np.zeros(3), np.zeros((4, 2))), (0, np.zeros((4, 1)))])
def test_names_shapes_that_do_not_fit(c, means):
    with pytest.raises(ct.InputError, match=r"means \(4, .\), covariances \(2, 2\)"):
        ct.worst_case_probabilities(None, [1, 1], c, means, np.eye(2))
