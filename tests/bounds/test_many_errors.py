import dataclasses

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

import cantelli as ct
from cantelli.audits.certificates import linear_certificates
from cantelli.rules.linear_scores import LeadMoments
from cantelli.solvers import newton
from tests import problems
from tests.oracles import sdp

KINDS = pytest.mark.parametrize("curved", [False, True], ids=["linear", "quadratic"])


def problem(rng, count, d, curved, singular=False, spread=1.0):
    means, covariances, priors = problems.many_classes(rng, count, d, singular)
    scores = problems.scores(rng, means * spread, curved / spread)
    rule = ct.Rule([ct.Quadratic(A if A.any() else None, b, c) for A, b, c in scores])
    return rule, ct.ClassMoments(means * spread, covariances, priors=priors), scores


def assert_tight(bound, share=1e-6):
    assert 0 <= bound.upper - bound.lower <= share * bound.upper
    assert bound.verify()


@KINDS
@pytest.mark.parametrize("singular", [False, True])
@pytest.mark.parametrize(("count", "d"), [(3, 1), (3, 8), (4, 2), (4, 5), (5, 3), (5, 8)])
@pytest.mark.parametrize("seed", range(2))
def test_agrees_with_the_semidefinite_program(seed, count, d, singular, curved):
    rule, classes, scores = problem(
        np.random.default_rng([seed, count, d]), count, d, curved, singular
    )
    bound = ct.worst_case_error(rule, classes)
    for index, (own, each) in enumerate(zip(scores, classes.moments, strict=True)):
        regions = [
            tuple(map(np.subtract, other, own, strict=True)) for other in scores if other is not own
        ]
        exact = sdp.worst_union(regions, each.mean, each.covariance)
        assert bound.per_class[index] == pytest.approx(exact, abs=1e-6)
        singles = [ct.worst_case_probability(ct.Quadratic(*q), each).upper for q in regions]
        assert np.delete(bound.confusion[index], index) == pytest.approx(singles)
    assert not bound.confusion.diagonal().any()
    assert_tight(bound)


@KINDS
def test_the_proof_means_what_it_says(rng, curved):
    rule, classes, _ = problem(rng, 5, 3, curved, spread=2)
    bound, rows = ct.worst_case_error(rule, classes), rng.normal(size=(20_000, 3)) * 8
    errors = [
        w.weights @ (rule.predict(w.points) != index) for index, w in enumerate(bound.witness)
    ]
    assert errors == pytest.approx(bound.per_class, rel=1e-6)
    for index, f in enumerate(bound.certificate):
        assert (f(rows) >= (rule.predict(rows) != index)).all()
    assert (bound.confusion.max(axis=1) <= bound.per_class).all()
    assert (bound.per_class < bound.confusion.sum(axis=1)).all()
    assert ct.worst_case_bayes_error(classes).upper < bound.upper


@KINDS
@pytest.mark.parametrize("spread", [1e2, 1e5])
def test_small_values_keep_their_digits(rng, curved, spread):
    bound = ct.worst_case_error(*problem(rng, 4, 3, curved, spread=spread)[:2])
    assert bound.upper < 100 / spread**2
    assert_tight(bound)


@KINDS
def test_stopping_early_gives_a_wider_proved_bracket(rng, curved):
    rule, classes, _ = problem(rng, 6, 5, curved, spread=3)
    exact, widths = ct.worst_case_error(rule, classes), []
    for options in {"max_steps": 0}, {"time_limit": 0}, {"max_steps": 3}, {"tolerance": 1e-4}:
        bound = ct.worst_case_error(rule, classes, **options)
        assert bound.lower <= exact.upper and exact.lower <= bound.upper and bound.verify()
        widths.append(1 - bound.lower / bound.upper)
    assert widths[0] == widths[1] > widths[2] > widths[3] and widths[3] < 1.001e-4
    summed = ct.worst_case_error(rule, classes, max_steps=0).per_class
    assert summed == pytest.approx(exact.confusion.sum(axis=1).clip(max=1))


@KINDS
def test_iteration_alone_agrees_with_factoring(rng, monkeypatch, curved):
    rule, classes, _ = problem(rng, 5, 6, curved, spread=2)
    exact = ct.worst_case_error(rule, classes)
    monkeypatch.setattr(newton, "_FEW", 0)
    monkeypatch.setattr(newton, "_MANY", 0)
    bound = ct.worst_case_error(rule, classes, tolerance=1e-4)
    assert bound.upper == pytest.approx(exact.upper, rel=1e-4)
    assert_tight(bound, 2e-4)


