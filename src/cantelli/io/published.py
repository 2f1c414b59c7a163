"""A published table: a row of n, mean and spread for each feature and class."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cantelli.io import published_header as header
from cantelli.io.cells import Decimal
from cantelli.io.columns import Columns
from cantelli.io.files import open_file
from cantelli.io.header import Header, NoSuchColumnError
from cantelli.io.printed import half_unit
from cantelli.io.sources import source_of
from cantelli.io.spelling import tidy
from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError, quoted
from cantelli.model.published import SPREADS, Published, Spread

_ONE = r"[-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?"
_PAIR = re.compile(rf"({_ONE}) ?(?:(?:±|\+/?[-\u2212]) ?({_ONE})|[(\[](?:± ?)?({_ONE})[)\]])")


class PublishedRows:
    """The rows of a table, of which `select` takes some classes."""

    def __init__(self, path: Path, *, decimal: Decimal | None = None, sheet: str | None = None):
        self.notes: list[str] = []
        self._columns, self._roles = columns, roles = _read(path, decimal, sheet, self.notes)
        self._path = columns.origin.name
        self._kind, figures = self._figures()
        self._texts = self._figure_cells(figures)
        self._means, self._spreads, self._counts = self._numbers(decimal)
        self._classes = columns.categories(roles["class"], self.notes)
        self._features, headings = self._feature_names()
        self.labels = tuple(sorted({label for label in self._classes if label != ""}))
        if not self.labels:
            raise InputError(f"{self._path} has a header, but no row that names a class.")

        used = {roles.get(role) for role in ("feature", "class", "n", *figures)}
        if unused := [name for name in columns.cells if name not in used]:
            self.notes.append(f"These columns were not used: {quoted(unused)}.")
        if headings:
            self.notes.append(f"These rows hold no numbers, and were left out: {quoted(headings)}.")

    def select(self, labels: Sequence[Hashable]) -> Published:
        """Every feature must have one row for each of these classes."""
        rows: dict[tuple[str, Hashable], int] = {}
        features: dict[str, None] = {}
        lines = self._columns.lines
        for row, (feature, label) in enumerate(zip(self._features, self._classes, strict=True)):
            if label != "":
                features[feature] = None
                if (earlier := rows.setdefault((feature, label), row)) != row:
                    raise InputError(
                        f"lines {lines[earlier]} and {lines[row]} both hold class {label!r}"
                        f"{_of(feature) or ', and name no feature'}. {header.LAYOUT}"
                    )
        for feature in features:
            for label in labels:
                if (feature, label) not in rows:
                    raise InputError(
                        f"{self._path} has no row for class {label!r}{_of(feature)}. "
                        "Add it, or remove the feature."
                    )
        chosen = np.array([[rows[feature, label] for feature in features] for label in labels])

        def taken(values: Floats, what: str) -> Any:
            if (missing := chosen[np.isnan(values[chosen])]).size:
                row = missing.min()
                raise InputError(
                    f"line {lines[row]} has no {what} for class {self._classes[row]!r}"
                    f"{_of(self._features[row])}. Fill it in, or remove the feature."
                )
            return values[chosen]

        means = taken(self._means, "mean")
        spreads = taken(self._spreads, SPREADS[self._kind])
        counts = rounding = None
        if self._counts is not None:
            counts = taken(self._counts, "n")
            texts = np.array([cells[chosen] for cells in self._texts.values()])
            rounding = np.vectorize(half_unit)(texts, [means, spreads])
        names = tuple(features) if any(features) else None
        return Published(tuple(labels), names, means, spreads, counts, self._kind, rounding)

    def _figures(self) -> tuple[Spread, list[str]]:
        """The kind of spread, and the one or two roles that hold it and the mean."""
        names = self._columns.cells
        for kind in SPREADS:
            if f"mean {kind}" in self._roles:
                return kind, [f"mean {kind}"]
            if kind in self._roles and "mean" in self._roles:
                return kind, ["mean", kind]
        if "mean" in self._roles:
            raise InputError(
                f"{self._path} doesn't say whether its spreads are standard deviations or standard "
                f"errors: its columns are {quoted(names)}. Name the column sd or se, or "
                "'mean ± sd' or 'mean ± se' if a cell holds both numbers. Nothing is guessed, and "
                "ranges and confidence intervals are not converted."
            )
        if any(map(header.mentions_medians, names)):
            raise InputError(f"{self._path} gives medians. {header.MEDIANS}")
        raise InputError(
            f"{self._path} has no column 'mean': its columns are {quoted(names)}. {header.LAYOUT} "
            "For rows of measurements, use `cantelli audit`."
        )

    def _figure_cells(self, figures: list[str]) -> dict[str, Any]:
        """The text of the means and that of the spreads, by the names of their columns."""
        names = [self._roles[role] for role in figures]
        if len(names) == 1:
            return _halves(self._columns, names[0])
        return {name: self._columns.cells[name] for name in names}

    def _numbers(self, decimal: Decimal | None) -> tuple[Floats, Floats, Floats | None]:
        columns = replace(self._columns, cells=self._columns.cells | self._texts)
        names = list(self._texts)
        if "n" in self._roles:
            names.append(self._roles["n"])
        means, spreads, *counts = columns.numbers(names, decimal)
        return means, spreads, next((each for each in counts if not np.isnan(each).all()), None)

    def _feature_names(self) -> tuple[list[str], list[str]]:
        """Each row's feature, which a blank cell takes from above; and the names never used."""
        columns, cells = self._columns, [""] * len(self._classes)
        if "feature" in self._roles:
            cells = list(map(str, columns.categories(self._roles["feature"], self.notes)))
        names, name, checked = [], "", {""}
        for row, (line, cell) in enumerate(zip(columns.lines, cells, strict=True)):
            if cell not in checked:
                self._check_remark(line, cell)
                checked.add(cell)
            names.append(name := cell or name)
            if self._classes[row] == "" and not np.isnan(self._means[row]):
                raise InputError(f"line {line} has a mean but no class. Fill it in.")
            if self._classes[row] != "" and not name and any(cells):
                raise InputError(f"line {line} has no feature, and no line above it names one.")
        used = {name for name, label in zip(names, self._classes, strict=True) if label != ""}
        return names, [name for name in dict.fromkeys(names) if name and name not in used]

    def _check_remark(self, line: int, text: str) -> None:
        """Refuse a row whose name says that its numbers are not what the header says."""
        other: Spread = "se" if self._kind == "sd" else "sd"
        if header.mentions_medians(text):
            raise InputError(f"line {line}, {text!r}, gives medians. {header.MEDIANS}")
        if re.search(r"\b(?:n|no\.?) ?\(%\)", text, re.IGNORECASE):
            raise InputError(f"line {line}, {text!r}, gives a count, not a mean. Remove its rows.")
        if header.mentions_spread(text, other):
            raise InputError(
                f"line {line}, {text!r}, speaks of a {SPREADS[other]}, but the header of a "
                f"{SPREADS[self._kind]}. Give one kind of spread throughout."
            )


