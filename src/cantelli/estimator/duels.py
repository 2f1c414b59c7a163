"""A minimax hyperplane for each pair of classes, and their vote."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cantelli.estimator.training import Training
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.rules.hyperplane import CLEARANCE
from cantelli.solvers.frontier import Frontier
from cantelli.solvers.krylov import AXES, reduced_frontiers

# Of covariances that are reduced together, and of the grids that their frontiers are searched on.
_BATCH_CELLS, _GRID = 2**19, 1000


class Goal(NamedTuple):
    """Keep the largest or the ``total`` of the weighted errors least.

    Or, given a ``margin``, keep the class ``quiet`` so many deviations from the hyperplane.
    """

    weights: Floats
    total: bool
    margin: float | None = None
    quiet: int = 0


class Duels(NamedTuple):
    """Scores ``(x - center) @ normals.T + offsets``, above 0 where a pair's second class wins.

    ``normals`` are in the coordinates of ``training``. ``leads`` has the mean margin that each
    pair's first and second class can expect.
    """

    training: Training
    normals: Floats
    offsets: Floats
    leads: Floats

    def hyperplanes(self) -> tuple[Floats, Floats]:
        """Coefficients and intercepts on the original features."""
        coefficients = self.training.pull_back(self.normals)
        return coefficients, self.offsets - coefficients @ self.training.center


def pairs_of(classes: int) -> Integers:
    """The first classes over the second, in the order of scikit-learn's one against one."""
    return np.array(np.triu_indices(classes, 1))


def duels_of(classes: int) -> tuple[Integers, Floats]:
    """For each class: its duels, and the sign that turns each score into its margin."""
    pairs = pairs_of(classes)
    sides, places = np.divmod(pairs.ravel().argsort(kind="stable"), pairs.shape[1])
    return places.reshape(classes, -1), 2.0 * sides.reshape(classes, -1) - 1


def vote(scores: Floats, classes: int) -> Floats:
    """Each class's wins, and less than half a win for its margins, which breaks ties."""
    totals = np.empty((len(scores), classes))
    for code, (places, signs) in enumerate(zip(*duels_of(classes), strict=True)):
        own = scores[:, places]
        margins, wins = own @ signs, np.count_nonzero((own > 0) == (signs > 0), axis=1)
        totals[:, code] = wins + margins / (3 * (1 + np.abs(margins)))
    return totals


def fit_duels(trainings: Sequence[Training], goal: Goal) -> list[Duels]:
    """All the trainings are searched at once, since small searches cost only overhead."""
    pairs, rank = pairs_of(len(goal.weights)), max(each.means.shape[1] for each in trainings)
    step = _BATCH_CELLS // max(rank**2, AXES * _GRID) + 1
    batches = [
        _fit_batch(trainings, pairs[:, start : start + step], goal)
        for start in range(0, pairs.shape[1], step)
    ]
    return [
        Duels(training, *(np.concatenate(parts) for parts in zip(*own, strict=True)))
        for training, *own in zip(trainings, *batches, strict=True)
    ]


def _fit_batch(
    trainings: Sequence[Training], pairs: Integers, goal: Goal
) -> list[tuple[Floats, Floats, Floats]]:
    first, second = pairs
    reduced = [
        reduced_frontiers(
            t.means[second] - t.means[first], t.covariances[first], t.covariances[second]
        )
        for t in trainings
    ]
    gaps, *spreads = np.array([frontier for _, frontier in reduced]).swapaxes(0, 1)
    alike = np.vecdot(gaps, gaps) < 1e-24
    frontier = Frontier(np.where(alike[..., None], 1.0, gaps), *spreads)
    weights = goal.weights[pairs]
    logits, hopeless = _choose(frontier, weights, goal)
    normals, shares = frontier.cut(logits)
    variances = np.vecdot(normals**2, spreads).mean(axis=0)

    # The normal is fitted to the noise in the two means, which puts each further out along it
    # than fresh rows will be. Left alone, that hands a small class's rows to the large one.
    overshoots = variances * np.stack([each.noise[pairs] for each in trainings], axis=1)
    overshoots /= np.maximum(overshoots.sum(axis=0), 1.0)
    shares = shares.clip(CLEARANCE, 1 - CLEARANCE)
    leads = np.array([shares, 1 - shares]) * (1 - overshoots.sum(axis=0))

    # With the gap in the unit, the folds' scores are alike even where the classes are far apart.
    guess = hopeless | alike
    scales = ~guess / np.sqrt(1 + variances)
    constants = guess * np.where(weights[1] > weights[0], 1.0, -1.0)
    cuts = (overshoots[0] + leads[0]) * scales - constants
    leads = leads * scales + [-constants, constants]

    fits = []
    for index, (training, (axes, _)) in enumerate(zip(trainings, reduced, strict=True)):
        own = ((normals[index] * scales[index, :, None])[:, None] @ axes)[:, 0]
        fits.append((own, -np.vecdot(own, training.means[first]) - cuts[index], leads[:, index].T))
    return fits


def _choose(frontier: Frontier, weights: Floats, goal: Goal) -> tuple[Floats, Flags]:
    """The best logit, and whether always picking the weightier class does better."""
    if goal.margin is not None:
        if goal.quiet:
            logits = -Frontier(frontier.gap, frontier.second, frontier.first).keeping(goal.margin)
        else:
            logits = frontier.keeping(goal.margin)
        return logits, np.zeros(logits.shape, bool)
    if goal.total:
        logits, totals = frontier.least_totals(*weights)
        return logits, totals >= weights.min(axis=0)
    logits = frontier.balance(*weights)
    largest = (weights[:, None] / (1 + np.array(frontier.squared_distances(logits)))).max(axis=0)
    return logits, largest > weights.min(axis=0)
