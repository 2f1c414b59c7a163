"""Sentences, tables and pictures as HTML. Everything that is filled in is escaped."""

import base64
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import jinja2

from cantelli import __version__
from cantelli.io.atomic import write_atomically
from cantelli.report.tables import Part
from cantelli.report.words import clipped


class Picture(NamedTuple):
    """``assumes`` ends the caption."""

    svg: str
    alt: str
    caption: Sequence[str]
    assumes: str

    @property
    def address(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg.encode()).decode()}"


class Heat(NamedTuple):
    """A square table of whole percentages, each shaded by its size."""

    labels: Sequence[str]
    percentages: list[list[int]]


class Terms(NamedTuple):
    meanings: dict[str, str]


class Section(NamedTuple):
    title: str
    parts: Sequence[Part | Picture | Heat | Terms]


class Tile(NamedTuple):
    """One of the few large numbers at the top. ``basis`` picks its colour."""

    basis: str
    title: str
    number: str
    remark: str


@dataclass(frozen=True)
class Page:
    kind: str
    headline: str
    introduction: str
    tiles: Sequence[Tile]
    findings: Sequence[str]
    sections: Sequence[Section]
    origin: dict[str, str]

    def written(self, path: str | os.PathLike[str] | None) -> str:
        """The whole document, which also goes to ``path`` if there is one."""
        text = _TEMPLATES.get_template("page.html").render(page=self, version=__version__)
        if path is not None:
            write_atomically(path, [text.encode()])
        return text


def fragment(parts: Iterable[Part]) -> str:
    """What a notebook shows."""
    return _TEMPLATES.get_template("notebook.html").render(parts=parts)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cantelli.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(clipped=clipped, kind=lambda part: type(part).__name__)
