"""Degenerate problems whose values are known exactly."""

import json
from pathlib import Path

import numpy as np
import pytest

import cantelli as ct

CASES = json.loads(Path(__file__).with_name("edge_cases.json").read_text())


def solve(case, unit):
    """Solve with every feature multiplied by ``unit``."""

    def quadratic(A, b, c, **_):
        return ct.Quadratic(None if A is None else np.divide(A, unit**2), np.divide(b, unit), c)

    function = getattr(ct, case["function"])
    if "mean" in case:
        moments = ct.Moments(
            np.multiply(case["mean"], unit), np.multiply(case["covariance"], unit**2)
        )
        return function(quadratic(**case), moments)
    means, covariances = np.multiply(case["means"], unit), np.multiply(case["covariances"], unit**2)
    classes = ct.ClassMoments(means, covariances, priors=case["priors"])
    if "scores" in case:
        return function(ct.Rule([quadratic(**score) for score in case["scores"]]), classes)
    return function(classes)


@pytest.mark.parametrize("unit", [1.0, 2.0**-20, 2.0**20])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['function']}: {case['name']}")
def test_value_and_proof(case, unit):
    result = solve(case, unit)
    assert float(result) == pytest.approx(case["value"], rel=1e-6, abs=0)
    assert abs(float(result) - case["value"]) <= 1e-7
    if isinstance(result, ct.Bound):
        assert result.upper >= case["value"] * (1 - 1e-15)
        assert 0 <= result.upper - result.lower <= min(1e-7, 1e-6 * result.upper)
        assert result.verify()


@pytest.mark.parametrize("unit", [1e-6, 0.3, 7e5])
@pytest.mark.parametrize(
    "case", [case for case in CASES if "offset" not in case["name"]], ids=lambda case: case["name"]
)
def test_units_that_round_the_inputs_change_nothing(case, unit):
    assert float(solve(case, unit)) == pytest.approx(case["value"], abs=1e-6)
