import numpy as np
import pytest
from scipy import stats

import cantelli as ct
from cantelli.decisions.order_statistic import order_statistic_threshold, rows_needed


@pytest.mark.parametrize("rate", [0.001, 0.01, 0.2, 0.9])
@pytest.mark.parametrize("confidence", [0.6, 0.95, 0.999])
def test_it_is_the_lowest_score_that_keeps_the_confidence(rate, confidence):
    least = rows_needed(rate, confidence=confidence)
    for rows in (least, least + 1, 3 * least, 10_000):
        # The chance that the k-th smallest of n uniform scores leaves at most the rate above it.
        ranks = np.arange(1, rows + 1)
        chances = stats.beta(rows - ranks + 1, ranks).cdf(rate)
        lowest = ranks[chances >= confidence - 1e-12][0]
        assert order_statistic_threshold(ranks[::-1], rate, confidence=confidence) == lowest
    assert (1 - rate) ** (least - 1) > 1 - confidence
    with pytest.raises(ct.InputError, match=f"needs {least} scores; got {least - 1}"):
        order_statistic_threshold(np.arange(least - 1), rate, confidence=confidence)


@pytest.mark.parametrize(("law", "most"), [(stats.cauchy(), 0.975), (stats.poisson(3), 1)])
def test_coverage_holds_for_heavy_tails_and_for_ties(law, most, rng):
    samples = law.rvs((3000, 124), random_state=rng)
    cuts = [order_statistic_threshold(row, 0.05, independent=True) for row in samples]
    assert 0.94 <= np.mean(law.sf(cuts) <= 0.05) <= most


@pytest.mark.parametrize("rate", [0, 1, 5, -0.1, np.nan])
def test_a_rate_must_be_a_fraction(rate):
    with pytest.raises(ct.InputError, match="rate must be"):
        order_statistic_threshold(range(1000), rate)
