"""One column of scores from a table."""

from pathlib import Path

import numpy as np

from cantelli.io.cells import Decimal
from cantelli.io.spelling import key
from cantelli.io.table import open_table
from cantelli.model.errors import InputError
from cantelli.model.table import ArrayTable, joined


def read_scores(
    path: Path,
    score: str,
    label: str | None,
    *,
    group: str | None,
    independent: bool,
    header: bool,
    decimal: Decimal | None,
    sheet: str | None,
) -> ArrayTable:
    """The rows that have a score, which may be infinite. Without a ``label`` there is one class."""
    with open_table(
        path,
        label,
        features=[score],
        group=group,
        independent=independent,
        header=header,
        infinite=True,
        decimal=decimal,
        sheet=sheet,
    ) as table:
        if list(map(key, table.features)) != [key(score)]:
            raise InputError(f"column {score!r} holds categories, and a score must be a number.")
        whole = joined(list(table.blocks()))
    known = whole.part(np.flatnonzero(~np.isnan(whole.rows[:, 0])))
    if not len(known.codes):
        raise InputError(f"column {score!r} holds no scores.")
    notes = table.notes
    if missing := len(whole.codes) - len(known.codes):
        notes += (f"Rows without a score were left out: {missing} of {len(whole.codes)}.",)
    present, codes = np.unique_inverse(known.codes)
    labels = tuple(table.labels[code] for code in present)
    return ArrayTable(known._replace(codes=codes), (score,), labels, notes, independent)
