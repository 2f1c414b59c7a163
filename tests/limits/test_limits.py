import numpy as np
import pytest
from scipy import stats

import cantelli as ct
from cantelli.limits.binomial import clopper_pearson
from cantelli.limits.bootstrap import phantom_bootstrap


@pytest.mark.parametrize(("events", "trials"), [(0, 10), (22, 569), (9, 10), (10, 10)])
def test_clopper_pearson(events, trials):
    expected = stats.binomtest(events, trials, alternative="less").proportion_ci(0.95).high
    assert clopper_pearson(events, trials, 0.95) == pytest.approx(expected)


@pytest.mark.parametrize("rows", [50, 2000])
def test_bootstrap_matches_dirichlet_weights_on_every_row(rows, rng):
    values, codes = rng.lognormal(size=(2 * rows, 1)), np.repeat([0, 1], rows)
    draws = phantom_bootstrap(values, np.full((2, 1), 40.0), codes, np.arange(2 * rows), 0.95, rng)
    slow = rng.dirichlet(np.ones(rows + 1), 4000) @ np.append(values[:rows], 40.0)
    assert draws.means[0, 0, 0] == pytest.approx(values[:rows].mean())
    assert stats.ks_2samp(draws.means[1:, 0, 0], slow).pvalue > 1e-3
    assert stats.kstest(draws.shares[1:, 1], stats.beta(rows + 1, rows).cdf).pvalue > 1e-3


def test_limit_of_one_feature_lowers_the_margin():
    bound = ct.worst_case_probability(ct.Quadratic(None, 1, -3), ct.Moments(0, 1, count=100))
    margin = 3 - stats.t.ppf(0.95, 99) * (1 + 3 * np.sqrt(2)) / 10
    assert bound.limit() == pytest.approx(1 / (1 + margin**2))
    assert bound.upper < bound.limit(0.8) < bound.limit() < bound.limit(0.99)
    assert repr(bound) == f"Bound(upper=0.1, limit={bound.limit():.6g})"


def test_limit_of_many_features_holds_for_any_rule_unless_it_was_fixed():
    q = ct.Quadratic(None, np.ones(4), -20)
    bound = ct.worst_case_probability(q, ct.Moments(np.zeros(4), np.eye(4), count=400))
    assert bound.limit() == pytest.approx(bound.upper / (1 - 0.1 - 2.326 / 20) ** 2, rel=1e-3)
    assert bound.limit(fixed_rule=True) < bound.limit()
    assert ct.worst_case_probability(q, ct.Moments(np.zeros(4), np.eye(4), count=12)).limit() == 1


def test_a_limit_allows_for_mass_that_the_sample_missed():
    bound = ct.worst_case_probability(ct.Quadratic(None, 1, -3), ct.Moments(0, 0, count=100))
    assert bound.upper == 0
    assert bound.limit() == pytest.approx(1 - 0.05**0.01)


@pytest.mark.parametrize("d", [1, 3])
def test_error_limits_shrink_to_the_bound_as_rows_grow(d):
    def bounds(count):
        means = [np.zeros(d), np.full(d, 4.0)]
        classes = ct.ClassMoments(means, [np.eye(d)] * 2, counts=[count, count])
        return ct.worst_case_bayes_error(classes), ct.worst_case_error(
            ct.rules.lda(classes), classes
        )

    for few, many in zip(bounds(100), bounds(10**10), strict=True):
        assert few.limit() > 1.2 * few.upper
        assert many.limit() == pytest.approx(many.upper, rel=1e-3)


def test_counted_priors_widen_the_limit(cancer):
    X, y = cancer[0].iloc[:, :1], cancer[1]
    counted = ct.ClassMoments.from_data(X, y)
    given = ct.ClassMoments.from_data(X, y, priors=counted.priors)
    assert ct.worst_case_bayes_error(counted).limit() > ct.worst_case_bayes_error(given).limit()


def test_a_limit_needs_counts_and_a_sane_confidence():
    bound = ct.worst_case_bayes_error(ct.ClassMoments([0, 1], [1, 1]))
    with pytest.raises(ct.InputError, match="counts="):
        bound.limit()
    with pytest.raises(ct.InputError, match="confidence must be between"):
        bound.limit(95)
