"""Which rows belong together, and which fold each is held out in."""

from collections.abc import Hashable, Sequence

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, counted

FOLDS = 5


def assign_folds(codes: Integers, groups: Integers, rng: np.random.Generator) -> Integers:
    """Deal the groups out at random, so that every fold gets its share of each class."""
    shuffled = rng.permutation(groups.max() + 1)
    deal = _deal_two if codes.max() == 1 else _deal_many
    return deal(codes, groups, shuffled)[groups]


def _deal_two(codes: Integers, groups: Integers, shuffled: Integers) -> Integers:
    has_first, has_second = (np.bincount(groups, codes == code) > 0 for code in (0, 1))
    # First class only, both, second class only: the groups of each class form one run.
    kinds = has_second.astype(np.int8) - has_first
    dealt = shuffled[np.argsort(kinds[shuffled], kind="stable")]
    folds = np.empty(len(dealt), np.intp)
    folds[dealt] = np.arange(len(dealt)) % FOLDS
    return folds


def _deal_many(codes: Integers, groups: Integers, shuffled: Integers) -> Integers:
    """Groups that span classes go first, each to the fold where its classes are scarcest.

    With such groups an even deal need not exist, and a fold may lack a class.
    """
    classes = codes.max() + 1
    owners, held = np.divmod(np.unique(groups * classes + codes), classes)
    spans, totals = np.bincount(owners), np.bincount(held)
    starts = np.cumsum(spans) - spans
    folds, loads = np.empty(len(spans), np.intp), np.zeros((classes, FOLDS))

    spanning = shuffled[spans[shuffled] > 1]
    rarest = np.minimum.reduceat(totals[held], starts)
    for group in spanning[np.argsort(rarest[spanning], kind="stable")]:
        own = held[starts[group] : starts[group] + spans[group]]
        folds[group] = fold = np.argmin(1 / totals[own] ** 2 @ loads[own])
        loads[own, fold] += 1

    single = shuffled[spans[shuffled] == 1]
    kinds = held[starts[single]]
    for code in range(classes):
        dealt = single[kinds == code]
        emptiest_first = np.lexsort((loads.sum(axis=0), loads[code]))
        folds[dealt] = emptiest_first[np.arange(len(dealt)) % FOLDS]
        loads[code] += np.bincount(folds[dealt], minlength=FOLDS)
    return folds


def require_groups(
    labels: Sequence[Hashable], codes: Integers, groups: Integers, kind: str
) -> None:
    for code, label in enumerate(labels):
        count = np.count_nonzero(np.bincount(groups[codes == code]))
        if count < FOLDS:
            raise InputError(
                f"class {label!r} has only {counted(int(count), kind)}, too few to "
                f"cross-fit: each class needs at least {FOLDS}."
            )


def require_training(labels: Sequence[Hashable], counts: Floats) -> None:
    """Refuse a deal in which one fold has all but one row of a class. Counts are by fold."""
    left = counts.sum(axis=0) - counts.max(axis=0)
    if left.min() < 2:
        raise InputError(
            f"the groups of class {labels[int(left.argmin())]!r} are so tied to other classes that "
            "nearly all fell in one fold. Try another seed, or merge the rare classes."
        )