def _of(feature: str) -> str:
    return f" of feature {feature!r}" if feature else ""


def _halves(columns: Columns, name: str) -> dict[str, Any]:
    """A column of cells such as 70 ± 4, as two columns."""
    pairs = []
    for line, cell in zip(columns.lines, map(tidy, columns.cells[name]), strict=True):
        if not (found := _PAIR.fullmatch(cell)) and cell:
            raise InputError(
                f"line {line}, column {name!r} holds {cell!r}, not a mean and a spread such "
                "as '70 ± 4' or '70 (4)'. Medians with quartiles, ranges and percentages "
                "give no bound: remove such rows."
            )
        pairs.append((found[1], found[2] or found[3]) if found else ("", ""))
    means, spreads = np.array(pairs, object).T
    return {f"{name}: mean": means, f"{name}: spread": spreads}


def _read(
    path: Path, decimal: Decimal | None, sheet: str | None, notes: list[str]
) -> tuple[Columns, dict[str, str]]:
    """The columns and their roles. The header names the classes or, failing that, the features."""
    failures = []
    with open_file(path) as (file, shown):
        for name in (*header.CLASS_NAMES, *header.FEATURE_NAMES):
            try:
                source = source_of(file, shown, name, sheet=sheet, decimal=decimal)
                place = Header(source.names, source.origin.name)[name]
            except NoSuchColumnError as error:
                failures.append(str(error))
                continue
            if sum(map(bool, source.names)) < 2:  # a heading among the rows
                continue
            if name in header.CLASS_NAMES:
                return Columns.of(source), header.roles_of(source.names, shown)
            if len(groups := header.groups_of(source.names, shown)) > 1:
                if name in header.DOUBTFUL_NAMES:
                    raise InputError(
                        f"in {shown}, the rows under {source.names[place]!r} may be features or "
                        f"classes. If the classes are {quoted(groups)}, name that column "
                        f"'feature'. {header.LAYOUT}"
                    )
                notes.append(f"The columns' names give the classes {quoted(groups)}.")
                return _stacked(Columns.of(source), source.names[place], groups)
    medians = f" {header.MEDIANS}" * header.mentions_medians(failures[0])
    raise InputError(f"{failures[0]} {header.LAYOUT}{medians}")


def _stacked(
    wide: Columns, feature: str, groups: dict[str, dict[str, str]]
) -> tuple[Columns, dict[str, str]]:
    """A row for each feature and class, from the figures that all classes have columns for."""
    cells = {name: each.repeat(len(groups)) for name, each in wide.cells.items()}
    roles, filled = {"feature": feature, "class": "class"}, np.zeros(len(cells[feature]), bool)
    for role in sorted(set.intersection(*map(set, groups.values()))):
        names = [own[role] for own in groups.values()]
        roles[role] = joined = " or ".join(names)
        cells[joined] = np.column_stack([wide.cells[name] for name in names]).ravel()
        cells = {name: each for name, each in cells.items() if name not in names}
        filled |= cells[joined] != ""
    labels = np.tile(np.array(list(groups), object), len(wide.lines))
    cells["class"] = np.where(filled, labels, "")  # a heading is in no class
    return Columns(wide.origin, wide.lines.repeat(len(groups)), cells), roles