def test_a_rival_that_only_touches_is_still_counted():
    """The first rival wins a tie at -3 alone, and the last wins beyond 3."""
    touching = ct.Quadratic.about([-3], -1, 0, 0)
    rule = ct.Rule([touching, ct.Quadratic(None, 0, 0), ct.Quadratic(None, 1, -3)])
    bound = ct.worst_case_error(rule, ct.ClassMoments([-3, 0, 6], [1, 1, 1]))
    assert 1 / 9 <= bound.per_class[1] <= 0.2 + 1e-9 and bound.verify()


@pytest.mark.parametrize("d", [2, 3])
def test_rivals_that_win_only_ties_share_the_variance(d):
    """Each touches at one point, 3 from the mean. Chebyshev's 1/9 is less than their 1/5."""
    points = [3 * np.eye(d)[0], -3 * np.eye(d)[0]]
    scores = [ct.Quadratic.about(point, -np.eye(d), np.zeros(d), 0) for point in points]
    rule = ct.Rule([*scores, ct.Quadratic(None, np.zeros(d), 0)])
    bound = ct.worst_case_error(rule, ct.ClassMoments([*points, np.zeros(d)], [np.eye(d)] * 3))
    assert bound.per_class[2] == pytest.approx(1 / 9)
    assert_tight(bound)


@pytest.mark.parametrize(("count", "d"), [(3, 5), (8, 8), (8, 2), (6, 1)])
def test_an_audits_linear_certificates_are_near_the_best(rng, count, d):
    rule, classes, _ = problem(rng, count, d, curved=False, spread=6)
    best, rows = ct.worst_case_error(rule, classes), rng.normal(size=(5000, d)) * 20
    means, atoms = [], np.vstack([np.eye(d), -np.eye(d)]) * d**0.5
    leads = LeadMoments.of(rule.scores, classes)
    for index, f in enumerate(linear_certificates(leads, classes, rows=100_000)):
        own = classes.moments[index]
        assert (f(rows) >= (rule.predict(rows) != index)).all()
        means.append(f(own.mean + atoms @ own.whitening.factor.T).mean())
    assert (best.per_class * (1 - 1e-6) <= means).all()
    assert classes.priors @ means <= 1.01 * best.upper


@pytest.mark.parametrize("load", [load_iris, load_wine])
@pytest.mark.parametrize(
    "model", [QuadraticDiscriminantAnalysis(), LogisticRegression(solver="newton-cholesky")]
)
def test_fitted_models_meet_their_moments_by_name(load, model):
    X, y = load(return_X_y=True, as_frame=True)
    classes = ct.ClassMoments.from_data(X, y)
    bound = ct.worst_case_error(model.fit(X, y), classes)
    assert 1 - model.score(X, y) < bound.upper < bound.limit() <= 1
    assert_tight(bound)

    order = [2, 0, 1]
    shuffled = ct.ClassMoments(classes.means[order], classes.covariances[order], labels=order)
    confusion = ct.worst_case_error(model, shuffled).confusion
    assert confusion == pytest.approx(bound.confusion[np.ix_(order, order)])


@KINDS
def test_verify_checks_every_rival(rng, curved):
    rule, classes, _ = problem(rng, 4, 3, curved, spread=3)
    bound = ct.worst_case_error(rule, classes)

    def forged(f, value):
        per_class = np.append(value, bound.per_class[1:])
        copy = dataclasses.replace(bound, upper=classes.priors @ per_class, per_class=per_class)
        vars(copy)["certificate"] = (f, *bound.certificate[1:])
        return copy

    f, worst = bound.certificate[0], bound.confusion[0].argmax()
    lower = dataclasses.replace(f, matrix=f.matrix * (1 - 1e-6))
    alone = ct.worst_case_probability(rule.scores[worst] - rule.scores[0], classes[0])
    for forgery in (
        forged(lower, bound.per_class[0] * (1 - 1e-6)),
        forged(alone.certificate, alone.upper),
    ):
        with pytest.raises(ct.ProofError, match="below 1"):
            forgery.verify()
    with pytest.raises(ct.ProofError, match="each of 3 rivals"):
        forged(dataclasses.replace(f, multipliers=f.multipliers[1:]), bound.per_class[0]).verify()
