"""Audits of rows, of models and of scores. No peer computes more than a small part of one."""

from functools import partial

import numpy as np
from scipy.stats import bootstrap
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score, cross_validate

import cantelli as ct
from benchmarks import peers
from benchmarks.harness import Floor, Peer, Topic, within
from benchmarks.inputs import labelled_rows

topic = Topic("Audits")

HELD_OUT = Peer("scikit-learn, held-out errors only", within(0.05))
SHAPES = [(500, 30), (200_000, 20), (5000, 500)]


def held_out_errors(X, y, *models):
    """The last model's error."""
    models = QuadraticDiscriminantAnalysis(), LinearDiscriminantAnalysis(), *models
    return [1 - cross_val_score(model, X, y, cv=5).mean() for model in models][-1]


@topic.race("`audit`, 10 classes", HELD_OUT, [(2000, 10)], classes=10)
@topic.race("`audit`, 3 classes", HELD_OUT, [(500, 10)], classes=3)
@topic.race("`audit`", HELD_OUT, SHAPES)
def rows(rng, shape, classes=2):
    X, y = labelled_rows(rng, *shape, classes)
    return lambda: ct.audit(X, y)["lda"].held_out.estimate, partial(held_out_errors, X, y)


BY_HAND = Peer("scikit-learn, and CVXPY for each fold's worst case", within(0.05))


@topic.race("`audit`, 10 classes", BY_HAND, [(2000, 10)], classes=10)
@topic.race("`audit`, 3 classes", BY_HAND, [(500, 10)], classes=3)
@topic.race("`audit`", BY_HAND, [(500, 30)])
def rows_by_hand(rng, shape, classes=2):
    """The peer still has no minimax rule, Gaussian errors, Bayes error or limits."""
    X, y = labelled_rows(rng, *shape, classes)

    def by_hand():
        for model in QuadraticDiscriminantAnalysis(), LinearDiscriminantAnalysis():
            folds = cross_validate(model, X, y, cv=5, return_estimator=True, return_indices=True)
            for fitted, kept in zip(folds["estimator"], folds["indices"]["train"], strict=True):
                own = ct.ClassMoments.from_data(X[kept], y[kept])
                peers.rule_error(ct.rules.from_estimator(fitted), own.means, own.covariances)
        return 1 - folds["test_score"].mean()

    return lambda: ct.audit(X, y)["lda"].held_out.estimate, by_hand


@topic.race("`audit` of a logistic model", HELD_OUT, [(500, 30), (50_000, 20)])
def model(rng, shape):
    X, y = labelled_rows(rng, *shape)
    return (
        lambda: ct.audit(X, y, model=LogisticRegression())["model"].held_out.estimate,
        partial(held_out_errors, X, y, LogisticRegression()),
    )


def scored(rng, rows):
    y = rng.integers(2, size=rows)
    scores = rng.normal(size=rows) + 3 * y
    return scores, y, partial(ct.audit_scores, scores, y, positive=1, threshold=1.5)


@topic.race("`audit_scores`, order 4", Peer("SciPy's bootstrap of the error"), [2000], order=4)
@topic.race("`audit_scores`", Peer("SciPy's bootstrap of the error"), [2000])
def scores_beside_scipy(rng, rows, order=2):
    scores, y, job = scored(rng, rows)
    wrong = 1.0 * ((scores > 1.5) != y)
    peer = partial(bootstrap, [wrong], np.mean, n_resamples=4000, method="percentile")
    return partial(job, order=order), peer


@topic.race("`audit_scores`", Floor("one `argsort`"), [1_000_000])
def scores_beside_a_sort(rng, rows):
    scores, _, job = scored(rng, rows)
    return job, scores.argsort
