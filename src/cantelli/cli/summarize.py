"""``cantelli summarize``."""

from pathlib import Path

from cantelli.cli.options import Decimal, Flag, Several
from cantelli.cli.output import check_output, tell
from cantelli.io.moments_file import is_moments_file, require_replaceable, write_moments
from cantelli.model.errors import counted
from cantelli.report.words import printable


def summarize(
    *files: Path,
    output: Path,
    label: str | None = None,
    drop: list[str] | None = None,
    features: Several = None,
    decimal: Decimal = None,
    sheet: str | None = None,
    no_header: Flag = False,
    independent: Flag = False,
    allow_small_classes: Flag = False,
    scheduler: str | None = None,
) -> None:
    """Reduce tables of any length to a small moments file, or merge such files.

    Example: `cantelli summarize north.csv south.csv.gz --label diagnosis --output moments.json`

    Parameters
    ----------
    files
        Tables, folders of Parquet files, or moments files. "-" is standard input.
    output
        The moments file to write.
    label
        The column that holds the class. Without it, a table's rows are all of one class.
    drop
        A column to leave out. May be repeated.
    features
        The only columns to use as features.
    decimal
        The decimal mark, "." or ",", where a table leaves it in doubt.
    sheet
        The sheet of each workbook that holds the table.
    no_header
        The tables start with data. Their columns are named 1, 2 and so on.
    independent
        Assert that every row is a draw of its own, though a column seems to name subjects.
    allow_small_classes
        Write a class of under five rows, whose moments can give those rows away.
    scheduler
        The address of a Dask scheduler, whose workers read the tables.
    """
    from cantelli.io.scan import Request  # pandas is slow to load
    from cantelli.io.summarize import summary_and_notes

    check_output(output, "--output", *files)
    require_replaceable(output)
    request = Request(
        label,
        None,
        drop or (),
        features or (),
        decimal,
        sheet,
        not no_header,
        seek_subjects=not independent,
    )
    # A merge of moments files discloses nothing that those files don't.
    allow_small_classes = allow_small_classes or all(map(is_moments_file, files))
    classes, notes = summary_and_notes(files, request, scheduler)
    write_moments(classes, output, allow_small_classes=allow_small_classes)
    for note in notes:
        tell(f"note: {note}")
    print(f"Wrote the moments of {counted(classes.dimension, 'feature')} to {printable(output)}.")
    if classes.counts is not None:
        for name, count in zip(classes.labels, classes.counts.tolist(), strict=True):
            print(f"{count:>15,}  {printable(name)[:60]}")
