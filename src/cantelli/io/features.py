"""Which columns become features, and how."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cantelli.io.contents import MOST_LEVELS, Contents
from cantelli.io.numbers import Kind
from cantelli.io.roles import RECODED, SUBJECTS
from cantelli.io.spelling import fold
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.errors import InputError, quoted
from cantelli.model.names import as_names
from cantelli.model.table import Keys

MOST_CHOSEN_LEVELS = 1000
_ROWS_A_LEVEL, _ROWS_A_CHOSEN_LEVEL = 5, 2
# A level in fewer rows, or of one subject, could point to a person, and no rule can learn from it.
_LEAST_NAMED_ROWS = 5
_SENTENCE = 3  # words: a column whose levels are mostly rare sentences is free text

EMPTY, IDENTIFIER = "empty", "identifiers, which can give the label away"


def most_spellings(*, chosen: bool) -> int:
    """More are too many levels, even if most are stray spellings."""
    return 10 * (MOST_CHOSEN_LEVELS if chosen else MOST_LEVELS)


class Encoding(NamedTuple):
    """A text column's place, and for each spelling the feature that it sets to 1, or -1."""

    place: int
    features: Integers


class Holders(NamedTuple):
    """For each spelling in a text column, the least and the greatest key of a group that has it."""

    least: Keys
    greatest: Keys

    @classmethod
    def blank(cls, size: int) -> Holders:
        return cls(np.full(size, np.iinfo(np.uint64).max, np.uint64), np.zeros(size, np.uint64))

    def of_one_group(self, levels: Integers) -> Flags:
        """Whether only one group has each level. ``levels`` has the level of each spelling."""
        least, greatest = Holders.blank(int(levels.max()) + 1)
        np.minimum.at(least, levels, self.least)
        np.maximum.at(greatest, levels, self.greatest)
        return np.asarray(least == greatest)


@dataclass(frozen=True, eq=False)
class Layout:
    """The features, and how they come from a scan's numbers and spellings."""

    features: tuple[str, ...]
    kept: Integers
    encodings: list[Encoding]
    suspects: tuple[int, ...] = ()  # the columns left out because they can give the label away
    group: int | None = None  # the place among the numbers of a column that groups the rows
    grouping: tuple[str, ...] = ()  # the note on that

    def rows(self, numbers: Floats, spellings: NDArray[np.int16]) -> Floats:
        """Both arguments have a row for each row of the table."""
        if len(self.kept) < numbers.shape[1]:
            numbers = numbers.take(self.kept, axis=1, mode="clip")
        if not self.encodings:
            return np.ascontiguousarray(numbers)
        rows = np.zeros((len(numbers), len(self.features)))
        rows[:, : len(self.kept)] = numbers
        for place, features in self.encodings:
            ones = features[spellings[:, place]]
            hot = np.flatnonzero(ones >= 0)
            rows[hot, ones[hot]] = 1
        return rows


def named_columns(contents: Contents, notes: list[str]) -> list[int]:
    """The columns that have a name. Only one before them all, the row names, may hold values."""
    names, filled = contents.names, contents.filled
    unnamed = [column for column in contents.columns if not names[column] and filled[column]]
    if unnamed and not any(names[: unnamed[0]]):
        notes.append("The first column has no name, so it was left out as row names.")
        del unnamed[0]
    if unnamed:
        raise InputError(
            f"column {unnamed[0] + 1} of {contents.origin.name} has values but no name in the "
            f"header. Name it{contents.origin.advice(', or list the others with --features')}."
        )
    return [column for column in contents.columns if names[column]]


def quantities(contents: Contents, columns: Iterable[int]) -> list[int]:
    """The measurements that are text only for their unit. To leave one out would lose it."""
    measured = contents.mostly(Kind.NUMBER, Kind.QUANTITY)
    return [column for column in columns if measured[column] and not contents.holds_codes(column)]


