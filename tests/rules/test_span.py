import tracemalloc

import numpy as np
import pytest

import cantelli as ct
from cantelli.rules.span import Span

PRIORS = np.array([0.5, 0.3, 0.2])


def wide(rng, rows=30, width=80, factors=3):
    codes = np.arange(rows) % 3
    common = rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, width))
    return rng.normal(size=(rows, width)) + common + rng.normal(size=(3, width))[codes], codes


def gaps(rule, rows):
    values = np.array([score.on_rows(rows) for score in rule.scores])
    return values[1:] - values[0]


def lda_gaps(rows, codes, fresh, weights=None):
    span = Span.of(rows, codes, weights)
    return gaps(span.pull_back(ct.rules.lda(span.shrunk_classes(PRIORS))), fresh)


def test_a_rule_from_the_span_is_that_of_the_full_space(rng):
    rows, codes = wide(rng)
    parts = [rows[codes == code] for code in range(3)]
    pooled = np.mean([part.var(axis=0) for part in parts], axis=0)
    full = [0.6 * np.cov(part.T, bias=True) + (0.4 + 1e-9) * np.diag(pooled) for part in parts]
    expected = ct.rules.lda(ct.ClassMoments([part.mean(axis=0) for part in parts], full))

    span, fresh = Span.of(rows, codes), wide(rng)[0]
    small = ct.ClassMoments([tally.mean for tally in span.tallies], span.shrunk(0.4).covariances)
    assert small.dimension == 29
    got = span.pull_back(ct.rules.lda(small))
    np.testing.assert_allclose(gaps(got, fresh), gaps(expected, fresh), rtol=1e-9)

    curved = ct.rules.qda(small)
    on_span = gaps(curved, span.project(fresh))
    np.testing.assert_allclose(gaps(span.pull_back(curved), fresh), on_span, rtol=1e-9)


@pytest.mark.parametrize("strength", [0.0, 0.3, 1.0])
def test_the_intensity_is_near_the_best_for_the_true_covariance(strength, rng):
    loadings, codes = strength * rng.normal(size=(2, 400)), np.arange(120) % 2
    rows = rng.normal(size=(120, 400)) + rng.normal(size=(120, 2)) @ loadings
    units = np.sqrt((rows[::2].var(axis=0) + rows[1::2].var(axis=0)) / 2)
    truth = (loadings.T @ loadings + np.eye(400)) / np.outer(units, units)
    away = np.cov((rows[::2] / units).T) - np.eye(400)
    best = 1 - np.vdot(away, truth - np.eye(400)) / np.vdot(away, away)
    assert Span.of(rows, codes).shrunk().intensities[0] == pytest.approx(best, abs=0.1)


def test_units_order_and_constants_do_not_matter(rng):
    (rows, codes), fresh = wide(rng), wide(rng)[0]
    scales, order = 10.0 ** rng.integers(-40, 40, 80), rng.permutation(80)

    def moved(X, constant):
        return np.column_stack([((X + 1e3) * scales)[:, order], np.full(len(X), constant)])

    got = lda_gaps(moved(rows, 0.1), codes, moved(fresh, 7.0))
    np.testing.assert_allclose(got, lda_gaps(rows, codes, fresh), rtol=1e-7)


def test_weights_count_as_rows(rng):
    (rows, codes), fresh, times = wide(rng), wide(rng)[0], rng.integers(1, 4, 30)
    repeated = lda_gaps(rows.repeat(times, axis=0), codes.repeat(times), fresh)
    np.testing.assert_allclose(lda_gaps(rows, codes, fresh, times * 1.0), repeated, rtol=1e-8)


@pytest.mark.parametrize("jitter", [0.0, 1e-9])
def test_a_feature_that_gives_the_class_away_drowns_no_other(jitter, rng):
    rows, codes = wide(rng)
    rows[:, 0] = 0.1 * codes + jitter * rng.normal(size=30)
    span = Span.of(rows, codes)
    classes = span.shrunk_classes(PRIORS)
    assert [each.whitening.rank for each in classes.moments] == [29] * 3
    assert (span.pull_back(ct.rules.lda(classes)).predict(rows) == codes).all()


def test_constant_rows_leave_the_priors():
    span = Span.of(np.full((6, 9), 0.1), np.arange(6) % 3)
    rule = span.pull_back(ct.rules.lda(span.shrunk_classes(PRIORS[::-1])))
    assert rule.predict(np.eye(9)).tolist() == [2] * 9


def test_memory_is_a_few_copies_of_the_rows(rng):
    rows, codes = wide(rng, 60, 20_000)
    tracemalloc.start()
    lda_gaps(rows, codes, rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * rows.nbytes
