"""Which rows belong together, and which fold each is held out in."""

from collections.abc import Hashable, Sequence

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, counted

FOLDS = 5


def assign_folds(
    codes: Integers, groups: Integers, blocks: int, rng: np.random.Generator
) -> Integers:
    """Deal the groups out at random, so that every fold gets its share of each class.

    Groups that hold the same classes go round the folds, from where those are scarcest. If
    groups span three or more classes, an even deal need not exist, and a fold may lack a class.

    If the groups are so many ``blocks`` of consecutive rows, neighbours share a fold instead, so
    that few rows lie beside one that was trained on.
    """
    if blocks:
        return groups * FOLDS // blocks
    classes = codes.max() + 1
    cells = np.sort(groups * classes + codes)
    owners, held = np.divmod(cells[np.diff(cells, prepend=-1) > 0], classes)
    spans, totals = np.bincount(owners), np.bincount(held)
    starts = np.cumsum(spans) - spans

    # Those that span classes go first, by their rarest. A sum of square roots tells the sets apart.
    kinds, spanning = held[starts], spans > 1
    if spanning.any():
        sets = np.add.reduceat(np.sqrt(held + np.pi), starts) % 1
        turns = np.minimum.reduceat(totals[held], starts) + sets
        kinds += len(distinct := np.unique(turns[spanning]))
        kinds[spanning] = distinct.searchsorted(turns[spanning])
    dealt = rng.permutation(len(spans))
    dealt = dealt[kinds[dealt].astype(np.min_scalar_type(kinds.max())).argsort(kind="stable")]

    folds, loads = np.empty(len(spans), np.intp), np.zeros((classes, FOLDS))
    for alike in np.split(dealt, np.flatnonzero(np.diff(kinds[dealt])) + 1):
        own = held[starts[alike[0]] :][: spans[alike[0]]]
        scarcest_first = np.lexsort((loads.sum(axis=0), 1 / totals[own] ** 2 @ loads[own]))
        folds[alike] = scarcest_first[np.arange(len(alike)) % FOLDS]
        loads[own] += np.bincount(folds[alike], minlength=FOLDS)
    return folds[groups]


def require_groups(
    labels: Sequence[Hashable], codes: Integers, groups: Integers, kind: str, why: str = ""
) -> None:
    for code, label in enumerate(labels):
        count = np.count_nonzero(np.bincount(groups[codes == code]))
        if count < FOLDS:
            raise InputError(
                f"class {label!r} has only {counted(int(count), kind)}, too few to "
                f"cross-fit: each class needs at least {FOLDS}. {why}".rstrip()
            )


def require_training(labels: Sequence[Hashable], counts: Floats) -> None:
    """Refuse a deal in which one fold has all but one row of a class. Counts are by fold."""
    left = counts.sum(axis=0) - counts.max(axis=0)
    if left.min() < 2:
        raise InputError(
            f"the groups of class {labels[int(left.argmin())]!r} are so tied to other classes that "
            "nearly all fell in one fold. Try another seed, or merge the rare classes."
        )
