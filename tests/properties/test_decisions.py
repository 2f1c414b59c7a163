"""Thresholds, cut-offs, ROC curves and batches."""

import numpy as np

import cantelli as ct
from tests.properties import hard, laws
from tests.properties.accuracy import BRACKET, EPS, assert_at_most, blur
from tests.properties.seeds import seeded


@seeded(3)
def test_no_law_raises_more_alarms_than_its_threshold_allows(rng):
    """The rate is near the law's own, where an extremal law leaves no room."""
    d = rng.integers(1, 5)
    law, q = laws.extremal_region(rng, d)
    if rng.random() < 0.5:
        law, q = laws.grid_law(rng, d), laws.grid_quadratic(rng, d)
    change, scores = laws.ExactMap.drawn(rng, d), laws.values(q, law.points)
    moments = change.law(law).moments()
    rate = float(law.mass(scores == scores.max())) * (1 - 5e-7 - 2 * blur(moments))
    threshold = ct.guaranteed_threshold(change.quadratic(q), moments, rate)

    assert threshold.verify()
    assert_at_most(law.mass(scores > threshold.value), rate)


@seeded(3)
def test_a_hard_threshold_is_proved_and_falls_as_the_rate_rises(rng):
    q, moments = hard.region(rng)
    rate = 10 ** rng.uniform(-9, -0.4)
    threshold, lax = (ct.guaranteed_threshold(q, moments, each) for each in (rate, 2 * rate))

    assert threshold.verify() and threshold.bound.upper <= rate
    assert lax.value <= threshold.value


@seeded(3)
def test_no_laws_do_worse_than_their_ranked_feature(rng):
    each = laws.extremal_overlap(rng, 2, 1)
    if rng.random() < 0.6:
        each = [laws.grid_law(rng, 1, reach=5) for _ in range(2)]
    change, priors = laws.ExactMap.drawn(rng, 1), hard.priors(rng, 2)
    each = [change.law(law) for law in each]
    classes = laws.classes_of([law.moments() for law in each], priors)
    cutoff = rng.choice(["minimax", "youden"])
    sds = np.sqrt(classes.covariances[:, 0])
    [marker] = ct.rank_features(classes.means, sds, priors=priors, cutoff=cutoff)

    bayes = ct.worst_case_bayes_error(classes)
    assert_at_most(laws.bayes_error(each, priors), marker.bayes)
    assert_at_most(bayes.lower, marker.bayes)
    assert_at_most(marker.bayes, bayes)
    for figure in marker.bayes, *(rule.total for rule in marker.rules), marker.error:
        assert_at_most(figure.gaussian, figure.worst_case)
        assert_at_most(marker.bayes, figure)
    if marker.direction != "none":
        sign = 1 if marker.direction == "above" else -1
        low, high = (sign * (law.points[:, 0] - marker.cutoff) for law in each)
        assert_at_most(marker.specificity, each[0].mass(low < 0))
        assert_at_most(marker.sensitivity, each[1].mass(high > 0))
        assert_at_most(marker.auc, each[0].weights @ (low[:, None] < high) @ each[1].weights)


@seeded(2)
def test_no_laws_fall_below_their_roc(rng):
    d, drift = rng.integers(1, 4), hard.drift(rng) if rng.random() < 0.1 else None
    each, change = [laws.grid_law(rng, d) for _ in range(2)], laws.ExactMap.drawn(rng, d)
    q = laws.grid_quadratic(rng, d, curved=drift is None)
    if rng.random() < 0.3:
        each[0], q = laws.extremal_region(rng, d)
    quiet, loud = (laws.values(q, law.points) for law in each)
    classes = laws.classes_of([change.law(law).moments() for law in each])
    ties, rounding = np.append(quiet, loud).astype(float), blur(*classes.moments)
    cuts = np.concatenate([ties, ties - 1e-5, rng.normal(size=4) * 9])
    roc = ct.worst_case_roc(change.quadratic(q), classes, thresholds=cuts, drift=drift)

    rates = zip(roc.thresholds, roc.false_positive_rate, 1 - roc.true_positive_rate, strict=True)
    for cut, alarms, misses in rates:
        assert_at_most(each[0].mass(quiet > cut), alarms, rounding)
        assert_at_most(each[1].mass(loud <= cut), misses + EPS, rounding)
    if rng.random() < 0.2:
        disorder = each[0].weights @ (quiet[:, None] >= loud) @ each[1].weights
        assert_at_most(disorder, 1 - roc.auc + EPS, rounding)


@seeded(2)
def test_a_hard_roc_is_above_the_witness_of_each_threshold(rng):
    classes, scales = hard.classes(rng, 2)
    q = hard.quadratic(rng, classes.means[0], scales, curved=rng.random() < 0.8)
    roc, rounding = ct.worst_case_roc(q, classes, points=40), blur(*classes.moments)
    for index in rng.integers(40, size=2):
        single = ct.worst_case_error(q.minus(roc.thresholds[index]), classes)
        total = classes.priors @ [roc.false_positive_rate[index], 1 - roc.true_positive_rate[index]]
        assert_at_most(single.lower, total + EPS, rounding)
        assert_at_most(total, single.upper + BRACKET, rounding)


@seeded(1)
def test_a_batch_agrees_with_single_calls(rng):
    d, drift = rng.integers(1, 6), hard.drift(rng) if rng.random() < 0.05 else None
    regions = []
    for _ in range(6):
        law, q = laws.extremal_region(rng, d)
        scales = hard.units(rng, d)
        moments = hard.moments(rng, scales)
        regions += [(q, law.moments()), (hard.quadratic(rng, moments.mean, scales), moments)]
    rows = [
        (np.zeros((d, d)) if q.A is None else q.A, q.b, q.c, own.mean, own.covariance)
        for q, own in regions
    ]
    batch = ct.worst_case_probabilities(*zip(*rows, strict=True), drift=drift)

    for value, row, (_, moments) in zip(batch, rows, regions, strict=True):
        single = ct.worst_case_probability(ct.Quadratic(*row[:3]), moments, drift=drift)
        assert_at_most(single.lower, value, blur(moments))
        assert_at_most(value, single.upper + BRACKET, blur(moments))
