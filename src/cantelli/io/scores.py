"""One column of scores from a table, by class."""

from collections.abc import Hashable
from pathlib import Path

import numpy as np

from cantelli.io.cells import Decimal
from cantelli.io.spelling import key
from cantelli.io.table import open_table
from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError


def read_scores(
    path: Path, score: str, label: str | None, *, decimal: Decimal | None, sheet: str | None
) -> tuple[dict[Hashable, Floats], list[str]]:
    """The scores of each class that has any, and notes. Without a ``label`` there is one class."""
    with open_table(path, label, features=[score], decimal=decimal, sheet=sheet) as table:
        if list(map(key, table.features)) != [key(score)]:
            raise InputError(f"column {score!r} holds categories, and a score must be a number.")
        parts = [(block.rows[:, 0].copy(), block.codes.copy()) for block in table.blocks()]
        labels, notes = table.labels, list(table.notes)
    scores, codes = (np.concatenate(each) for each in zip(*parts, strict=True))
    known = ~np.isnan(scores)
    if not known.any():
        raise InputError(f"column {score!r} holds no scores.")
    if missing := len(scores) - np.count_nonzero(known):
        notes.append(f"Rows without a score were left out: {missing} of {len(scores)}.")
    scores, codes = scores[known], codes[known]
    return {labels[code]: scores[codes == code] for code in np.unique(codes)}, notes
