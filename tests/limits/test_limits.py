import numpy as np
import pytest
from scipy import stats

import cantelli as ct
from cantelli.limits.binomial import clopper_pearson
from cantelli.limits.bootstrap import phantom_bootstrap
from cantelli.limits.summary import highest_priors


@pytest.mark.parametrize(("events", "trials"), [(0, 10), (22, 569), (9, 10), (10, 10)])
def test_clopper_pearson(events, trials):
    expected = stats.binomtest(events, trials, alternative="less").proportion_ci(0.95).high
    assert clopper_pearson(events, trials, 0.95) == pytest.approx(expected)


@pytest.mark.parametrize("rows", [50, 2000])
def test_bootstrap_matches_dirichlet_weights_on_every_row(rows, rng):
    values, codes = rng.lognormal(size=(2 * rows, 1)), np.repeat([0, 1], rows)
    ones = np.ones(2 * rows)
    draws = phantom_bootstrap(values.T, codes, np.arange(2 * rows), ones, 0.95, rng)
    means = draws.means(np.full((2, 1), 40.0), np.ones(2))
    slow = rng.dirichlet(np.ones(rows + 1), 4000) @ np.append(values[:rows], 40.0)
    assert means[0, 0, 0] == pytest.approx(values[:rows].mean())
    assert stats.ks_2samp(means[1:, 0, 0], slow).pvalue > 1e-3
    shares = draws.class_shares(np.full(2, float(rows)), rng)
    assert stats.kstest(shares[1:, 1], stats.beta(rows + 1, rows).cdf).pvalue > 1e-3


@pytest.mark.parametrize("spanning", [0, 30, 600])
def test_bootstrap_of_many_classes_matches_dirichlet_weights_on_every_group(spanning, rng):
    """The first ``spanning`` groups hold a row of each class, and the others one row."""
    values, codes, index = rng.lognormal(size=(3, 600)), np.arange(3).repeat(600), np.arange(1800)
    groups = np.unique(np.where(index % 600 < spanning, index % 600, index), return_inverse=True)[1]
    values[1:, :spanning] = values[0, :spanning]
    columns = values.reshape(1, -1)
    draws = phantom_bootstrap(columns, codes, groups, np.ones(1800), 0.95, rng)
    means = draws.means(np.full((3, 1), 9.0), np.ones(3))

    weights = rng.standard_exponential((4000, groups.max() + 1))[:, groups].reshape(-1, 3, 600)
    phantom = rng.standard_exponential((4000, 3))
    slow = (np.vecdot(weights, values) + 9 * phantom) / (weights.sum(axis=2) + phantom)
    for mix in ([0, 0, 1], [1, 1, 1], [1, -1, 0]):
        assert stats.ks_2samp(means[1:, :, 0] @ mix, slow @ mix).pvalue > 1e-3


def test_limits_on_counted_priors_hold_for_all_classes_at_once(rng):
    shares, covered = np.full(8, 1 / 8), []
    for counts in rng.multinomial(400, shares, size=600):
        y = np.arange(8).repeat(counts)
        classes = ct.ClassMoments.from_data(np.arange(400.0), y)
        covered.append((highest_priors(classes, 0.95) >= shares).all())
    assert 0.95 <= np.mean(covered) < 1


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
    bound = ct.worst_case_probability(ct.Quadratic(None, 1, -3), ct.Moments(0, 0, count=1000))
    assert bound.upper == 0
    assert bound.limit() == pytest.approx(1 - 0.05**0.001)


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
