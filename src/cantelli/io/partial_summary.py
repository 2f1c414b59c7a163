"""The summary of some of a table's rows. Adding those of its parts gives that of the whole."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
import pandas as pd

from cantelli.io.cells import Decimal, Source
from cantelli.io.contents import Contents
from cantelli.io.features import EMPTY, IDENTIFIER, levels_of, named_columns, quantities
from cantelli.io.memory import require_memory
from cantelli.io.number_stats import LEAST_ROWS
from cantelli.io.progress import Advance
from cantelli.io.scan import Request, Rows, Scan
from cantelli.io.spelling import fold, key
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.errors import InputError, quoted
from cantelli.model.names import positions
from cantelli.model.tally import Tally, named_features, tally_classes
from cantelli.model.threads import NARROW, one_blas_thread

MOST_FEATURES = 10_000
MOST_ENTRIES = 250_000_000  # of all the covariances: 2 GB
_ROWS_A_CLASS = 256  # in a batch, to repay the work on each class
# The first rows of each class clear nearly every ordinary column of following the class.
_FIRST_ROWS, _FIRST_CELLS = 2048, 1 << 18

ALL = "all"  # the one class of a table that has no label column
TEXT = "text or dates, which sites might encode differently"


@dataclass(frozen=True, eq=False)
class PartialSummary:
    """Only rows that have every feature are tallied. What rests on the values is left open.

    A column that is empty here may be a feature elsewhere, and these rows then lack it. One that
    counts the rows here may do so by chance, so ``counting`` has the rows in which it does, out of
    those ``judged``, and it is tallied all the same. The tallies are void if a ``disputed`` column,
    which the parts read differently or which has a stray cell, was tallied anywhere.
    """

    name: str = ""
    features: tuple[str, ...] = ()
    tallies: dict[Hashable, Tally] = field(default_factory=dict)
    rows: Counter[Hashable] = field(default_factory=Counter)  # of each class, complete or not
    filled: Counter[str] = field(default_factory=Counter)
    left_out: dict[str, str] = field(default_factory=dict)  # each column's reason
    counting: Counter[str] = field(default_factory=Counter)
    judged: int = 0
    files: tuple[tuple[str, frozenset[Hashable], int], ...] = ()  # name, classes, features
    notes: tuple[str, ...] = ()
    disputed: frozenset[str] = frozenset()
    strays: dict[str, InputError] = field(default_factory=dict)  # the first, by a column's key
    spellings: dict[str, Hashable] = field(default_factory=dict)  # of the labels
    first_rows: pd.DataFrame = field(default_factory=pd.DataFrame)  # indexed by those spellings
    mark: Decimal = "."
    parts: int = 1

    def __add__(self, other: PartialSummary) -> PartialSummary:
        if not (self.rows and other.rows):
            return self if self.rows else other
        names = {key(name): name for name in (*other.features, *self.features)}
        if len(names) >= max(len(self.features), len(other.features)):  # no two differ by case only
            other = other._respelt(names)
        features = tuple(dict.fromkeys((*self.features, *other.features)))
        require_room(len(features), len(self.tallies.keys() | other.tallies.keys()))
        disputed = self.disputed | other.disputed
        for part, rest in ((self, other), (other, self)):
            reasons = {key(name): reason for name, reason in part.left_out.items()}
            own = set(part.features)
            odd = [name for name in rest.features if name not in own]
            if absent := [name for name in odd if key(name) not in reasons]:
                raise InputError(
                    f"{rest.name} has the features {quoted(absent)}, but in {part.name} they are "
                    "absent. Leave them out with --drop, or list the features with --features."
                )
            disputed |= {name for name in odd if reasons[key(name)] != EMPTY}
        with named_features(features):
            tallies = _merged(self._with(features), other._with(features))
        return PartialSummary(
            self.name,
            features,
            tallies,
            self.rows + other.rows,
            self.filled + other.filled,
            _still_left_out(self.left_out, other.left_out, features),
            self.counting + other.counting,
            self.judged + other.judged,
            self.files + other.files,
            tuple(dict.fromkeys(self.notes + other.notes)),
            disputed,
            other.strays | self.strays,
            other.spellings | self.spellings,
            _first_rows(pd.concat([self.first_rows, other.first_rows])),
            self.mark,
            self.parts + other.parts,
        )

    def _respelt(self, names: dict[str, str]) -> PartialSummary:
        return replace(
            self,
            features=tuple(names[key(name)] for name in self.features),
            filled=Counter({names[key(name)]: n for name, n in self.filled.items()}),
            counting=Counter({names.get(key(name), name): n for name, n in self.counting.items()}),
        )

    def _with(self, features: tuple[str, ...]) -> dict[Hashable, Tally]:
        if features == self.features:
            return self.tallies
        if len(features) > len(self.features):
            return {}
        order = positions(features, self.features, "two parts have different features")
        return {label: tally.reordered(order) for label, tally in self.tallies.items()}


def _merged[Name: Hashable](
    first: dict[Name, Tally], second: dict[Name, Tally]
) -> dict[Name, Tally]:
    return first | {
        label: first[label] + tally if label in first else tally for label, tally in second.items()
    }


def _still_left_out(
    first: dict[str, str], second: dict[str, str], features: tuple[str, ...]
) -> dict[str, str]:
    reasons = second | first | {name: why for name, why in second.items() if why != EMPTY}
    used = set(map(key, features))
    return {name: why for name, why in reasons.items() if key(name) not in used}


def require_room(features: int, classes: int) -> None:
    if features > MOST_FEATURES or classes * features**2 > MOST_ENTRIES:
        most = min(int((MOST_ENTRIES / max(classes, 1)) ** 0.5), MOST_FEATURES)
        raise InputError(
            f"a summary of {classes:,} classes takes up to {most:,} features; got {features:,}. "
            "Select features or, if the label is a measurement, choose another."
        )
    require_memory(features, classes)


def partial_summary(source: Source, request: Request, advance: Advance) -> PartialSummary:
    scan = Scan(source, request)

    def consume(
        contents: Contents, chunks: Iterator[Rows]
    ) -> tuple[dict[int, Tally], list[pd.DataFrame]]:
        kept: list[pd.DataFrame] = []
        return _tally(contents, _keeping_first_rows(chunks, kept)), kept

    with one_blas_thread(len(source.names) <= NARROW):
        contents, labels, (tallies, kept) = scan.run(consume, advance)
    origin, names, stats, filled = source.origin, source.names, contents.stats, contents.filled
    notes: list[str] = []
    values = (
        [ALL] if request.label is None else labels.originals
    )  # in a frame, labels keep their type
    if origin.is_file and request.label is not None:
        values = fold(list(labels.numbers), labels.counts, labels.name, notes)

    columns = named_columns(contents, notes)
    text = [column for column in columns if column in contents.reading.text]
    faulty = faulty_columns(contents, units=origin.is_file)
    if faulty and not request.strays:
        raise contents.stray_error(faulty[0])
    if contents.chosen and text:
        raise InputError(
            f"{quoted(names[column] for column in text)} can't be in a summary: sites might encode "
            "text differently. Make a column of 0 and 1 for each level, at every site."
        )
    left_out = {names[column]: EMPTY for column in columns if not filled[column]}
    left_out |= {names[column]: TEXT for column in text}
    left_out |= {names[column]: IDENTIFIER for column in sorted(contents.reading.identifiers)}
    used = np.compress(_used(contents), contents.numeric).tolist()
    features = tuple(names[column] for column in used)
    counting = np.compress(stats.counting(), contents.numeric).tolist()

    # Where a column has both numbers and codes, the codes come later, and are judged.
    places = {
        names[column]: at for at, column in enumerate([*contents.numeric, *scan.codes.columns])
    }
    for name in ("", *(features if contents.chosen else ())):
        places.pop(name, None)
    first_rows = pd.concat(kept)[list(places.values())].set_axis(list(places), axis=1)

    rows: Counter[Hashable] = Counter()
    for label, count in zip(values, labels.counts, strict=True):
        rows[label] += count
    return PartialSummary(
        origin.name,
        features,
        reduce(_merged, ({values[code]: tally} for code, tally in tallies.items()), {}),
        rows,
        Counter({names[column]: int(filled[column]) for column in used}),
        left_out,
        Counter({names[column]: stats.rows for column in counting if not contents.chosen}),
        stats.rows if stats.rows >= LEAST_ROWS else 0,
        ((origin.name, frozenset(rows), len(features)),) if origin.is_file else (),
        tuple(notes),
        frozenset(names[column] for column in faulty),
        {key(names[column]): contents.stray_error(column) for column in (*faulty, *text)},
        dict(zip(labels.numbers, values, strict=True)),
        first_rows.set_axis(np.array(list(labels.numbers), object)[first_rows.index]),
        contents.reading.mark,
    )


def faulty_columns(contents: Contents, *, units: bool) -> list[int]:
    """The measurements that have a stray cell or, with ``units``, are written with their unit."""
    prose = (
        each for each in contents.text if contents.names[each] and not levels_of(contents, each, [])
    )
    return contents.with_strays() + (quantities(contents, prose) if units else [])


def _rows_to_keep(width: int, classes: int) -> int:
    """Of each class. With under two, every column would be constant in it."""
    return int(np.clip(_FIRST_CELLS // max(width * classes, 1), 2, _FIRST_ROWS))


def _first_rows(rows: pd.DataFrame) -> pd.DataFrame:
    size = _rows_to_keep(rows.shape[1], rows.index.nunique())
    return rows.groupby(level=0, sort=False).head(size)


def _keeping_first_rows(chunks: Iterator[Rows], kept: list[pd.DataFrame]) -> Iterator[Rows]:
    """Pass the chunks on, and add to ``kept`` the rows of classes that it still has few of."""
    seen = np.zeros(0, np.intp)
    for rows in chunks:
        counts = np.bincount(rows.labels, minlength=len(seen))
        seen = np.pad(seen, (0, len(counts) - len(seen)))
        short = seen < _rows_to_keep(len(rows.numbers) + len(rows.codes), len(seen))
        if (short & (counts > 0)).any():
            chunk = pd.DataFrame(rows.values, rows.labels, copy=False)
            kept.append(_first_rows(chunk[short[rows.labels]]))
        seen += counts
        yield rows


def _used(contents: Contents) -> Flags:
    """Which of the numeric columns are features, so far."""
    ignored = contents.reading.identifiers
    named = [bool(contents.names[each]) and each not in ignored for each in contents.numeric]
    return np.logical_and(named, contents.filled[contents.numeric] > 0)


def _tally(contents: Contents, chunks: Iterator[Rows]) -> dict[int, Tally]:
    """Tally the complete rows, for each spelling of a label."""
    tallies: dict[int, Tally] = {}
    batch: list[tuple[Floats, Integers]] = []
    width = classes = 0

    def flush() -> None:
        if batch:
            columns, codes = (
                np.concatenate(each, axis=-1) if len(each) > 1 else each[0]
                for each in zip(*batch, strict=True)
            )
            batch.clear()
            with named_features([contents.names[each] for each in used]):
                tallies.update(_merged(tallies, tally_classes(columns.T, codes)))

    for rows in chunks:
        used = np.compress(wanted := _used(contents), contents.numeric)
        if len(used) > width:  # no earlier row had the new features
            width = len(used)
            tallies.clear()
            batch.clear()
        require_room(width, classes := max(classes, int(rows.labels.max()) + 1))
        columns, codes = rows.numbers if wanted.all() else rows.numbers[wanted], rows.labels
        if not (complete := ~np.isnan(columns).any(axis=0)).all():
            columns, codes = columns[:, complete], codes[complete]
        if width and len(codes):
            batch.append((columns, codes))
        if sum(len(each) for _, each in batch) >= max(width, _ROWS_A_CLASS * classes):
            flush()
    flush()
    return tallies
