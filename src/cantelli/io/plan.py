"""From the scan of a file or frame to its features and its groups."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cantelli.io.codes import Codes
from cantelli.io.contents import Contents
from cantelli.io.features import Holders, Layout, lay_out
from cantelli.io.level_counts import Passes
from cantelli.io.roles import Candidates, find_roles
from cantelli.model.arrays import Integers
from cantelli.model.subjects import names_subjects
from cantelli.model.table import Keys

# One pass over the text columns' spellings and the rows' groups. It is given the place among the
# values of the column that groups the rows, or None if the user has given the groups.
type GroupedText = Callable[[int | None], Iterable[tuple[NDArray[np.int16], Keys]]]


def plan(
    contents: Contents,
    codes: Codes,
    passes: Passes,
    grouped_text: GroupedText,
    labels: Sequence[Hashable],
    class_sizes: Integers,
    notes: list[str],
    *,
    grouped: bool,
    independent: bool,
) -> Layout:
    """``passes`` gives the values of the numeric columns, and then the codes."""
    candidates, columns = candidates_of(contents, codes, passes)
    roles = find_roles(
        candidates,
        labels,
        class_sizes,
        grouped=grouped,
        independent=independent,
        is_file=contents.origin.is_file,
    )
    subjects = [columns[place] for place in roles.subjects]
    recoded = [columns[place] for place in roles.recoded]
    holders = {}
    if contents.levels and (grouped or roles.group is not None):
        holders = _holders(contents, grouped_text(roles.group))
    layout = lay_out(contents, subjects, recoded, holders, notes)
    notes += roles.notes
    return replace(layout, group=roles.group, grouping=tuple(roles.notes))


def _holders(
    contents: Contents, blocks: Iterable[tuple[NDArray[np.int16], Keys]]
) -> dict[int, Holders]:
    holders = {column: Holders.blank(len(each)) for column, each in contents.levels.items()}
    for spellings, keys in blocks:
        for column, (least, greatest) in holders.items():
            own = spellings[:, contents.text.index(column)]
            np.minimum.at(least, own, keys)
            np.maximum.at(greatest, own, keys)
    return holders


def candidates_of(contents: Contents, codes: Codes, passes: Passes) -> tuple[Candidates, list[int]]:
    """The columns to judge, and the source's column for each place in the values."""
    columns = [*contents.numeric, *codes.columns]
    places = {} if contents.chosen else {column: at for at, column in enumerate(contents.numeric)}
    for place, column in enumerate(codes.columns, len(contents.numeric)):
        if names_subjects(contents.names[column]) or not codes.is_measured(column):
            places[column] = place

    identifiers = contents.reading.identifiers
    text = [each for each in codes.columns if codes.is_text(each) or each in identifiers]
    candidates = Candidates(
        passes,
        {place: contents.names[each] for each, place in places.items() if contents.names[each]},
        text={places[column] for column in text if column in places},
        words={places[column] for column in text if column in places and codes.is_words(column)},
    )
    return candidates, columns
