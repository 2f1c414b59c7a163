"""Limits from moments with counts: skew, rounding and counted priors."""

import numpy as np
import pytest
from scipy import special, stats

import cantelli as ct
from cantelli.decisions.figures import Setting
from cantelli.decisions.pairwise import ranked
from cantelli.decisions.scores import as_one_feature
from cantelli.io.printed import half_unit
from cantelli.model.sample_summary import score_moments

LINE = ct.Quadratic(None, 1, 0)


def saturated(z):
    return special.expit(30 * (z - 2.7))


def moments_of_normal(function):
    z = np.linspace(-9, 9, 100_001)
    weights = stats.norm.pdf(z)
    mean = np.average(function(z), weights=weights)
    return mean, np.sqrt(np.average((function(z) - mean) ** 2, weights=weights))


# How to draw each, and its mean and SD.
POPULATIONS = {
    "lognormal": (lambda rng, size: rng.lognormal(size=size), np.e**0.5, (np.e**2 - np.e) ** 0.5),
    "pareto": (lambda rng, size: rng.pareto(3, size), 0.5, 0.75**0.5),
    "zeros": (
        lambda rng, size: (rng.random(size) < 0.02) * rng.exponential(9, size),
        9 * 0.02,
        9 * (0.04 - 0.02**2) ** 0.5,
    ),
    "saturated": (
        lambda rng, size: saturated(rng.normal(size=size)),
        *moments_of_normal(saturated),
    ),
}


def assert_covers(hits):
    assert stats.binom.cdf(np.sum(hits), len(hits), 0.95) > 1e-3, np.mean(hits)


def cantelli_limit(margin, count, kurtosis):
    t = stats.t.ppf(0.95, count - 1) / np.sqrt(count)
    return 1 / (1 + (margin - t * (1 + margin * np.sqrt(kurtosis - 1) / 2)) ** 2)


@pytest.mark.parametrize("rows", [30, 100, 500, 2000])
@pytest.mark.parametrize("name", POPULATIONS)
def test_every_figure_of_a_skewed_marker_is_covered(name, rows, rng):
    draw, mean, sd = POPULATIONS[name]
    samples = draw(rng, (2, 600, rows))
    slope, offset = (-1, 1) if name == "saturated" else (1, 6 * sd)
    samples[1] = slope * samples[1] + offset
    means = np.array([[mean], [slope * mean + offset]])
    ranking = ct.rank_features(
        samples.mean(axis=2), samples.std(axis=2, ddof=1), counts=[rows, rows], simultaneous=False
    )
    margins = np.maximum((means - ranking.cutoff) * [[-1], [1]] / sd, 0)
    specificity, sensitivity = 1 - 1 / (1 + margins**2)
    gap = np.ptp(means) / sd
    assert_covers(ranking.sensitivity.limit <= sensitivity)
    assert_covers(ranking.specificity.limit <= specificity)
    assert_covers(ranking.error.limit >= 1 - (sensitivity + specificity) / 2)
    assert_covers(ranking.auc.limit <= gap**2 / (gap**2 + 2))
    assert_covers(ranking.bayes.limit >= 0.5 / (1 + (gap / 2) ** 2))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", POPULATIONS)
def test_a_threshold_is_covered_on_either_tail(name, sign, rng):
    draw, mean, sd = POPULATIONS[name]
    samples = draw(rng, (100, 500))
    if name == "saturated" and sign < 0:  # near 1, where SD / mean is small
        samples, mean = 1 - samples, 1 - mean
    moments = (ct.Moments(each.mean(), each.var(ddof=1), count=500) for each in samples)
    score = ct.Quadratic(None, sign, 0)
    limits = np.array([ct.guaranteed_threshold(score, each, 0.1).limit() for each in moments])
    assert_covers(limits >= sign * mean + 3 * sd)


