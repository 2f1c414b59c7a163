"""The moments of tables too long, too many or too far away to hold in memory."""

import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from cantelli.io.categories import key
from cantelli.io.cells import Decimal
from cantelli.io.frames import Frame, is_frame
from cantelli.io.header import Header
from cantelli.io.moments_file import is_moments_file, read_moments
from cantelli.io.progress import Advance, progress
from cantelli.io.scan import Request
from cantelli.io.sources import STDIN, PathLike, file_identity, open_file, source_of
from cantelli.io.subtotal import Subtotal, subtotal_of
from cantelli.io.summary import merged, moments_of
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError, quoted


def summarize(
    source: Any,
    label: str | None = None,
    *,
    drop: Sequence[str] = (),
    features: Sequence[str] = (),
    decimal: Decimal | None = None,
    sheet: str | None = None,
    scheduler: str | None = None,
) -> ClassMoments:
    """The count, mean and covariance of each class, in one pass and in bounded memory.

    Columns of numbers are the features. Nothing is imputed or encoded, so that summaries made
    apart will merge. Each column or row that is left out gives a `UserWarning`.

    Parameters
    ----------
    source
        A path or a list of paths, to tables or moments files; a pandas, Polars or Arrow frame or
        a list of them; or a Dask data frame, or a list of delayed frames.
    label
        The column that holds the class. For a Dask array of rows, a Dask array of their labels.
    drop, features
        Columns to leave out, or the only ones to use.
    decimal, sheet
        The decimal mark and the workbook's sheet, where a file leaves them in doubt.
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
    job = Job(label, _names(drop), _names(features), decimal, sheet)
    classes, notes = summary_and_notes(source, job, scheduler)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return classes


@dataclass(frozen=True)
class Job:
    """What to do with each part, in a form that can be sent to a worker."""

    label: Any
    drop: Sequence[str] = ()
    features: Sequence[str] = ()
    decimal: Decimal | None = None
    sheet: str | None = None

    def subtotal(self, part: Any, name: str, advance: Advance = lambda share: None) -> Subtotal:
        request = Request(str(self.label), None, self.drop, self.features, self.decimal)
        if _is_path(part):
            with open_file(part) as (file, shown):
                source = source_of(file, shown, self.label, sheet=self.sheet, decimal=self.decimal)
                return subtotal_of(source, request, advance)
        if not is_frame(part):
            raise InputError(
                f"summarize takes paths, frames or Dask collections; got {type(part).__name__}. "
                "For arrays in memory, use ClassMoments.from_data(X, y)."
            )
        return subtotal_of(Frame(part, name), request, advance) if len(part) else Subtotal()


def summary_and_notes(
    source: Any, job: Job, scheduler: str | None
) -> tuple[ClassMoments, list[str]]:
    if job.decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ','; got {job.decimal!r}.")
    if hasattr(source, "to_delayed"):
        from cantelli.io.cluster import partitions

        parts, label = partitions(source, job.label)
        job = replace(job, label=label)
    else:
        several = isinstance(source, list | tuple | Iterator)
        parts = list(source) if several else [source]
    if not parts:
        raise InputError("there is nothing to summarise: give at least one file.")
    _require_distinct([part for part in parts if _is_path(part)])

    notes: list[str] = []
    summaries, tables = {}, []
    for part in parts:
        if _is_path(part) and is_moments_file(part):
            summaries[os.fspath(part)] = read_moments(part)
        else:
            tables.append(part)
    if not tables:  # a table would refuse a misspelt name itself
        known = {name for each in summaries.values() for name in each.features or ()}
        _require_among(job.drop, known)
    summaries = {name: _selected(each, name, job) for name, each in summaries.items()}
    if tables:
        if job.label is None:
            raise InputError("a table needs its label column: give --label, or label= in Python.")
        total = _total(tables, job, scheduler)
        summaries = {total.name: moments_of(total, job.label, notes)} | summaries
    classes = merged(summaries, notes)
    if classes.counts is not None and (alone := np.flatnonzero(classes.counts == 1)).size:
        labels = quoted(classes.labels[index] for index in alone)
        notes.append(f"Only one row is in {labels}, so the summary shows that row's values.")
    return classes, list(dict.fromkeys(notes))


def _total(tables: list[Any], job: Job, scheduler: str | None) -> Subtotal:
    if scheduler is None and not any(hasattr(part, "__dask_graph__") for part in tables):
        with progress("Summarising", len(tables)) as advance:
            name = "frame {}" if len(tables) > 1 else "the frame"
            each = (job.subtotal(part, name.format(at), advance) for at, part in enumerate(tables))
            return reduce(add, each)

    from cantelli.io.cluster import tree_sum

    if any(_is_path(part) and os.fspath(part) == STDIN for part in tables):
        raise InputError("a cluster can't read standard input. Give it files.")
    parts = [os.path.abspath(part) if _is_path(part) else part for part in tables]
    return tree_sum(job.subtotal, parts, scheduler)


def _require_among(names: Sequence[str], known: set[str]) -> None:
    if unknown := [name for name in names if key(name) not in set(map(key, known))]:
        raise InputError(f"no summary has the feature {quoted(unknown)} to drop.")


def _selected(classes: ClassMoments, path: str, job: Job) -> ClassMoments:
    """Only the wanted features. A summary may already lack one that is dropped."""
    if not (job.drop or job.features):
        return classes
    names = list(classes.features or ())
    header = Header(names, path)
    dropped = {header.get(name) for name in job.drop}
    wanted = dict.fromkeys(header[name] for name in job.features) or range(classes.dimension)
    if not (order := [place for place in wanted if place not in dropped]):
        raise InputError("no feature is left once those are dropped.")
    return ClassMoments(
        classes.means[:, order],
        classes.covariances[:, order][:, :, order],
        priors="counts" if classes.priors_from_counts else classes.priors,
        counts=classes.counts,
        labels=classes.labels if classes.has_labels else None,
        features=[names[place] for place in order] if names else None,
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


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))
