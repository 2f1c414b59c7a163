"""The error of a rule and the Bayes error, for two classes and for more."""

import numpy as np

import cantelli as ct
from cantelli.papers import frigyik_gupta
from tests.properties import hard, laws
from tests.properties.accuracy import (
    BRACKET,
    MANY_BRACKET,
    SINGULAR_BRACKET,
    assert_at_most,
    assert_narrow,
    assert_proved,
    blur,
    hidden,
    on_supports,
    steepness,
)
from tests.properties.seeds import seeded, two_and_more


def width(bound, classes):
    if len(classes) == 2:
        return BRACKET + blur(*classes.moments)
    is_singular = any(each.unpadded().whitening.rank < each.dimension for each in classes.moments)
    share = SINGULAR_BRACKET if is_singular else MANY_BRACKET
    return max(share * bound.upper, BRACKET) + blur(*classes.moments)


def rule_steepness(rule, classes, bound):
    total, mistakes = 0.0, rule.mistakes(classes)
    for prior, mistake, f in zip(classes.priors, mistakes, bound.certificate, strict=True):
        multipliers = getattr(f, "multipliers", [f.multiplier])
        for rival, multiplier in zip(mistake.rivals, multipliers, strict=False):
            total += prior * steepness(mistake.region(rival).q, mistake.moments, multiplier)
    return total


def grid_problem(rng, count):
    """Laws, their classes, and both again in other coordinates."""
    d, priors = rng.integers(1, 4), hard.priors(rng, count)
    change, each = laws.ExactMap.drawn(rng, d), [laws.grid_law(rng, d) for _ in range(count)]
    classes = laws.classes_of([law.moments() for law in each], priors)
    return each, classes, change, [change.law(law).moments() for law in each]


def check_grid_rule(rng, count):
    each, classes, change, moments = grid_problem(rng, count)
    curved, order = rng.random() < 0.5, rng.permutation(count)
    rule = ct.Rule([laws.grid_quadratic(rng, classes.dimension, curved) for _ in each])
    mapped_rule = ct.Rule(map(change.quadratic, rule.scores), labels=range(count))
    relabelled = ct.ClassMoments(
        [moments[index].mean for index in order],
        [moments[index].covariance for index in order],
        priors=classes.priors[order],
        labels=order.tolist(),
    )
    bound, mapped = ct.worst_case_error(rule, classes), ct.worst_case_error(mapped_rule, relabelled)

    for own, actual in enumerate(laws.class_errors(rule, each)):
        assert_at_most(actual, bound.per_class[own])
        assert_at_most(actual, mapped.per_class[mapped.labels.index(own)], blur(*moments))
    assert mapped.verify()
    moved = rule_steepness(mapped_rule, relabelled, mapped)
    rounding = blur(*moments) + moved / (bound.upper or 1)
    assert_at_most(ct.worst_case_error(rule, on_supports(classes)).lower, mapped, rounding)
    assert_at_most(ct.worst_case_error(mapped_rule, on_supports(relabelled)).lower, bound, rounding)
    assert_proved(bound, width(bound, classes))


def check_grid_bayes(rng, count):
    each, classes, change, moments = grid_problem(rng, count)
    order = rng.permutation(count)
    relabelled = laws.classes_of([moments[index] for index in order], classes.priors[order])
    bound, mapped = ct.worst_case_bayes_error(classes), ct.worst_case_bayes_error(relabelled)

    for result in bound, mapped:
        assert result.verify()
        assert_at_most(laws.bayes_error(each, classes.priors), result, blur(*moments))
    stretch = np.linalg.norm(np.abs(change.inverse) @ np.abs(change.matrix))
    assert_at_most(bound.lower - hidden(*classes.moments), mapped, blur(*moments))
    assert_at_most(mapped.lower - stretch * hidden(*moments), bound, blur(*moments))
    assert_proved(bound, width(bound, classes))


def check_extremal_overlap(rng, count):
    d = rng.integers(1, 5)
    change, each = laws.ExactMap.drawn(rng, d), laws.extremal_overlap(rng, count, d)
    classes = laws.classes_of([change.law(law).moments() for law in each])
    actual, bound = laws.bayes_error(each, classes.priors), ct.worst_case_bayes_error(classes)

    assert bound.verify()
    assert_at_most(actual, bound, blur(*classes.moments))
    assert_at_most(bound, actual + width(bound, classes))


def check_hard_classes(rng, count):
    classes, scales = hard.classes(rng, count)
    rule, rounding = hard.rule(rng, classes, scales), blur(*classes.moments)
    error, bayes = ct.worst_case_error(rule, classes), ct.worst_case_bayes_error(classes)
    assert error.verify() and bayes.verify()
    assert_at_most(bayes.lower, error, rounding)

    growth = 1 + 10 ** rng.uniform(-4, 1, (count, 1, 1))
    wider = ct.ClassMoments(classes.means, classes.covariances * growth, priors=classes.priors)
    supported = ct.worst_case_error(rule, on_supports(classes))
    assert_at_most(supported.lower, ct.worst_case_error(rule, wider), rounding)
    least = bayes.lower - hidden(*classes.moments)
    assert_at_most(least, ct.worst_case_bayes_error(wider), rounding)
    assert_narrow(bayes, width(bayes, classes))
    assert_narrow(error, width(error, classes) + rule_steepness(rule, classes, error))


def check_gaussian_errors(rng, count):
    classes, scales = hard.classes(rng, count)
    rule, rounding = hard.rule(rng, classes, scales), blur(*classes.moments)
    for gaussian, bound in (
        (ct.gaussian_error(rule, classes), ct.worst_case_error(rule, classes)),
        (ct.gaussian_bayes_error(classes), ct.worst_case_bayes_error(classes)),
    ):
        assert_at_most(gaussian.value - 6 * gaussian.standard_error, bound, rounding)


def check_witnesses(rng, count):
    """Counted exactly, against the bounds from their own moments."""
    classes, scales = hard.classes(rng, count, "plain")
    rule = hard.rule(rng, classes, scales)

    def rule_error(each, priors):
        return priors @ np.array(laws.class_errors(rule, each), float)

    for solve, counted in (
        (ct.worst_case_bayes_error, laws.bayes_error),
        (lambda own: ct.worst_case_error(rule, own), rule_error),
    ):
        each = [laws.Law.of(own.points, own.weights) for own in solve(classes).witness]
        own = laws.classes_of([law.moments() for law in each], classes.priors)
        assert_at_most(counted(each, classes.priors), solve(own), blur(*own.moments))


test_grid_rule_of_two, test_grid_rule_of_more = two_and_more(check_grid_rule, 5, 2)
test_grid_bayes_of_two, test_grid_bayes_of_more = two_and_more(check_grid_bayes, 5, 1)
test_extremal_of_two, test_extremal_of_more = two_and_more(check_extremal_overlap, 5, 1)
test_hard_of_two, test_hard_of_more = two_and_more(check_hard_classes, 6, 1)
test_gaussian_of_two, test_gaussian_of_more = two_and_more(check_gaussian_errors, 2, 0.2)
test_witnesses_of_two, test_witnesses_of_more = two_and_more(check_witnesses, 2, 0.3)


@seeded(2)
def test_the_published_bounds_hold_the_bayes_error_between_them(rng):
    classes, _ = hard.classes(rng, 2)
    bayes, rounding = ct.worst_case_bayes_error(classes), blur(*classes.moments)
    assert_at_most(frigyik_gupta.lower_bound(classes), bayes, rounding)
    assert_at_most(bayes.lower, frigyik_gupta.upper_bound(classes), rounding)
