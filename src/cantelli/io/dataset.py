"""A folder of Parquet files as one table, as Dask, Spark and pandas write it."""

import os
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from cantelli.io.cells import Chunk, Decimal, Origin, Source, Words
from cantelli.io.files import STDIN, PathLike, open_file
from cantelli.io.joined import Joined
from cantelli.model.errors import InputError


class Fragment(NamedTuple):
    """One file of a data set, and the columns that its folders name, as in ``year=2024/``."""

    path: str
    keys: dict[str, Any]


def is_folder(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and os.fspath(path) != STDIN and os.path.isdir(path)


def folder_source(folder: PathLike) -> Source:
    """All the files as one table, which has the columns of the first."""
    parts = fragments(folder)

    def each_part(read: Callable[[Source], Iterator[Chunk]]) -> Iterator[Chunk]:
        for part in parts:
            with open_file(part.path) as (file, _):
                for chunk in read(FragmentSource(file, part)):
                    yield chunk._replace(share=chunk.share / len(parts))

    with open_file(parts[0].path) as (file, _):
        first = FragmentSource(file, parts[0])
    return Joined(first.names, each_part, Origin(os.fspath(folder), "row"), first.index_columns)


def fragments(folder: PathLike) -> list[Fragment]:
    """The files of a data set, except those such as ``_SUCCESS`` that hold no rows."""
    import cantelli.io.parquet  # noqa: F401, I001 (it says how to install pyarrow)
    import pyarrow.dataset

    try:
        # Given a schema, Arrow opens no file: one of no bytes would stop it.
        listed = pyarrow.dataset.dataset(root := os.path.abspath(folder), pyarrow.schema([])).files
        files = list(filter(os.path.getsize, listed))
        dataset = pyarrow.dataset.dataset(files, partitioning="hive", partition_base_dir=root)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(
            f"can't read {os.fspath(folder)} as a folder of Parquet files: {error} "
            "Give files of other kinds by their names."
        ) from None
    found = [
        Fragment(each.path, pyarrow.dataset.get_partition_keys(each.partition_expression))
        for each in dataset.get_fragments()
    ]
    if not found:
        raise InputError(f"the folder {os.fspath(folder)} holds no Parquet files.")
    return found


class FragmentSource:
    """The columns of a fragment's file, and after them a constant column for each key."""

    def __init__(self, file: IO[bytes], fragment: Fragment) -> None:
        from cantelli.io.parquet import Parquet

        self._file = Parquet(file, fragment.path)
        # Like a frame's partition, a fragment is cut anywhere, and is no table of its own.
        self.origin = Origin(fragment.path, "row", is_file=False)
        self.index_columns = self._file.index_columns
        stored = self._file.names
        keys = {name: value for name, value in fragment.keys.items() if name not in stored}
        self.names = [*stored, *keys]
        self._constants = dict(enumerate(keys.values(), start=len(stored)))

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk]:
        stored = [column for column in wanted if column not in self._constants]
        for chunk in self._file.chunks(stored, as_text, mark):
            constants = {
                column: Words.of(np.full(len(chunk.lines), value, object))
                for column, value in self._constants.items()
                if column in wanted
            }
            yield chunk._replace(words=chunk.words | constants)
