"""Cells that name a class, a group or a level, with their stray spaces and case evened out."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.model.errors import quoted


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def key(text: str) -> str:
    """What two spellings of one name have in common."""
    return tidy(text).casefold()


def as_categories(column: pd.Series, notes: list[str]) -> NDArray[Any]:
    """Text, with "" for an empty cell; or integers if all cells are, so that they sort as such."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    spellings = ["" if pd.isna(text) else tidy(str(text)) for text in distinct]
    if all(re.fullmatch(r"(0|-?[1-9][0-9]{0,14})([.,]0{0,2})?", text) for text in spellings):
        return np.array([int(re.split("[.,]", text)[0]) for text in spellings])[codes]

    commonest: dict[str, str] = {}
    for index in np.argsort(-np.bincount(codes), kind="stable"):
        commonest.setdefault(key(spellings[index]), spellings[index])
    if len(commonest) > 1:  # otherwise the case is all that tells them apart
        if changed := sorted(set(spellings) - set(commonest.values())):
            notes.append(f"In {column.name!r}, read in their commonest case: {quoted(changed)}.")
        spellings = [commonest[key(text)] for text in spellings]
    return np.array(spellings)[codes]
