"""``cantelli reproduce``."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cantelli.model.errors import InputError
from cantelli.report.words import printable


def reproduce(directory: Path, /) -> None:
    """Draw the figures of Frigyik and Gupta and of Cooke, and write their numbers.

    Example: `cantelli reproduce figures`

    Parameters
    ----------
    directory
        Where to put a PNG and a CSV file for each of four figures. It is made if need be.
        Files from an earlier run are replaced, and all others are left alone.
    """
    from cantelli.report import paper_files  # other commands need not wait for the papers

    try:
        _write(directory, paper_files.NAMES, paper_files.contents)
    except OSError as error:
        raise InputError(
            f"can't write to {str(directory)!r}: {error.strerror or error}. "
            "Give a directory that you can write to."
        ) from None
    for name in paper_files.NAMES:
        print(printable(directory / name))


def _write(directory: Path, names: Sequence[str], contents: Callable[[], Iterable[bytes]]) -> None:
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{str(directory)!r} is a file. Give a directory, new or existing.")
    for name in names:
        if (directory / name).is_dir():
            raise InputError(
                f"{str(directory / name)!r} is a directory, where a file has to go. "
                "Move it, or write somewhere else."
            )
    directory.mkdir(parents=True, exist_ok=True)
    # Making this first finds a refusal before the work. No file moves out until all are whole.
    with tempfile.TemporaryDirectory(prefix=".cantelli-", dir=directory) as staging:
        for name, content in zip(names, contents(), strict=True):
            Path(staging, name).write_bytes(content)
        for name in names:
            Path(staging, name).replace(directory / name)
