"""Which jobs an audit takes, and how it reads them. All others are refused before any work."""

import numbers
from collections.abc import Hashable, Sequence

import numpy as np

from cantelli.audits.folds import FOLDS
from cantelli.model.arrays import Integers
from cantelli.model.errors import InputError, quoted
from cantelli.model.labels import require_classes
from cantelli.model.table import Table

MOST_CLASSES = 100
# Each fold holds several d x d matrices a class, and decomposes two for each class and rival.
MOST_FEATURES = 5000
# A table with more features than rows is held in memory.
MOST_WIDE_CELLS = 2 * 10**8
# Up to this width, d x d matrices cost little, and each class keeps its own variances.
_NARROW = 250
# So few rare labels are more likely misspelt than a sign of the wrong column.
_STRAYS = 3


def require_labels(labels: Sequence[Hashable], counts: Integers) -> None:
    """Refuse what is no column of classes, and name a stray label."""
    rare = int((counts < FOLDS).sum())
    if rare > max(_STRAYS, len(labels) / 2) or len(labels) > MOST_CLASSES:
        raise InputError(
            f"the labels take {len(labels)} different values in {counts.sum()} rows: "
            f"{quoted(labels, most=4)}. An audit takes up to {MOST_CLASSES} classes, of at least "
            f"{FOLDS} rows each. If this is a measurement or an identifier, choose another label "
            "column; otherwise merge the rare classes."
        )
    require_classes(labels, counts.tolist(), FOLDS, "cross-fit")


def most_features(classes: int) -> int:
    """The width at which so many classes cost what two do at `MOST_FEATURES`."""
    return int(MOST_FEATURES * (2 / (classes * (classes - 1))) ** (1 / 3))


def require_size(rows: int, width: int, classes: int) -> None:
    most = most_features(classes)
    if width > most and (rows > most or rows * width > MOST_WIDE_CELLS):
        raise InputError(
            f"an audit of {classes} classes takes up to {most} features, or more in up to {most} "
            f"rows and {MOST_WIDE_CELLS:,} cells; got {width} features in {rows} rows. "
            "Select features, or reduce them without using the labels."
        )


def is_wide(table: Table) -> bool:
    """Whether rules are better fitted in the span of the training rows."""
    return len(table.features) > max(int(table.counts.sum()), _NARROW)


def as_seed(rng: object) -> int:
    """A seed that repeats the audit, even if the caller gave a generator or nothing."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**32))
    if not isinstance(rng, numbers.Integral) or int(rng) < 0:
        raise InputError(f"the seed must be a whole number, 0 or more; got {rng!r}.")
    return int(rng)
