"""Tables of finished text, which the terminal, a notebook and the page each lay out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cantelli.decisions.figures import Figure
from cantelli.report.words import area, percent, success


class Row(NamedTuple):
    """A ``minor`` row belongs to the one above it, and a row that is ``apart`` to none."""

    cells: Sequence[str]
    uninformative: bool = False
    minor: bool = False
    apart: bool = False


@dataclass(frozen=True)
class Table:
    """A column of names, which fold; then columns of text and of numbers, which don't.

    A title or a cell may have several lines.
    """

    name: str | None
    texts: Sequence[str]
    numbers: Sequence[str]
    rows: list[Row] = field(default_factory=list)

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The title and the kind of each."""
        names = [] if self.name is None else [self.name]
        kinds = {"name": names, "text": self.texts, "number": self.numbers}
        return [(title, kind) for kind, titles in kinds.items() for title in titles]


type Part = str | Table


def bases(with_limit: bool) -> list[str]:
    """What each of a figure's cells rests on."""
    return ["Gaussian", "at worst"] + ["limit"] * with_limit


def error_cells(error: Figure[float]) -> list[str]:
    limit = [] if error.limit is None else [percent(error.limit, up=True)]
    return [percent(error.gaussian), percent(error.worst_case, up=not limit), *limit]


def success_cells(rate: Figure[float]) -> list[str]:
    limit = [] if rate.limit is None else [success(rate.limit, down=True)]
    return [success(rate.gaussian), success(rate.worst_case, down=not limit), *limit]


def auc_cells(auc: Figure[float]) -> list[str]:
    limit = [] if auc.limit is None else [area(auc.limit, down=True)]
    return [area(auc.gaussian), area(auc.worst_case, down=not limit), *limit]
