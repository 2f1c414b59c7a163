"""Runs a property on many seeded problems. docs/methods.md describes the long mode."""

import math
import os
import traceback

import numpy as np
import pytest

PROBLEMS = int(os.environ.get("CANTELLI_PROBLEMS", "800"))
FIRST_SEED = int(os.environ.get("CANTELLI_SEED", "0"))

# Rare problems that every run repeats. A change to how problems are drawn needs new ones.
RARE = {
    "test_an_extremal_law_meets_its_region_bound": [1001443],  # whitening cancels q's terms
    "test_any_affine_map_leaves_a_region_bound": [4002258],  # a crest 1e16 deviations away
    "test_drift_covers_a_hard_region_and_more_never_lowers_it": [230],  # a bound that rounds to 1
    "test_drift_of_two": [2000021, 2000394, 2000571],  # very narrow classes, far from 0
    "test_grid_bayes_of_more": [464, 7000974],  # a gap that rounds below 0; parallel walls
    "test_grid_bayes_of_two": [558, 590],  # a singular class beside a prior of 1e-9
    "test_grid_rule_of_two": [1002005],  # a support that is tangent to the boundary
    "test_hard_of_more": [234, 298, 3000307, 9000361],  # thin slabs among the rivals
    "test_hard_of_two": [2874, 1000420],  # a thin ridge; a peak within rounding of the mean
    "test_the_published_bounds_hold_the_bayes_error_between_them": [1000353],  # unequal widths
}


def seeded(percent):
    """Make a test of a check that takes a generator. It gets this percentage of the problems."""
    count = math.ceil(PROBLEMS * percent / 100)

    def as_test(check):
        @pytest.mark.parametrize("count", [count])
        def test(count, request):
            failures, rare = [], RARE.get(request.node.originalname, [])
            for seed in [*range(FIRST_SEED, FIRST_SEED + count), *rare]:
                try:
                    check(np.random.default_rng(seed))
                except Exception as error:
                    failures.append(_described(seed, error))
            if failures:
                name = request.node.nodeid.partition("[")[0]
                repeat = f"CANTELLI_SEED=<seed> CANTELLI_PROBLEMS=1 pytest {name}"
                heading = f"{len(failures)} failed. To repeat one: {repeat}"
                pytest.fail("\n".join([heading, *failures]), pytrace=False)

        return test

    return as_test


def two_and_more(check, two, more):
    """A test for two classes and one for three to five, with their percentages."""
    return (
        seeded(two)(lambda rng: check(rng, 2)),
        seeded(more)(lambda rng: check(rng, rng.choice([3, 3, 4, 5]))),
    )


def _described(seed, error):
    frames = traceback.extract_tb(error.__traceback__)[1:]
    path = " > ".join(f"{each.name}:{each.lineno}" for each in frames)
    return f"seed {seed}: {type(error).__name__}: {str(error).partition(chr(10))[0]} ({path})"
