"""A file as a table: parsed once into a spool, and read from there as often as is needed."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cantelli.io.cells import Decimal
from cantelli.io.contents import Contents
from cantelli.io.features import Layout, lay_out
from cantelli.io.files import PathLike, open_file
from cantelli.io.labels import require_few_classes
from cantelli.io.progress import progress
from cantelli.io.scan import Request, Rows, Scan
from cantelli.io.sources import source_of
from cantelli.io.spool import Spool
from cantelli.model.arrays import Integers
from cantelli.model.table import Block, Table

_BLOCK_CELLS = 1 << 18


@contextmanager
def open_table(
    path: PathLike,
    label: str | None,
    *,
    group: str | None = None,
    drop: Sequence[str] = (),
    features: Sequence[str] = (),
    decimal: Decimal | None = None,
    sheet: str | None = None,
    header: bool = True,
    independent: bool = False,
) -> Iterator[Table]:
    """Read delimited text, a workbook or Parquet; "-" is standard input.

    Unless ``features`` are named, all other columns may be. Without a ``label``, all rows are of
    one class, and the first feature locates the header.
    """
    with ExitStack() as stack:

        def store(contents: Contents, chunks: Iterator[Rows]) -> _Spools:
            stack.close()  # an earlier reading is void
            numbers, text = len(contents.numeric), len(contents.text)
            spools = _Spools(
                Spool(np.float64, numbers), Spool(np.int16, text), Spool(np.int16), Spool(np.uint64)
            )
            for spool in spools:
                stack.enter_context(closing(spool))
            for rows in chunks:
                for spool, values in zip(spools, rows, strict=True):
                    if values is not None:
                        spool.append(values.T)
            return spools

        with open_file(path) as (file, name), progress("Reading", 1) as advance:
            known = features[0] if label is None else label
            source = source_of(file, name, known, sheet=sheet, decimal=decimal, header=header)
            scan = Scan(source, Request(label, group, drop, features, decimal))
            contents, spelt, spools = scan.run(store, advance)

        notes: list[str] = []
        labels, classes = spelt.folded(spelt.name, notes)
        require_few_classes(labels, contents.stats.rows, spelt.name)
        layout = lay_out(contents, classes, notes)
        yield _SpooledTable(
            layout.features,
            tuple(labels),
            np.bincount(classes, spelt.counts).astype(np.intp),
            tuple(notes),
            spools,
            layout,
            classes,
            step=max(_BLOCK_CELLS // max(len(layout.features), len(contents.columns), 2), 1),
            grouped=group is not None,
            independent=independent,
        )


class _Spools(NamedTuple):
    numbers: Spool
    spellings: Spool
    labels: Spool
    groups: Spool


@dataclass(frozen=True, eq=False)
class _SpooledTable:
    features: tuple[str, ...]
    labels: tuple[Hashable, ...]
    counts: Integers
    notes: tuple[str, ...]
    spools: _Spools
    layout: Layout
    classes: Integers  # of each spelling of a label
    step: int
    grouped: bool
    independent: bool

    def blocks(self) -> Iterator[Block]:
        spools, size = self.spools, int(self.counts.sum())
        with progress("Going through the rows", size) as advance:
            for start in range(0, size, self.step):
                span = start, min(start + self.step, size)
                yield Block(
                    self.layout.rows(spools.numbers.read(*span), spools.spellings.read(*span)),
                    self.classes.take(spools.labels.read(*span)),
                    spools.groups.read(*span) if self.grouped else None,
                )
                advance(self.step)