@pytest.mark.parametrize("name", ["lognormal", "pareto", "zeros"])
def test_the_limit_for_any_rule_is_covered(name, rng):
    draw, mean, sd = POPULATIONS[name]
    q = ct.Quadratic(np.diag([1, 0]), [0, 0], -((mean + 10 * sd) ** 2))
    truth = ct.worst_case_probability(q, ct.Moments([mean, mean], sd**2 * np.eye(2))).upper
    samples = draw(rng, (150, 500, 2))
    moments = (ct.Moments(each.mean(axis=0), np.cov(each.T), count=500) for each in samples)
    assert_covers([ct.worst_case_probability(q, each).limit() >= truth for each in moments])


@pytest.mark.parametrize(
    ("mean", "kurtosis"),
    [(50, 9), (2, 9), (1, 41), (-1, 41), (0.5, 300), (0.2, 500), (0.03, 9), (0, 9)],
)
def test_the_kurtosis_follows_from_sd_over_mean(mean, kurtosis):
    moments = ct.Moments(mean, 1, count=900)
    bound = ct.worst_case_probability(LINE.minus(mean + 5), moments)
    assert bound.limit() == pytest.approx(cantelli_limit(5, 900, kurtosis))


@pytest.mark.parametrize(
    ("means", "sd", "kurtosis"),
    [
        ([-0.5, 1], 1, 9),  # margins, or standardised scores
        ([0.01, 1], 1, 9),  # no 900 values of one sign have this SD
        ([0.003, 0.006], 0.001, 9),  # small units, which could be those of a probability
        ([0.6, 0.9], 0.1, 9),
        ([1, 7], 1, 41),  # the shifted class is taken to have the same tail
    ],
)
def test_the_classes_are_judged_together(means, sd, kurtosis):
    expected = cantelli_limit(np.ptp(means) / sd / 2, 900, kurtosis)
    (marker,) = ct.rank_features(means, [sd, sd], counts=[900, 900])
    classes = ct.ClassMoments(means, [sd**2] * 2, counts=[900, 900])
    assert marker.error.limit == pytest.approx(expected)
    assert ct.worst_case_error(ct.rules.lda(classes), classes).limit() == pytest.approx(expected)


@pytest.mark.parametrize(("mean", "pays"), [(0.02, False), (0.032, True), (0.05, True)])
def test_a_tiny_mean_that_may_be_noise_is_that_of_a_centred_score(mean, pays):
    bound = ct.worst_case_probability(LINE.minus(mean + 5), ct.Moments(mean, 1, count=10_000))
    assert (bound.limit() != pytest.approx(cantelli_limit(5, 10_000, 9))) == pays


@pytest.mark.parametrize(("sd", "decimals", "pays"), [(1, 0, False), (1, 1, False), (0.2, 1, True)])
def test_a_mean_that_is_printed_as_zero(sd, decimals, pays):
    ranking = ct.rank_features([0, 12], [sd, 2], counts=[500, 80], decimals=decimals)
    assert ranking.summary.long_tailed.tolist() == [pays]


def test_one_value_among_zeros_gives_no_limit():
    rows = np.append(np.zeros(499), 7.0)
    moments = ct.Moments(rows.mean(), rows.var(ddof=1), count=500)
    assert ct.worst_case_probability(LINE.minus(5), moments).limit() == 1


def test_a_few_rows_that_are_all_alike_give_no_limit():
    assert ct.worst_case_probability(LINE.minus(3), ct.Moments(0, 0, count=100)).limit() == 1


def test_a_constant_feature_beside_others_costs_nothing():
    def limit(means, variances):
        classes = ct.ClassMoments(means, [np.diag(variances)] * 2, counts=[100, 100])
        return ct.worst_case_bayes_error(classes).limit()

    plain = limit([[10, 10], [16, 10]], [1, 1])
    assert plain < 0.2 and limit([[10, 10, 0], [16, 10, 0]], [1, 1, 0]) == pytest.approx(plain)


