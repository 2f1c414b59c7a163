"""Sentences and tables as plain text, 80 columns wide."""

import io
from collections.abc import Iterable

import rich.table
from rich.console import Console

from cantelli.report.tables import Part, Table


def as_text(parts: Iterable[Part]) -> str:
    """Markup and emoji are off, since names are the user's text."""
    text = io.StringIO()
    console = Console(
        file=text, width=80, markup=False, emoji=False, color_system=None, force_jupyter=False
    )
    for part in filter(None, parts):
        console.print(_laid_out(part) if isinstance(part, Table) else part, highlight=False)
        console.print()
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines()).rstrip()


def _laid_out(table: Table) -> rich.table.Table:
    grid = rich.table.Table(box=None, pad_edge=False)
    for title, kind in table.columns:
        if kind == "name":
            grid.add_column(title, overflow="fold")
        else:
            grid.add_column(title, justify="right" if kind == "number" else "left", no_wrap=True)
    if flagged := any(row.uninformative for row in table.rows):
        grid.add_column(no_wrap=True)
    for row in table.rows:
        if row.apart:
            grid.add_row()
        first, *others = row.cells
        verdict = ["uninformative" * row.uninformative] * flagged
        grid.add_row("  " * row.minor + first, *others, *verdict)
    return grid
