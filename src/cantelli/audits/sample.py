"""How the rows were drawn and dealt, which decides how far they can be trusted."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cantelli.audits.folds import FOLDS, assign_folds
from cantelli.audits.hashed_units import hashed_units
from cantelli.audits.scope import as_seed, require_labels, require_size
from cantelli.audits.units import Units, listed_units
from cantelli.limits.binomial import check_confidence, share_limit
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError
from cantelli.model.labels import Priors, as_priors, guessing_error
from cantelli.model.table import Table
from cantelli.model.tally import in_order

# Units are listed up to so many rows, and while the bootstrap has at most so many cells.
MOST_LISTED, _MOST_CELLS = 200_000, 10**7
# Past that each row's bin is noted: so many bytes in memory, and more in a file.
_IN_MEMORY = 2**22
_ENOUGH = 5000


class Piece(NamedTuple):
    """Some rows of one class in one fold, and their entries."""

    fold: int
    code: int
    rows: Floats
    entries: Integers


@dataclass(frozen=True, eq=False)
class Sample:
    """``folds`` has the fold of each entry of the units."""

    units: Units
    folds: Integers
    priors: Floats
    priors_from_counts: bool
    confidence: float
    seed: int
    rng: np.random.Generator

    @property
    def table(self) -> Table:
        return self.units.table

    @cached_property
    def counts(self) -> Floats:
        """The rows of each fold and class."""
        classes = len(self.priors)
        cells = self.folds * classes + self.units.codes
        return (
            np.bincount(cells, self.units.counts, FOLDS * classes).reshape(FOLDS, -1).astype(float)
        )

    def pieces(self) -> Iterator[Piece]:
        """One pass over the table."""
        classes = len(self.priors)
        cells_of = (self.folds * classes + self.units.codes).astype(np.uint16)  # sorts by radix
        for block, entries in self.units.entries():
            cells = cells_of[entries]
            order, cuts = np.argsort(cells, kind="stable"), np.bincount(cells).cumsum().tolist()
            rows, entries = in_order(block.rows, order), entries.take(order)
            for cell, (start, end) in enumerate(pairwise([0, *cuts])):
                if start < end:
                    yield Piece(*divmod(cell, classes), rows[start:end], entries[start:end])

    def some(self, fold: int, code: int) -> slice:
        """Enough of one fold's rows of one class to compare two rules, or to draw one."""
        return slice(None, None, 1 + int(self.counts[fold, code]) // _ENOUGH)

    @property
    def guessing(self) -> float:
        """The error of always picking the commonest class."""
        return float(guessing_error(self.priors))

    def guessing_limit(self, size: float) -> float:
        """``size`` is the effective size for the class shares."""
        if not self.priors_from_counts:
            return self.guessing
        classes = len(self.priors)
        limit = share_limit(self.guessing, size, self.confidence, classes)
        return min(limit, 1 - 1 / classes)


@contextlib.contextmanager
def dealt(
    table: Table, priors: Priors, confidence: float, rng: object, *, seen: Table | None = None
) -> Iterator[Sample]:
    """Check the job, find its units, and deal them. Copies are sought in ``seen``, if given."""
    check_confidence(confidence)
    seed = as_seed(rng)
    labels, size = table.labels, int(table.counts.sum())
    require_labels(labels, table.counts)
    require_size(size, len(table.features), len(labels))
    weights = table.counts / size if priors is None else as_priors(priors, labels)
    if weights.min() == 0:
        raise InputError(
            f"class {labels[weights.argmin()]!r} has prior 0: leave its rows out instead."
        )

    generator = np.random.default_rng(seed)
    with tempfile.SpooledTemporaryFile(_IN_MEMORY) as file:
        is_long = size > min(MOST_LISTED, _MOST_CELLS // len(labels))
        units = hashed_units(table, seen, file, generator) if is_long else listed_units(table, seen)
        folds = assign_folds(units.codes, units.owners, units.blocks, generator)
        yield Sample(units, folds, weights, priors is None, float(confidence), seed, generator)
