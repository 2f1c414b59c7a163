"""A file as a table: parsed once into a spool, and read from there as often as is needed."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cantelli.io.cells import Decimal
from cantelli.io.contents import Contents
from cantelli.io.dataset import folder_source, is_folder
from cantelli.io.features import Layout
from cantelli.io.files import PathLike, open_file
from cantelli.io.labels import require_few_classes
from cantelli.io.plan import plan
from cantelli.io.progress import progress
from cantelli.io.roles import keys_of
from cantelli.io.scan import Request, Rows, Scan
from cantelli.io.sources import source_of
from cantelli.io.spool import Spool, spans
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError
from cantelli.model.table import Block, Keys, Table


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
    infinite: bool = False,
) -> Iterator[Table]:
    """Read delimited text, a workbook, or a Parquet file or folder; "-" is standard input.

    Unless ``features`` are named, all other columns may be. Without a ``label``, all rows are of
    one class, and the first feature locates the header. Without a ``group``, a column of subjects
    groups the rows, unless they are ``independent``. Infinities are refused, unless ``infinite``.
    """
    if independent and group is not None:
        raise InputError("--group and --independent contradict each other. Give one of the two.")
    may_group = group is None and not independent
    request = Request(
        label,
        group,
        drop,
        features,
        decimal,
        codes=True,
        seek_subjects=may_group,
        infinite=infinite,
    )

    with ExitStack() as stack:

        def store(contents: Contents, chunks: Iterator[Rows]) -> _Spools:
            stack.close()  # an earlier reading is void
            width = len(contents.numeric) + len(scan.codes.columns)
            text = len(contents.text)
            spools = _Spools(
                Spool(np.float64, width), Spool(np.int16, text), Spool(np.int16), Spool(np.uint64)
            )
            for spool in spools:
                stack.enter_context(closing(spool))
            for rows in chunks:
                spools.values.append(rows.values)
                spools.spellings.append(rows.spellings.T)
                spools.labels.append(rows.labels)
                if rows.groups is not None:
                    spools.groups.append(rows.groups)
            return spools

        with ExitStack() as files, progress("Reading", 1) as advance:
            if is_folder(path):
                source = folder_source(path)
            else:
                file, name = files.enter_context(open_file(path))
                known = features[0] if label is None else label
                source = source_of(file, name, known, sheet=sheet, decimal=decimal, header=header)
            scan = Scan(source, request)
            contents, spelt, spools = scan.run(store, advance)

        notes: list[str] = []
        labels, classes = spelt.folded(spelt.name, notes)
        require_few_classes(labels, contents.stats.rows, spelt.name)
        counts = np.bincount(classes, spelt.counts).astype(np.intp)

        def one_pass() -> Iterator[tuple[Floats, Integers]]:
            width = len(contents.numeric) + len(scan.codes.columns)
            for span in spans(contents.stats.rows, width):
                yield spools.values.read(*span), classes.take(spools.labels.read(*span))

        def grouped_text(place: int | None) -> Iterator[tuple[NDArray[np.int16], Keys]]:
            for span in spans(contents.stats.rows, len(contents.columns)):
                if place is None:
                    keys = spools.groups.read(*span)
                else:
                    keys = keys_of(spools.values.read(*span)[:, place], span[0])
                yield spools.spellings.read(*span), keys

        layout = plan(
            contents,
            scan.codes,
            one_pass,
            grouped_text,
            labels,
            counts,
            notes,
            grouped=group is not None,
            independent=independent,
        )
        yield _SpooledTable(
            layout.features,
            tuple(labels),
            counts,
            tuple(notes),
            spools,
            layout,
            classes,
            width=max(len(layout.features), len(contents.columns) + len(scan.codes.columns)),
            grouped=group is not None,
            independent=independent,
        )


class _Spools(NamedTuple):
    values: Spool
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
    width: int
    grouped: bool  # by a column that the user gave
    independent: bool

    def blocks(self) -> Iterator[Block]:
        spools, size = self.spools, int(self.counts.sum())
        with progress("Going through the rows", size) as advance:
            for start, stop in spans(size, self.width):
                values = spools.values.read(start, stop)
                groups = spools.groups.read(start, stop) if self.grouped else None
                if self.layout.group is not None:
                    groups = keys_of(values[:, self.layout.group], start)
                yield Block(
                    self.layout.rows(values, spools.spellings.read(start, stop)),
                    self.classes.take(spools.labels.read(start, stop)),
                    groups,
                )
                advance(stop - start)