@pytest.mark.parametrize(("weights", "kurtosis"), [([-1e9, 0], 41), ([0, 1], 9), ([1, -0.1], 41)])
def test_a_linear_score_has_the_skew_of_its_features(weights, kurtosis):
    score = ct.Quadratic(None, weights, 0)
    q, classes = as_one_feature(score, {0: ct.Moments([1, 10], np.eye(2), count=900)})
    level = score([1, 10]) + 5 * np.hypot(*weights)
    bound = ct.worst_case_probability(q.minus(level), classes[0])
    assert bound.limit() == pytest.approx(cantelli_limit(5, 900, kurtosis))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, 100), (1, -2), (-1, 0), (-1, 100)])
def test_rows_show_skew_wherever_their_range_ends(scale, shift):
    moments = score_moments(scale * np.tile([0.0, 0, 3, 9], 200) + shift, 8.0, 800)
    assert moments.summary.kurtosis == pytest.approx(86.06, rel=0.01)


def test_rows_show_that_a_score_near_0_is_not_skewed(rng):
    assert score_moments(rng.normal(0.2, 1, 800), 8.0, 800).summary.kurtosis == 9


def test_a_few_values_below_0_hide_no_skew():
    scores = np.append(np.tile([0.0, 0, 3, 9], 200), -5)
    assert score_moments(scores, 8.0, 801).summary.kurtosis > 86


def test_rows_show_a_pareto_tail_that_starts_far_from_0(rng):
    truth = ct.rank_features([1.5, 7.5], [0.75**0.5] * 2).bayes.worst_case[0]
    y, hits = np.repeat([0, 1], 500), []
    for _ in range(5):
        X = 1 + rng.pareto(3, (1000, 40)) + 6 * y[:, None]
        hits.append((ct.audit(X, y).rank_features().bayes.limit >= truth).all())
    assert all(hits)


def test_a_limit_covers_every_table_that_rounds_to_the_given_one(rng):
    means, sds = rng.normal(size=(2, 3000)).round(1), rng.exponential(0.3, (2, 3000)).round(1)
    printed = ct.rank_features(means, sds, counts=[10**9] * 2, decimals=1)
    true_means = means + rng.choice([-0.05, 0.05], means.shape)
    truth = ct.rank_features(true_means, sds + 0.05)
    assert (printed.bayes.limit >= truth.bayes.worst_case).all()
    assert (printed.auc.limit <= truth.auc.worst_case).all()
    margins = np.sign(means[::-1] - means) * (printed.cutoff - true_means) / (sds + 0.05)
    errors = np.mean(1 / (1 + np.maximum(margins, 0) ** 2), axis=0)
    apart = means[0] != means[1]
    assert (printed.error.limit >= errors)[apart].all()
    assert np.median(printed.error.limit[apart] - errors[apart]) < 0.05


@pytest.mark.parametrize("decimals", [0.5, [1, 2], np.nan, "one", 999])
def test_decimals_are_whole_numbers_for_the_features(decimals):
    with pytest.raises(ct.InputError, match="decimals"):
        ct.rank_features([1, 2], [1, 1], counts=[9, 9], decimals=decimals)


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("130", 130, 0.5),
        ("5.00", 5, 0.005),
        ("\u22120,050", -0.05, 0.0005),
        ("1 250,5", 1250.5, 0.05),
        ("1.5E3", 1500, 50),
        ("-0.0", 0, 0.05),
        ("0.", 0, 0.5),
        ("0.0e\u22122", 0, 0.0005),
    ],
)
def test_half_a_unit_in_the_last_digit(text, value, expected):
    assert half_unit(text, value) == pytest.approx(expected)


def test_counted_priors_are_uncertain_in_a_ranking_of_noise(rng):
    hits = []
    for rare in rng.binomial(2000, 0.14, 150):
        counts = np.array([2000 - rare, rare])
        means = rng.normal(10, 1 / np.sqrt(counts))[:, None]
        setting = Setting((0, 1), counts / 2000, True, 0.95)
        (marker,) = ranked(setting, ["noise"], means, np.ones((2, 1)), counts[:, None])
        hits.append([marker.bayes.limit >= 0.14, marker.rules[0].total.limit >= 0.14])
    for each in np.transpose(hits):
        assert_covers(each)
