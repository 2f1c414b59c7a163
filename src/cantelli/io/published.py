"""A published table: a row of n, mean and spread for each feature and class."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cantelli.io import published_header as header
from cantelli.io.cells import Decimal
from cantelli.io.columns import Columns, read_columns
from cantelli.io.header import NoSuchColumnError
from cantelli.io.numbers import as_numbers
from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError, quoted
from cantelli.model.published import SPREADS, Published, Spread

_ONE = r"[-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?"
_PAIR = re.compile(rf"({_ONE}) ?(?:(?:±|\+/?[-\u2212]) ?({_ONE})|[(\[](?:± ?)?({_ONE})[)\]])")


class PublishedRows:
    """The rows of a table, of which `select` takes some classes."""

    def __init__(self, path: Path, *, decimal: Decimal | None = None, sheet: str | None = None):
        self._path, self._decimal = path, decimal
        self._columns = columns = _find_table(path, decimal, sheet)
        self._roles = roles = header.roles_of(columns.names, path)
        self._kind, source = self._spread_column()
        self._means, self._spreads = self._numbers(source)
        self._counts = columns.numbers(roles["n"]) if "n" in roles else None
        if self._counts is not None and np.isnan(self._counts).all():
            self._counts = None
        self._classes = columns.categories(roles["class"]).tolist()
        self._features, headings = self._feature_names()
        self.labels = tuple(sorted({label for label in self._classes if label != ""}))
        if not self.labels:
            raise InputError(f"{path} has a header, but no row that names a class.")

        used = {roles.get(role) for role in ("feature", "class", "n", "mean", source)}
        self.notes = [*columns.notes]
        if unused := [name for name in columns.names if name and name not in used]:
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

        return Published(
            tuple(labels),
            tuple(features) if any(features) else None,
            taken(self._means, "mean"),
            taken(self._spreads, SPREADS[self._kind]),
            None if self._counts is None else taken(self._counts, "n"),
            self._kind,
        )

    def _spread_column(self) -> tuple[Spread, str]:
        names = self._columns.names
        for kind in SPREADS:
            if f"mean {kind}" in self._roles:
                return kind, f"mean {kind}"
            if kind in self._roles and "mean" in self._roles:
                return kind, kind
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

    def _numbers(self, source: str) -> tuple[Floats, Floats]:
        columns, name = self._columns, self._roles[source]
        if source in SPREADS:
            return columns.numbers(self._roles["mean"]), columns.numbers(name)
        pairs = {}
        for line, cell in zip(columns.lines, columns.text(name), strict=True):
            if found := _PAIR.fullmatch(cell):
                pairs[line] = found[1], found[2] or found[3]
            elif cell:
                raise InputError(
                    f"line {line}, column {name!r} holds {cell!r}, not a mean and a spread such "
                    "as '70 ± 4' or '70 (4)'. Medians with quartiles, ranges and percentages "
                    "give no bound: remove such rows."
                )
        cells = pd.DataFrame.from_dict(pairs, "index", columns=["mean", self._kind])
        numbers = pd.DataFrame(as_numbers(cells, self._decimal), cells.index).reindex(columns.lines)
        return numbers["mean"].to_numpy(), numbers[self._kind].to_numpy()

    def _feature_names(self) -> tuple[list[str], list[str]]:
        """Each row's feature, which a blank cell takes from above; and the names never used."""
        columns, role = self._columns, self._roles.get("feature")
        cells = list(map(str, columns.categories(role))) if role else [""] * len(columns.lines)
        names, name = [], ""
        for row, (line, cell) in enumerate(zip(columns.lines, cells, strict=True)):
            if cell != name:
                self._check_remark(line, cell)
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


def _find_table(path: Path, decimal: Decimal | None, sheet: str | None) -> Columns:
    """The header is the row that names the column of classes, by any of its usual names."""
    try:
        return read_columns(path, *header.CLASS_NAMES, decimal=decimal, sheet=sheet)
    except NoSuchColumnError as error:
        medians = f" {header.MEDIANS}" * header.mentions_medians(str(error))
        raise InputError(f"{error} {header.LAYOUT}{medians}") from None
