"""``cantelli summarize``."""

import sys
from pathlib import Path
from typing import Literal

from cantelli.cli.options import Several
from cantelli.io.moments_file import is_moments_file, write_moments
from cantelli.model.errors import InputError
from cantelli.report.words import printable


def summarize(
    *files: Path,
    output: Path,
    label: str | None = None,
    drop: list[str] | None = None,
    features: Several = None,
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
    scheduler: str | None = None,
) -> None:
    """Reduce tables of any length to a small moments file, or merge such files.

    Example: `cantelli summarize north.csv south.csv.gz --label diagnosis --output moments.json`

    Parameters
    ----------
    files
        CSV, TSV, xlsx or Parquet tables, or moments files. "-" is standard input.
    output
        The moments file to write.
    label
        The column that holds the class. Moments files need none.
    drop
        A column to leave out. May be repeated.
    features
        The only columns to use as features.
    decimal
        The decimal mark, where a file leaves it in doubt.
    sheet
        The sheet of each workbook that holds the table.
    scheduler
        The address of a Dask scheduler, whose workers read the tables.
    """
    from cantelli.io.summarize import Job, summary_and_notes  # pandas is slow to load

    _require_writable(output, files)
    job = Job(label, drop or (), features or (), decimal, sheet)
    classes, notes = summary_and_notes(files, job, scheduler)
    write_moments(classes, output)
    for note in notes:
        print(f"note: {printable(note)}", file=sys.stderr)
    features_count = f"{classes.dimension:,} feature{'s' * (classes.dimension != 1)}"
    print(f"Wrote the moments of {features_count} to {printable(output)}.")
    if classes.counts is not None:
        for name, count in zip(classes.labels, classes.counts.tolist(), strict=True):
            print(f"{count:>15,}  {printable(name)[:60]}")


def _require_writable(output: Path, files: tuple[Path, ...]) -> None:
    """Refuse before the work what would be refused, or regretted, after it."""
    from cantelli.io.sources import STDIN, file_identity

    if str(output) == STDIN or output.is_dir() or not output.resolve().parent.is_dir():
        raise InputError(f"can't write {str(output)!r}. Name a file, in a folder that exists.")
    if file_identity(output) in map(file_identity, files):
        raise InputError(f"--output {output} is also an input. Choose another name.")
    if output.is_file() and output.stat().st_size and not is_moments_file(output):
        raise InputError(f"{str(output)!r} exists and is not a moments file. Choose another name.")
