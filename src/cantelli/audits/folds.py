"""Which rows belong together, and which fold each is held out in."""

from collections.abc import Hashable, Sequence

import numpy as np

from cantelli.model.arrays import Integers
from cantelli.model.errors import InputError

FOLDS = 5


def assign_folds(codes: Integers, groups: Integers, rng: np.random.Generator) -> Integers:
    """Deal the groups out at random, so that every fold gets its share of both classes."""
    has_first, has_second = (np.bincount(groups, codes == code) > 0 for code in (0, 1))
    shuffled = rng.permutation(len(has_first))
    # First class only, both, second class only: the groups of each class form one run.
    kinds = has_second.astype(np.int8) - has_first
    dealt = shuffled[np.argsort(kinds[shuffled], kind="stable")]
    folds = np.empty(len(dealt), np.intp)
    folds[dealt] = np.arange(len(dealt)) % FOLDS
    return folds[groups]


def require_groups(
    labels: Sequence[Hashable], codes: Integers, groups: Integers, kind: str
) -> None:
    for code, label in enumerate(labels):
        count = np.count_nonzero(np.bincount(groups[codes == code]))
        if count < FOLDS:
            raise InputError(
                f"class {label!r} has only {count} {kind}{'s' * int(count != 1)}, too few to "
                f"cross-fit: each class needs at least {FOLDS}."
            )
