"""Building rules, and predicting with them."""

from functools import partial

import numpy as np
from empulse.models import ProfMPMClassifier
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsOneClassifier
from sklearn.preprocessing import StandardScaler

import cantelli as ct
from benchmarks import peers
from benchmarks.harness import Floor, Peer, Topic, within
from benchmarks.inputs import gaussian_pair, labelled_rows, wishart_classes

topic = Topic("Rules")

SHAPES, WIDE = [(500, 30), (100_000, 50)], (200, 2000)
SCIKIT_LEARN = Peer("scikit-learn", within(0.02))
LDA = {"build": ct.rules.lda, "model": partial(LinearDiscriminantAnalysis, solver="lsqr")}
QDA = {"build": ct.rules.qda, "model": QuadraticDiscriminantAnalysis}


@topic.race("`rules.qda`, from rows to `predict`", SCIKIT_LEARN, SHAPES, **QDA)
@topic.race("`rules.lda`, from rows to `predict`", SCIKIT_LEARN, SHAPES, **LDA)
def discriminant(rng, shape, build, model):
    """The answer is the training error."""
    X, y = labelled_rows(rng, *shape)
    return (
        lambda: np.mean(build(ct.ClassMoments.from_data(X, y)).predict(X) != y),
        lambda: np.mean(model().fit(X, y).predict(X) != y),
    )


@topic.race("`rules.from_estimator` and `predict`", Floor("its own `predict`", within(0)), SHAPES)
def from_estimator(rng, shape):
    X, y = labelled_rows(rng, *shape)
    model = QuadraticDiscriminantAnalysis().fit(X, y)
    return lambda: ct.rules.from_estimator(model).predict(X), partial(model.predict, X)


@topic.race("`rules.minimax`, and its worst case", peers.CONIC, [(2, 5), (2, 300)])
def minimax(rng, size):
    pair = gaussian_pair(rng, size[1])

    def job():
        classes = ct.ClassMoments(*pair)
        return ct.worst_case_error(ct.rules.minimax(classes), classes).upper

    return job, *peers.each_solver(peers.minimax_error, *pair)


@topic.race("`rules.minimax`", Peer("CVXPY, each pair of classes"), [(3, 4), (10, 30)])
def many_class_minimax(rng, size):
    means, covariances = wishart_classes(rng, *size, 6)
    pairs = np.transpose(np.triu_indices(size[0], 1))
    return (
        lambda: ct.rules.minimax(ct.ClassMoments(means, covariances)),
        lambda: [peers.minimax_error(means[p], covariances[p], solver="SCS") for p in pairs],
    )


@topic.race("`RandomizedRule.predict`", Floor("one quadratic form a class"), [(100_000, 50)])
def randomized(rng, shape):
    X, y = labelled_rows(rng, *shape)
    classes = ct.ClassMoments.from_data(X, y)
    return (
        partial(ct.worst_case_bayes_error(classes).rule.predict, X, rng=rng),
        lambda: [np.vecdot(X @ each, X) for each in classes.covariances],
    )


def as_accurate(*fits):
    """Ours may trail by a point, over the five folds."""
    ours, theirs = (np.mean([model.score(*held) for model, held in each]) for each in fits)
    return ours >= theirs - 0.01


DATA_SETS = {"breast cancer": 5, "wine": 2, "digits": 20}


@topic.race("`MinimaxClassifier.fit`, five folds", Peer("empulse", as_accurate), DATA_SETS)
def classifier_beside_empulse(rng, name):
    """Standardised features suit empulse best. Each of our fits cross-fits its worst case too."""
    X, y = getattr(datasets, f"load_{name.replace(' ', '_')}")(return_X_y=True)
    splits = StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
    folds = [(StandardScaler().fit(X[train]).transform(X), train, test) for train, test in splits]

    def empulse():
        model = ProfMPMClassifier(fp_cost=1, fn_cost=1)
        return OneVsOneClassifier(model) if y.max() > 1 else model

    def fits(model):
        return [(model().fit(Z[train], y[train]), (Z[test], y[test])) for Z, train, test in folds]

    return partial(fits, ct.MinimaxClassifier), partial(fits, empulse)


@topic.race("`MinimaxClassifier.fit`", Peer("LDA, cross-validated and fitted"), [*SHAPES, WIDE])
def classifier_beside_lda(rng, shape):
    X, y = labelled_rows(rng, *shape)

    def lda(solver):
        model = LinearDiscriminantAnalysis(solver=solver)
        return cross_val_score(model, X, y), model.fit(X, y)

    return partial(ct.MinimaxClassifier().fit, X, y), partial(
        lda, "svd" if shape == WIDE else "lsqr"
    )


@topic.race("`MinimaxClassifier.predict`", Floor("scikit-learn's LDA"), SHAPES)
def classifier_predicts(rng, shape):
    X, y = labelled_rows(rng, *shape)
    models = ct.MinimaxClassifier(), LinearDiscriminantAnalysis()
    return [partial(model.fit(X, y).predict, X) for model in models]