def lay_out(
    contents: Contents,
    subjects: Collection[int],
    recoded: Collection[int],
    holders: dict[int, Holders],
    notes: list[str],
) -> Layout:
    """Numbers stay, and text with few levels is one-hot encoded.

    All else is left out, as is whatever gives the label away, unless the user has chosen it.
    """
    origin, stats = contents.origin, contents.stats

    def listed(columns: Iterable[int]) -> str:
        return quoted((contents.names[column] for column in columns), most=30)

    def leave_out(columns: Iterable[int], reason: str, advice: str = "") -> None:
        if gone := sorted(kept.keys() & columns):
            notes.append(f"Left out as {reason}: {listed(gone)}.{advice}")
            for column in gone:
                del kept[column]

    kept = dict.fromkeys(named_columns(contents, notes))
    empty = np.flatnonzero(contents.filled == 0).tolist()
    # A frame's model may have a use for a listed column that the built-in rules can't take.
    strict = contents.chosen and origin.is_file
    if strict and (unusable := kept.keys() & empty):
        raise InputError(f"{listed(unusable)} can't be a feature: it holds no values.")
    leave_out(empty, EMPTY)
    suspects = kept.keys() & {*subjects, *recoded}
    keeping = origin.advice(
        " List the columns to keep with --features.", " To keep one, list it in features."
    )
    leave_out(recoded, RECODED, keeping)
    leave_out(subjects, SUBJECTS, keeping)
    if not contents.chosen:
        leave_out(np.flatnonzero(contents.mostly(Kind.DATE)).tolist(), "dates or times")
        constant = np.compress(stats.low == stats.high, contents.numeric).tolist()
        constant += [each for each, levels in contents.levels.items() if len(levels) == 1]
        leave_out(constant, "constant")

    text = [column for column in contents.text if column in kept]
    levels = {
        column: found
        for column in text
        if (found := levels_of(contents, column, notes, holders.get(column)))
    }
    prose = [column for column in text if column not in levels]
    if faulty := quantities(contents, prose):
        raise contents.stray_error(faulty[0])
    most = MOST_CHOSEN_LEVELS if contents.chosen else MOST_LEVELS
    reason = f"text without 2 to {most:,} recurring levels"
    if strict and prose:
        raise InputError(f"{listed(prose)} can't be a feature: it is {reason}.")
    leave_out(prose, reason, origin.advice(f" --features takes up to {MOST_CHOSEN_LEVELS:,}."))
    single = [column for column, (values, _) in levels.items() if len(values) == 1]
    or_personal = ", or for levels of one subject" if holders else ""
    leave_out(single, f"constant but for under {_LEAST_NAMED_ROWS} rows{or_personal}")

    if not contents.chosen:
        counting = np.compress(stats.counting(), contents.numeric).tolist()
        identifiers = kept.keys() & {*contents.reading.identifiers, *counting}
        suspects |= identifiers
        grouping = origin.advice(" A column of subjects goes in --group.", "")
        leave_out(identifiers, IDENTIFIER, keeping + grouping)
    if not kept:
        raise InputError(" ".join([f"{origin.name} has no usable feature.", *notes]))

    numeric = [column for column in contents.numeric if column in kept]
    levels = {column: found for column, found in levels.items() if column in kept}
    if levels:
        notes.append(
            f"One-hot encoded: {listed(levels)}.{origin.advice(' --drop leaves one out.')}"
        )
    return replace(_layout(contents, numeric, levels), suspects=tuple(sorted(suspects)))


def _layout(
    contents: Contents, numeric: list[int], levels: dict[int, tuple[list[Any], Integers]]
) -> Layout:
    features, encodings = [contents.names[column] for column in numeric], []
    for column, (values, indices) in levels.items():
        implied = int(len(values) == 2)  # the first of two levels needs no feature
        ones = np.where(indices < implied, -1, len(features) + indices - implied)
        encodings.append(Encoding(contents.text.index(column), ones))
        features += [f"{contents.names[column]}={value}" for value in values[implied:]]
    kept = np.flatnonzero(np.isin(contents.numeric, numeric))
    return Layout(as_names(features, len(features), "the features' names"), kept, encodings)


def levels_of(
    contents: Contents, column: int, notes: list[str], holders: Holders | None = None
) -> tuple[list[Any], Integers] | None:
    """The levels and each spelling's index, if a few levels recur. An empty cell is a level."""
    if (spellings := contents.levels.get(column)) is None:
        return None
    counts = zip(spellings.numbers, spellings.counts, strict=True)
    filled = sum(count for text, count in counts if text.strip())
    most = min(MOST_LEVELS, filled // _ROWS_A_LEVEL)
    if contents.chosen:
        most = min(MOST_CHOSEN_LEVELS, filled // _ROWS_A_CHOSEN_LEVEL)
    name = contents.names[column]
    values, indices = spellings.folded(name, [])
    if not 2 <= len(values) <= most:
        return None
    sizes = np.bincount(indices, spellings.counts).astype(np.intp)
    rare = sizes < _LEAST_NAMED_ROWS
    remarks = sum(len(str(values[each]).split()) >= _SENTENCE for each in np.flatnonzero(rare))
    if not contents.chosen and 2 * remarks > len(values):
        return None
    which = f"in under {_LEAST_NAMED_ROWS} rows"
    if holders is not None:
        rare |= holders.of_one_group(indices)
        which += ", or of one subject,"

    values, places, remedy = _without_rare_names(values, sizes, rare, chosen=contents.chosen)
    if len(values) < 2:
        return values, np.zeros_like(indices)
    # For its note on the spellings, which must not quote a rare level either.
    named = ~rare[indices]
    fold([*compress(spellings.numbers, named)], compress(spellings.counts, named), name, notes)
    if rare.any():
        notes.append(f"In {name!r}, levels {which} were {remedy}.")
    return values, places[indices]


def _without_rare_names(
    values: list[Any], sizes: Integers, rare: Flags, *, chosen: bool
) -> tuple[list[Any], Integers, str]:
    """The levels that remain, the place of each old one among them, and what was done."""
    common = list(compress(values, ~rare))
    places = np.cumsum(~rare) - 1
    # So few rows would make a feature that is constant in a class by chance, which misleads QDA.
    if sizes[rare].sum() < _LEAST_NAMED_ROWS and (len(common) > 1 or not chosen):
        places[rare] = places[sizes.argmax()]
        return common, places, "merged with the commonest level"
    if chosen:
        numbers = np.arange(np.count_nonzero(rare))
        places[rare] = len(common) + numbers
        return common + [f"(rare {each + 1})" for each in numbers], places, "numbered, not named"
    places[rare] = len(common)
    return [*common, "(rare)"], places, "pooled as '(rare)'"
