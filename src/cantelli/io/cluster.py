"""Sums over a Dask cluster. Each task is pure, so those of a lost worker are simply run again."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from functools import reduce
from operator import add
from typing import Any, cast

import numpy as np
import pandas as pd

from cantelli.io.cells import Chunk
from cantelli.io.partial_summary import PartialSummary
from cantelli.io.progress import progress
from cantelli.model.errors import InputError
from cantelli.model.threads import one_blas_thread

try:
    import dask
    import distributed
except ImportError:
    raise InputError("Dask is not installed: pip install 'cantelli[dask]'") from None

delayed: Any = dask.delayed  # type: ignore[attr-defined]

_FAN_IN = 4
_BATCH = 32  # parts whose results are held at once
_PATIENCE = 10  # seconds to connect


def partitions(collection: Any, label: Any) -> tuple[list[Any], Any]:
    """A collection as delayed frames, and the name of their label column."""
    # Asked of the type, since a data frame has an attribute for each of its columns.
    if not hasattr(type(collection), "chunks"):
        return list(collection.to_delayed()), label
    has_labels = hasattr(type(label), "chunks") and label.ndim == 1
    if collection.ndim != 2 or not (has_labels or label is None):
        raise InputError("a Dask array must be rows by features, with a Dask array of labels.")
    rows = collection.rechunk({1: -1})
    if label is None:
        return [delayed(_as_frame)(block) for block in rows.to_delayed().ravel()], None
    if not np.isnan(rows.shape[0] + label.shape[0]):
        if rows.shape[0] != label.shape[0]:
            raise InputError(f"there are {rows.shape[0]:,} rows, but {label.shape[0]:,} labels.")
        label = label.rechunk(rows.chunks[:1])
    elif rows.numblocks[0] != label.numblocks[0]:
        raise InputError("the rows and labels are cut differently. Call compute_chunk_sizes().")
    pairs = zip(rows.to_delayed().ravel(), label.to_delayed(), strict=True)
    return [delayed(_as_frame)(block, label=labels) for block, labels in pairs], "label"


def _as_frame(rows: Any, **labels: Any) -> pd.DataFrame:
    return pd.DataFrame(rows).add_prefix("x").assign(**labels)


def tree_sum(
    work: Callable[[Any, str], PartialSummary], parts: Sequence[Any], scheduler: str | None
) -> PartialSummary:
    """Add ``work(part, name)`` over the parts, in an order that no scheduling changes."""
    leaves = level = [delayed(work)(part, f"partition {at}") for at, part in enumerate(parts)]
    while len(level) > 1:
        groups = (level[start : start + _FAN_IN] for start in range(0, len(level), _FAN_IN))
        level = [delayed(reduce)(add, group) for group in groups]
    if scheduler is None:
        with one_blas_thread(len(parts) >= (os.process_cpu_count() or 1)):
            return cast(PartialSummary, level[0].compute())
    with _client(scheduler) as client, progress("Summarising", len(leaves)) as advance:
        # Watching the leaves themselves would keep all their tallies in the workers' memory.
        root, *ticks = client.compute([level[0], *(delayed(bool)(leaf) for leaf in leaves)])
        for tick in distributed.as_completed(ticks, loop=client.loop):  # type: ignore[no-untyped-call]
            tick.result()
            advance(1)
        return cast(PartialSummary, root.result())


def in_order(
    work: Callable[[Any], list[Chunk]], parts: Sequence[Any], scheduler: str | None
) -> Iterator[Chunk]:
    """The chunks that ``work(part)`` gives, part after part."""
    with nullcontext() if scheduler is None else _client(scheduler) as client:
        for start in range(0, len(parts), _BATCH):
            tasks = [delayed(work)(part) for part in parts[start : start + _BATCH]]
            for chunks in delayed(tasks).compute(scheduler=client):
                yield from chunks


@contextmanager
def _client(address: str) -> Iterator[Any]:
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"can't reach a Dask scheduler at {address!r}: {error}.") from None
    with client:
        try:
            yield client
        except (distributed.KilledWorker, CancelledError) as error:
            raise InputError(f"the cluster at {address!r} could not finish: {error}") from None
