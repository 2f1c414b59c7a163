"""Means that may move, and covariances that may grow."""

import cantelli as ct
from tests.properties import hard, laws
from tests.properties.accuracy import (
    assert_agree,
    assert_at_most,
    blur,
    hidden,
    on_supports,
    steepness,
)
from tests.properties.seeds import seeded, two_and_more

# How far, as a share, more drift may lower `upper`. docs/decisions.md gives the same figures.
FALL, MANY_FALL, MANY_BAYES_FALL = 1e-6, 1e-4, 1e-3


def more(rng, drift):
    """Often so little more that an uneven search would show."""
    extra, share = hard.drift(rng), rng.choice([1, 1e-3, 1e-6])
    return ct.Drift(drift.shift + share * extra.shift, drift.scale * extra.scale**share)


@seeded(3)
def test_drift_covers_a_hard_region_and_more_never_lowers_it(rng):
    (q, moments), drift = hard.region(rng), hard.drift(rng)
    bound, rounding = ct.worst_case_probability(q, moments, drift=drift), blur(moments)

    assert bound.verify()
    for each in moments, hard.drifted(rng, moments, drift):
        assert_at_most(ct.worst_case_probability(q, each.unpadded()).lower, bound, rounding)
    further = ct.worst_case_probability(q, moments, drift=more(rng, drift))
    assert_at_most(bound.lower, further, rounding)
    assert_at_most(bound, further, rounding + FALL)


@seeded(2)
def test_no_law_beats_the_bound_of_moments_that_drift_to_its_own(rng):
    d, drift = rng.integers(1, 5), hard.drift(rng)
    (law, q), change = laws.extremal_region(rng, d), laws.ExactMap.drawn(rng, d)
    own = law.moments()
    narrow = ct.Moments(own.mean, own.covariance / drift.scale**2)
    start = ct.Moments(hard.drifted(rng, narrow, drift).mean, narrow.covariance)
    root = change.matrix @ start.whitening.factor
    mapped = ct.Moments(change.matrix @ start.mean, root @ root.T)
    mapped_q = change._replace(shift=0 * change.shift).quadratic(q)

    bound = ct.worst_case_probability(q, start, drift=drift)
    assert bound.verify()
    assert_at_most(law.mass(laws.values(q, law.points) >= 0), bound, blur(start))
    assert_agree(
        bound, ct.worst_case_probability(mapped_q, mapped, drift=drift), blur(mapped) ** 0.5
    )


def steepest(error):
    regions = [each.region(rival) for each in error.claim.mistakes for rival in each.rivals]
    proofs = (ct.worst_case_probability(each.q, each.moments).certificate for each in regions)
    return max(
        steepness(r.q, r.moments, f.multiplier) for r, f in zip(regions, proofs, strict=True)
    )


def check_drifting_classes(rng, count):
    (classes, scales), drift = hard.classes(rng, count), hard.drift(rng)
    rule, rounding = hard.rule(rng, classes, scales), blur(*classes.moments)
    moved = [hard.drifted(rng, each, drift) for each in classes.moments]
    moved = laws.classes_of(moved, classes.priors)
    error = ct.worst_case_error(rule, classes, drift=drift)
    bayes = ct.worst_case_bayes_error(classes, drift=drift)

    assert error.verify() and bayes.verify()
    assert_at_most(bayes.lower, error, rounding)
    assert_at_most(ct.worst_case_error(rule, on_supports(moved)).lower, error, rounding)
    assert_at_most(ct.worst_case_bayes_error(moved).lower - hidden(*moved.moments), bayes, rounding)
    further, is_pair = more(rng, drift), count == 2
    fall = rounding + steepest(error) + (FALL if is_pair else MANY_FALL)
    assert_at_most(error, ct.worst_case_error(rule, classes, drift=further), fall)
    fall = rounding + (FALL if is_pair else MANY_BAYES_FALL)
    assert_at_most(bayes, ct.worst_case_bayes_error(classes, drift=further), fall)


test_drift_of_two, test_drift_of_more = two_and_more(check_drifting_classes, 1.5, 0.2)


@seeded(0.1)
def test_a_rule_stands_the_drift_that_it_is_said_to(rng):
    classes, scales = hard.classes(rng, 2)
    rule = hard.rule(rng, classes, scales)
    error = ct.worst_case_error(rule, classes).upper
    if error < 0.99:
        most = rng.uniform(error, 1)
        drift = ct.Drift(min(ct.drift_tolerance(rule, classes, most), 1e6))
        assert_at_most(ct.worst_case_error(rule, classes, drift=drift), most)
