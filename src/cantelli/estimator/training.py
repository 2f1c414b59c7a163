"""Shrunk moments of all the rows, and of the rows outside each fold."""

import warnings
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from cantelli.audits.folds import FOLDS, assign_folds
from cantelli.io.arrays import array_names
from cantelli.io.roles import RECODED, SUBJECTS, Candidates, find_roles
from cantelli.limits.units.clusters import Clusters
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, quoted
from cantelli.model.tally import Tally, tally_classes
from cantelli.rules.noise import mean_noise
from cantelli.rules.shrinkage import Shrunk, shrunk
from cantelli.rules.span import Span

# The fold of rows that are never held out.
NEVER_OUT = FOLDS
# Up to this width, weights may stand in for rows in choosing d x d matrices over the span.
_NARROW = 1000
# Of the covariances, or of the duels' normals. A fit holds about a dozen such arrays.
_MOST_CELLS = 10**8


class Rows(NamedTuple):
    """``weights`` are positive, and count as so many rows."""

    X: Floats
    codes: Integers
    weights: Floats | None

    @property
    def is_wide(self) -> bool:
        size, width = self.X.shape
        total = size if self.weights is None else self.weights.sum()
        return bool(width > max(size, min(total, _NARROW)))

    def require_room(self, classes: int) -> None:
        size, width = self.X.shape
        rank = size if self.is_wide else width
        if classes * max(rank**2, classes * max(width, classes) // 2) > _MOST_CELLS:
            raise InputError(
                f"{classes} classes and {width} features in {size} rows take more memory than "
                "MinimaxClassifier allows itself. Check that y holds classes and not identifiers, "
                "or select features."
            )


class Training(NamedTuple):
    """Moments of full rank, in the coordinates ``(x - center) @ axes``.

    A flat ``axes`` stands for a diagonal one. ``noise`` is how far each mean is likely off, as a
    squared Mahalanobis distance. With a given shrinkage, the means are taken as they are.
    """

    means: Floats
    covariances: Floats
    noise: Floats
    center: Floats
    axes: Floats

    def pull_back(self, normals: Floats) -> Floats:
        return normals * self.axes if self.axes.ndim == 1 else normals @ self.axes.T


def without_leaks(
    rows: Rows, names: Sequence[str] | None, groups: Integers | None, notes: list[str]
) -> tuple[Rows, Integers | None]:
    """Blank the columns that name subjects or restate the label, as an audit leaves them out.

    The coarsest column of subjects groups the rows, unless ``groups`` do.
    """
    names = names or array_names(rows.X.shape[1])
    candidates = Candidates(lambda: [(rows.X, rows.codes)], dict(enumerate(names)))
    counts = np.bincount(rows.codes)
    grouped = groups is not None
    roles = find_roles(candidates, (), counts, grouped=grouped, independent=True, is_file=False)
    # With nothing else to go by, a copy of the label is what the caller means to fit.
    recoded = roles.recoded if len(roles.recoded) < len(names) else []
    if not roles.subjects and not recoded:
        return rows, groups
    for reason, columns in (SUBJECTS, roles.subjects), (RECODED, recoded):
        if columns:
            notes.append(f"Ignored as {reason}: {quoted(names[column] for column in columns)}.")
    if recoded:  # the model is then much less accurate than its caller expects
        warnings.warn(f"{notes[-1]} To use every column, pass independent=True.", stacklevel=3)
    if roles.subjects and not grouped:
        levels = [np.unique_inverse(rows.X[:, column]).inverse_indices for column in roles.subjects]
        coarsest = min(levels, key=np.max)
        groups = coarsest if coarsest.max() + 1 < len(coarsest) else None
    blanked = rows.X.copy()
    blanked[:, roles.subjects + recoded] = 0.0
    return rows._replace(X=blanked), groups


def deal(rows: Rows, clusters: Clusters, rng: np.random.Generator) -> Integers:
    """The fold of each row.

    A class too small to cross-fit is never held out, and nor are the rest of its groups.
    """
    groups, size = clusters.owners, rows.codes.max() + 1
    folds = assign_folds(rows.codes, groups, clusters.blocks, rng)
    spread = np.bincount(rows.codes * FOLDS + folds, minlength=size * FOLDS).reshape(size, FOLDS)
    tiny = np.count_nonzero(spread, axis=1) < 2
    for code in np.flatnonzero(~spread.all(axis=1)):
        tiny[code] |= len(np.unique(groups[rows.codes == code])) < FOLDS
    if tiny.any():
        folds[np.isin(groups, groups[tiny[rows.codes]])] = NEVER_OUT
    return folds


def trainings(
    rows: Rows, folds: Integers, left_out: Sequence[int | None], shrinkage: float | None
) -> Iterator[Training]:
    """One for each fold to leave out. None leaves nothing out."""

    def training(tallies: list[Tally], moved: Shrunk, center: Floats, axes: Floats) -> Training:
        means = np.array([tally.mean for tally in tallies])
        noise = mean_noise(tallies, moved)[0] if shrinkage is None else np.zeros(len(means))
        return Training(means, moved.covariances, noise, center, axes)

    X, codes, weights = rows
    if rows.is_wide:
        for fold in left_out:
            kept = folds != fold
            span = Span.of(X[kept], codes[kept], None if weights is None else weights[kept])
            yield training(span.tallies, span.shrunk(shrinkage), span.center, span.axes)
        return

    by_class: list[dict[int, Tally]] = [{} for _ in range(codes.max() + 1)]
    for cell, tally in tally_classes(X, codes * (FOLDS + 1) + folds, weights).items():
        by_class[cell // (FOLDS + 1)][cell % (FOLDS + 1)] = tally
    for fold in left_out:
        tallies = [reduce(add, (own[key] for key in own if key != fold)) for own in by_class]
        moved = shrunk(tallies, shrinkage)
        varies = moved.covariances[0].diagonal() > 0
        moved.covariances[:, ~varies, ~varies] = 1.0
        found = training(tallies, moved, tallies[0].mean, varies * 1.0)
        yield found._replace(means=found.means - found.center)
