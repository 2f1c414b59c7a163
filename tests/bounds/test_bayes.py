import numpy as np
import pytest

import cantelli as ct
from tests import problems
from tests.oracles import sdp


def solve(means, covariances, priors=None):
    return ct.worst_case_bayes_error(ct.ClassMoments(means, covariances, priors=priors))


@pytest.mark.parametrize(
    ("d", "ranks"),
    [
        (1, (None, None)),
        (3, (None, None)),
        (8, (None, None)),
        (4, (2, None)),
        (4, (3, 3)),
        (3, (3, 0)),
    ],
)
@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_the_conic_program(d, ranks, seed):
    problem = problems.two_classes(np.random.default_rng([seed, d]), d, ranks)
    bound = solve(*problem)
    assert bound.upper == pytest.approx(sdp.worst_bayes_error(*problem), abs=1e-7)
    assert bound.upper - bound.lower <= 1e-7
    assert bound.verify()


@pytest.mark.parametrize("gap", [3.0, 1e3, 3e6])
def test_closed_form_in_one_dimension(gap):
    bound = solve([0, gap], [1, 4])
    assert bound.upper == pytest.approx(0.5 / (1 + (gap / 3) ** 2), rel=1e-12, abs=0)
    assert bound.lower == pytest.approx(bound.upper, rel=1e-9, abs=0)


@pytest.mark.parametrize("seed", range(60))
def test_hard_problems_still_prove(seed):
    rng = np.random.default_rng(seed)
    means, covariances, priors = problems.two_classes(rng, 5, rng.integers(0, 7, 2))
    covariances[0] *= 10.0 ** -rng.choice([0, 8, 16])
    bound = solve(means, covariances, [1e-9, 1 - 1e-9] if seed % 4 == 0 else priors)
    assert bound.upper - bound.lower <= 1e-7
    assert bound.verify()


def test_a_nearly_collinear_column_does_not_separate_the_classes(rng):
    """Its variance is lost in rounding, but so is the gap between its means."""
    X, y = problems.labelled_rows(rng, [60, 60], 2, gap=1.0)
    with_sum = np.column_stack([X, X.sum(axis=1)]).astype(np.float32)
    plain, padded = (
        ct.worst_case_bayes_error(ct.ClassMoments.from_data(rows, y)) for rows in (X, with_sum)
    )
    assert padded.upper == pytest.approx(plain.upper, abs=0.02)
    assert padded.verify()


def test_a_column_constant_within_each_class_separates_them(rng):
    X, y = problems.labelled_rows(rng, [30, 30], 2)
    bound = ct.worst_case_bayes_error(ct.ClassMoments.from_data(np.column_stack([X, y * 0.1]), y))
    assert bound.upper == 0 and bound.verify()


@pytest.mark.parametrize("seed", range(10))
def test_the_rule_keeps_its_guarantee(seed):
    rng = np.random.default_rng(seed)
    samples = [rng.standard_t(3, size=(40, 2)) + shift for shift in (0, 3)]
    bound = solve(
        [s.mean(axis=0) for s in samples], [np.cov(s.T, bias=True) for s in samples], [0.3, 0.7]
    )
    for code, (sample, witness) in enumerate(zip(samples, bound.witness, strict=True)):
        assert 1 - bound.rule.predict_proba(sample)[:, code].mean() <= bound.per_class[code]
        on_witness = 1 - witness.weights @ bound.rule.predict_proba(witness.points)[:, code]
        assert on_witness == pytest.approx(bound.per_class[code], abs=1e-7)


def test_the_rule_draws_labels_by_its_chances():
    classes = ct.ClassMoments([0, 4], [1, 1], labels=["a", "b"])
    rule = ct.worst_case_bayes_error(classes).rule
    drawn = rule.predict(np.full(20_000, 1.5), rng=0)
    assert np.mean(drawn == "a") == pytest.approx(rule.predict_proba([1.5])[0, 0], abs=0.01)


def test_a_zero_prior_leaves_no_error():
    bound = solve([0, 1], [1, 1], [0, 1])
    assert (bound.upper, bound.lower, bound.verify()) == (0, 0, True)


@pytest.mark.parametrize("seed", range(30))
def test_classes_that_are_singular_in_different_directions(seed):
    X, y = problems.labelled_rows(np.random.default_rng(seed), [60, 60], 2 + seed % 9, gap=1.0)
    X[y == 0, 0], X[y == 1, 1] = X[y == 0, 1], 0.5
    bound = ct.worst_case_bayes_error(ct.ClassMoments.from_data(X, y))
    assert 0 < bound.upper <= bound.lower + 1e-7 and bound.verify()
