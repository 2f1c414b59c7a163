"""What every source of a table gives: its column names, and its cells in chunks."""

from collections.abc import Collection, Generator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError

type Decimal = Literal[".", ","]


class NoRowsError(InputError):
    """A source is empty, or has only a header."""


@dataclass(frozen=True)
class Origin:
    """How messages speak of a source. Only a file has command-line options to point to."""

    name: str
    unit: str = "line"
    is_file: bool = True

    def at(self, line: int) -> str:
        return f"{self.unit} {line} of {self.name}"

    def advice(self, for_file: str, for_frame: str = "") -> str:
        return for_file if self.is_file else for_frame


def _decoded(cell: Any) -> Any:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else cell


class Words(NamedTuple):
    """A column as its distinct spellings, "" for an empty cell, and each row's index among them."""

    codes: Integers
    spellings: list[str]
    originals: Sequence[Any] = ()  # as a frame holds them

    @classmethod
    def of(cls, values: Any) -> Words:
        try:
            codes, distinct = pd.factorize(values)
        except TypeError, NotImplementedError:  # lists and the like have no hash
            codes, distinct = pd.factorize(np.array(list(map(str, values)), object))
        if isinstance(distinct.dtype, pd.PeriodDtype):  # as dates: "2024" would be a number
            distinct = pd.PeriodIndex(distinct).to_timestamp()
        if distinct.dtype.kind == "M":
            distinct = distinct.astype(str)
        originals = distinct.tolist()
        if originals and isinstance(originals[0], bytes):
            originals = [_decoded(each) for each in originals]
        spellings = list(map(str, originals))
        if (empty := codes < 0).any():
            codes[empty] = len(spellings)
            spellings.append("")
        return cls(codes, spellings, originals)

    @property
    def counts(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self.spellings))

    @property
    def cells(self) -> NDArray[np.object_]:
        cells: NDArray[np.object_] = np.array(self.spellings, object)[self.codes]
        return cells

    def cell(self, row: int) -> str:
        return str(self.spellings[self.codes[row]])


class Chunk(NamedTuple):
    """Consecutive rows. ``numbers`` has a row for each column in ``parsed``; others are words."""

    lines: Integers
    parsed: list[int]
    numbers: Floats
    words: dict[int, Words]
    share: float = 1.0  # of the source

    @classmethod
    def of(
        cls, frame: pd.DataFrame, lines: Integers, wanted: Sequence[int], as_text: Collection[int]
    ) -> Chunk:
        plain = [dtype.kind in "iuf" for dtype in frame.dtypes]
        parsed = [column for column in wanted if plain[column] and column not in as_text]
        words = {
            column: Words.of(frame.iloc[:, column])
            for column in wanted
            if not plain[column] or column in as_text
        }
        numeric = frame if parsed == list(range(len(plain))) else frame.iloc[:, parsed]
        return cls(lines, parsed, numeric.to_numpy(np.float64).T, words)

    def without(self, columns: Collection[int]) -> Chunk:
        kept = [place for place, column in enumerate(self.parsed) if column not in columns]
        return self._replace(
            parsed=[self.parsed[place] for place in kept],
            numbers=self.numbers[kept],
            words={column: each for column, each in self.words.items() if column not in columns},
        )


class Source(Protocol):
    @property
    def origin(self) -> Origin: ...
    @property
    def names(self) -> list[str]: ...

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk]:
        """The ``wanted`` columns from the first row on, as often as asked."""
