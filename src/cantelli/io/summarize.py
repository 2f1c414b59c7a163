"""The moments of tables too long, too many or too far away to hold in memory."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import IO, Any, NamedTuple

import numpy as np

from cantelli.io.cells import Chunk, Decimal, NoRowsError, Source
from cantelli.io.dataset import Fragment, FragmentSource, fragments, is_folder
from cantelli.io.files import STDIN, PathLike, file_identity, open_file
from cantelli.io.frames import Frame, is_frame
from cantelli.io.moments_file import is_moments_file, read_moments
from cantelli.io.partial_summary import ALL, PartialSummary, partial_summary
from cantelli.io.pooling import merged, moments_of, selected
from cantelli.io.progress import Advance, progress
from cantelli.io.scan import Request
from cantelli.io.sources import source_of
from cantelli.io.spelling import key
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError, quoted
from cantelli.model.subjects import subject_levels


def summarize(
    source: Any,
    label: str | None = None,
    *,
    drop: Sequence[str] = (),
    features: Sequence[str] = (),
    decimal: Decimal | None = None,
    sheet: str | None = None,
    header: bool = True,
    independent: bool = False,
    scheduler: str | None = None,
) -> ClassMoments:
    """The count, mean and covariance of each class, in bounded memory.

    The features are the columns of numbers that `audit` would use, and the constant ones. Nothing
    is imputed or encoded, so that summaries made apart will merge. Each column or row that is left
    out gives a `UserWarning`.

    Parameters
    ----------
    source
        A path or a list of paths, to tables, folders of Parquet files or moments files; a pandas,
        Polars or Arrow frame or a list of them; or a Dask data frame, or a list of delayed frames.
    label
        The column that holds the class. For a Dask array of rows, a Dask array of their labels.
        Without it, all rows are of one class, "all".
    drop, features
        Columns to leave out, or the only ones to use.
    decimal, sheet
        The decimal mark and the workbook's sheet, where a file leaves them in doubt.
    header
        False if the files start with data. Their columns are then named "1", "2" and so on.
    independent
        Assert that every row is a draw of its own, though a column seems to name subjects.
    scheduler
        The address of a Dask scheduler whose workers can open the paths. Dask collections
        otherwise run on Dask's current scheduler.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"height": [70.5, 68.5, 64.0, 66.0], "sex": ["m", "m", "f", "f"]})
    >>> summarize(rows, "sex")["f"].mean
    array([65.])
    """
    if not isinstance(decimal, str | None) or decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ','; got {decimal!r}.")
    if hasattr(type(source), "to_delayed"):
        from cantelli.io.cluster import partitions

        source, label = partitions(source, label)
    parts = list(source) if isinstance(source, list | tuple | Iterator) else [source]
    column, sheet = (None if name is None else str(name) for name in (label, sheet))
    request = Request(
        column,
        None,
        _names(drop),
        _names(features),
        decimal,
        sheet,
        header,
        seek_subjects=not independent,
    )
    classes, notes = summary_and_notes(parts, request, scheduler)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return classes


def summary_and_notes(
    parts: Sequence[Any], request: Request, scheduler: str | None = None
) -> tuple[ClassMoments, list[str]]:
    """The tables among the parts are summarised together, and pooled with the moments files."""
    if not parts:
        raise InputError("there is nothing to summarise: give at least one file.")
    parts = [each for part in parts for each in (fragments(part) if is_folder(part) else [part])]
    paths = (part.path if isinstance(part, Fragment) else part for part in parts)
    _require_distinct(list(filter(_is_path, paths)))

    notes: list[str] = []
    summaries, tables = {}, []
    for part in parts:
        if _is_path(part) and is_moments_file(part):
            summaries[os.fspath(part)] = read_moments(part)
        else:
            tables.append(part)
    if not tables:  # a table would refuse a misspelt name itself
        known = {key(name) for each in summaries.values() for name in each.features or ()}
        if unknown := [name for name in request.drop if key(name) not in known]:
            raise InputError(f"no summary has the feature {quoted(unknown)} to drop.")
    summaries = {name: selected(each, name, request) for name, each in summaries.items()}
    if tables:
        if request.label is None and any(each.labels != (ALL,) for each in summaries.values()):
            raise InputError(
                "to merge with a summary that has classes, a table needs its label column: "
                "give --label, or label= in Python."
            )
        summaries = _moments_of_tables(tables, request, scheduler, notes) | summaries
    classes = merged(summaries, notes)
    if classes.counts is not None and (alone := np.flatnonzero(classes.counts == 1)).size:
        labels = quoted(classes.labels[index] for index in alone)
        notes.append(f"Only one row is in {labels}, so the summary shows that row's values.")
    return classes, list(dict.fromkeys(notes))


class _Piped(NamedTuple):
    """The copy of what came through a pipe, which gives its bytes only once."""

    file: IO[bytes]
    name: str


def _moments_of_tables(
    tables: list[Any], request: Request, scheduler: str | None, notes: list[str]
) -> dict[str, ClassMoments]:
    # A cell that is stray in one part may be one of many codes in the whole.
    request = replace(request, codes=True, strays=len(tables) > 1 and not request.features)
    if scheduler is None and not any(hasattr(part, "__dask_graph__") for part in tables):
        with ExitStack() as stack:
            for at, part in enumerate(tables):
                if _is_stdin(part) or (_is_path(part) and not os.path.isfile(part)):
                    tables[at] = _Piped(*stack.enter_context(open_file(part)))
            return moments_of(
                partial(_sum, tables), partial(_each, tables, request), request, notes
            )

    from cantelli.io.cluster import in_order, tree_sum

    if any(map(_is_stdin, tables)):
        raise InputError("a cluster can't read standard input. Give it files.")
    parts = [os.path.abspath(part) if _is_path(part) else part for part in tables]
    return moments_of(
        lambda wanted: tree_sum(partial(_of_one, wanted), parts, scheduler),
        lambda read: in_order(lambda part: list(_each([part], request, read)), parts, scheduler),
        request,
        notes,
    )


def _sum(tables: list[Any], request: Request) -> PartialSummary:
    name = "frame {}" if len(tables) > 1 else "the frame"
    with progress("Summarising", len(tables)) as advance:
        each = (_of_one(request, part, name.format(at), advance) for at, part in enumerate(tables))
        return reduce(add, each)


def _of_one(
    request: Request, part: Any, name: str, advance: Advance = lambda share: None
) -> PartialSummary:
    """A part may have no rows, as the part files of a distributed job often do."""
    with suppress(NoRowsError), _opened(part, name, request) as source:
        return partial_summary(source, request, advance)
    return PartialSummary()


def _each(
    tables: list[Any], request: Request, read: Callable[[Source], Iterator[Chunk]]
) -> Iterator[Chunk]:
    for part in tables:
        with suppress(NoRowsError), _opened(part, "the frame", request) as source:
            yield from read(source)


@contextmanager
def _opened(part: Any, name: str, request: Request) -> Iterator[Source]:
    if is_frame(part):
        if not len(part):  # and perhaps no columns either
            raise NoRowsError
        indexed = [level for level in subject_levels(part) if level not in part.columns]
        yield Frame(part.reset_index(indexed) if indexed else part, name)
    elif isinstance(part, Fragment):
        with open_file(part.path) as (file, _):
            yield FragmentSource(file, part)
    elif isinstance(part, _Piped) or _is_path(part):
        with nullcontext(part) if isinstance(part, _Piped) else open_file(part) as (file, shown):
            yield source_of(
                file,
                shown,
                request.label or "",
                sheet=request.sheet,
                decimal=request.decimal,
                header=request.header,
            )
    else:
        raise InputError(
            f"summarize takes paths, frames or Dask collections; got {type(part).__name__}. "
            "For arrays in memory, use ClassMoments.from_data(X, y)."
        )


def _require_distinct(paths: list[PathLike]) -> None:
    seen: dict[object, PathLike] = {}
    for path in paths:
        if (identity := file_identity(path)) in seen:
            raise InputError(
                f"{seen[identity]} and {path} are one file, whose rows would count twice."
            )
        seen[identity] = path


def _is_path(part: object) -> bool:
    return isinstance(part, str | os.PathLike)


def _is_stdin(part: Any) -> bool:
    return _is_path(part) and os.fspath(part) == STDIN


def _names(names: Any) -> tuple[str, ...]:
    if isinstance(names, str) or not np.iterable(names):
        return () if names is None else (str(names),)
    return tuple(map(str, names))
