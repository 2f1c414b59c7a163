"""One variable with more moments, a support or a shape."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import ndtr

from cantelli import univariate as uv
from cantelli.univariate.batch import most_tails
from tests.problems import exact_moments, normal_moments
from tests.properties import hard
from tests.properties.accuracy import VALUE, assert_agree, assert_at_most, assert_proved
from tests.properties.laws import Law, bayes_error, extremal_overlap, grid_weights
from tests.properties.seeds import seeded

# What rounding the moments to floats may cost, by docs/univariate.md.
ROUNDED = 1e-6


def line_law(rng):
    """Few atoms make a law extremal, or the only one with its moments."""
    size = rng.integers(1, 9)
    points = rng.integers(-6, 7, size) if rng.random() < 0.6 else rng.standard_t(3, size)
    return Law.of(points, grid_weights(rng, size, 2 ** rng.integers(4, 20)))


def support_of(rng, law):
    """Each end is open, on the outermost atom, or beyond it."""
    below, above = rng.choice([0, 0, 0.5, 20, math.inf, math.inf], 2)
    return law.points.min() - below, law.points.max() + (above or not np.ptp(law.points))


def sequence_of(law, order, support=None):
    return uv.MomentSequence(exact_moments(law.points, law.weights, order), support=support)


def threshold_of(rng, law):
    return float(rng.choice(law.points) + rng.choice([0, 0, -1e-9, rng.normal(), 30]))


@seeded(5)
def test_no_law_beats_its_tail_and_more_knowledge_never_raises_it(rng):
    law, order = line_law(rng), rng.integers(1, 9)
    support, threshold = support_of(rng, law), threshold_of(rng, law)
    sequence = sequence_of(law, order, support)
    bound, mass = uv.worst_case_tail(sequence, threshold), uv.largest_mass(sequence, threshold)

    assert_at_most(law.mass(law.points >= threshold), bound)
    assert_at_most(law.mass(law.points == threshold), mass)
    assert_at_most(mass, bound)
    assert_at_most(bound, uv.worst_case_tail(sequence_of(law, order), threshold))
    assert_at_most(uv.worst_case_tail(sequence_of(law, order + 1, support), threshold), bound)
    for each in bound, mass:
        assert_proved(each, VALUE * each.upper)


@seeded(2.5)
def test_other_units_leave_a_tail(rng):
    law, order = line_law(rng), rng.integers(1, 9)
    support, threshold = support_of(rng, law), threshold_of(rng, law)
    unit = Fraction(10 ** rng.uniform(-9, 9))
    origin = unit * Fraction(rng.normal() * 10 ** rng.uniform(0, 6))

    def moved(x):
        return unit * Fraction(x) + origin if math.isfinite(x) else x

    other = law._replace(points=[moved(x) for x in law.points])
    bound = uv.worst_case_tail(sequence_of(law, order, support), threshold)
    mapped = uv.worst_case_tail(
        sequence_of(other, order, tuple(map(moved, support))), moved(threshold)
    )
    assert mapped.verify()
    assert_agree(bound, mapped)


@seeded(2.5)
def test_no_sample_beats_the_tail_of_its_rounded_moments(rng):
    law, order = line_law(rng), 2 * rng.integers(1, 4)
    x = np.repeat(law.points, rng.integers(4, 12, len(law.points)))
    threshold, support = threshold_of(rng, law), support_of(rng, law)
    actual = np.mean(x >= threshold)
    bound = uv.worst_case_tail(uv.MomentSequence.from_samples(x, order, support=support), threshold)
    assert bound.verify()
    assert_at_most(actual, bound, ROUNDED)

    if rng.random() < 0.1:
        rows = np.mean(x[:, None] ** np.arange(1, order + 1), axis=0)
        assert_at_most(actual, most_tails(rows[None], threshold, np.zeros(1)).item(), ROUNDED)


@seeded(2.5)
def test_no_shaped_law_beats_its_shape(rng):
    """Every unimodal law is a mixture of uniform ones that start at its mode."""
    law, shape = line_law(rng), rng.choice(["symmetric", "unimodal", "symmetric-unimodal"]).item()
    if "symmetric" in shape:
        law = Law.of([*law.points, *-law.points], [*law.weights] * 2)
    ends, threshold = law.points, threshold_of(rng, law) * rng.choice([1, 2 / 3, 0.5])
    moments, shares = exact_moments(ends, law.weights, 2), 1.0 * (ends >= threshold)
    if "unimodal" in shape:
        moments = [each / (power + 1) for power, each in enumerate(moments)]
        lengths = (np.maximum(ends, 0) - threshold).clip(0, np.abs(ends))
        shares = np.divide(lengths, np.abs(ends), out=shares, where=ends != 0)
    bound = uv.worst_case_tail(moments, threshold, shape=shape)

    assert_at_most(law.weights @ shares, bound)
    assert_at_most(bound, uv.worst_case_tail(moments, threshold))
    assert_proved(bound)


@seeded(1)
def test_the_gaussian_tail_is_within_every_bound(rng):
    threshold = rng.normal() * 10 ** rng.uniform(-1, 1)
    shape = rng.choice([None, None, "symmetric", "unimodal", "symmetric-unimodal"])
    moments = normal_moments(2 if shape else rng.integers(2, 17))
    assert_at_most(ndtr(-threshold), uv.worst_case_tail(moments, threshold, shape=shape))


@seeded(1)
def test_no_laws_overlap_more_than_their_sequences_allow(rng):
    count = rng.choice([2, 2, 2, 3, 4])
    laws, priors = [line_law(rng) for _ in range(count)], hard.priors(rng, count)
    if rng.random() < 0.4:
        laws = [law._replace(points=law.points[:, 0]) for law in extremal_overlap(rng, count, 1)]
        priors = np.full(count, 1 / count)
    known = [(law, rng.integers(2, 7), support_of(rng, law)) for law in laws]
    sequences = [sequence_of(*each) for each in known]
    bound = uv.worst_case_bayes_error(sequences, priors=priors)
    actual = bayes_error([law._replace(points=law.points[:, None]) for law in laws], priors)

    assert bound.verify()
    assert_at_most(actual, bound)
    assert_at_most(uv.best_case_bayes_error(sequences, priors=priors), actual)
    fewer = [sequence_of(law, order - 1, support) for law, order, support in known]
    assert_at_most(bound.lower, uv.worst_case_bayes_error(fewer[::-1], priors=priors[::-1]))
