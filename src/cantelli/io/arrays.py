"""An array as a table. Like all that it imports, this needs no pandas."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from cantelli.io.roles import RECODED, SUBJECTS, Candidates, find_roles, keys_of
from cantelli.model.errors import InputError, quoted
from cantelli.model.table import ArrayTable, Block


@dataclass(frozen=True, eq=False)
class InputTable(ArrayTable):
    """The table of a caller's X, with what an audit of the caller's own model needs to know.

    Attributes
    ----------
    suspects : dict
        By position, the names of the columns of X that a model must not use.
    grouping : tuple of str
        Those of the notes that concern the groups, and so hold for a model too.
    """

    suspects: dict[int, str] = field(default_factory=dict)
    grouping: tuple[str, ...] = ()


def array_names(width: int) -> tuple[str, ...]:
    return tuple(f"x{column}" for column in range(width))


def array_table(whole: Block, labels: Sequence[Hashable], *, independent: bool) -> InputTable:
    """The rows without any column that restates the label or holds the codes of subjects."""
    rows, codes, groups = whole
    names = array_names(rows.shape[1])
    roles = find_roles(
        Candidates(lambda: [(rows, codes)], dict(enumerate(names))),
        labels,
        np.bincount(codes),
        grouped=groups is not None,
        independent=independent,
        is_file=False,
    )
    notes = [
        f"Left out as {reason}: {quoted(names[column] for column in columns)}. "
        "To keep every column, name them all in features."
        for reason, columns in ((RECODED, roles.recoded), (SUBJECTS, roles.subjects))
        if columns
    ]
    suspects = {column: names[column] for column in sorted(roles.recoded + roles.subjects)}
    kept = tuple(name for column, name in enumerate(names) if column not in suspects)
    if not kept:
        raise InputError(" ".join(["X has no usable feature.", *notes]))
    if roles.group is not None:
        groups = keys_of(rows[:, roles.group], 0)
    if suspects:
        rows = np.delete(rows, list(suspects), axis=1)
    whole = Block(rows, codes, groups)
    notes += roles.notes
    return InputTable(
        whole, kept, tuple(labels), tuple(notes), independent, suspects, tuple(roles.notes)
    )
