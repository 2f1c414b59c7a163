"""Cells that name a class, a group or a level, with their stray spaces and case evened out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.io.cells import Words
from cantelli.model.arrays import Integers
from cantelli.model.errors import quoted

_WHOLE = re.compile(r"(?:\+(?!-))?(0|-?[1-9][0-9]{0,17})(?:[.,]0{0,2})?")


def tidy(text: str) -> str:
    visible = text.replace("\u200b", "").replace("\ufeff", "")  # spaces of no width
    return " ".join(unicodedata.normalize("NFC", visible).split())


def key(text: str) -> str:
    """What two spellings of one name have in common."""
    return tidy(text).casefold()


def fold(spellings: Sequence[str], counts: Iterable[int], name: str, notes: list[str]) -> list[Any]:
    """What each spelling stands for: its commonest case; or an integer, if all of them are."""
    texts = [tidy(text) for text in spellings]
    wholes = [found[1] for text in texts if (found := _WHOLE.fullmatch(text))]
    if len(wholes) == len(texts):
        return list(map(int, wholes))

    rows: Counter[str] = Counter()
    for text, count in zip(texts, counts, strict=True):
        rows[text] += count
    commonest: dict[str, str] = {}
    for text, _ in rows.most_common():
        commonest.setdefault(key(text), text)
    if len(commonest) == 1:  # the case is all that tells them apart
        return texts
    if changed := sorted(set(texts) - set(commonest.values())):
        notes.append(f"In {name!r}, read in their commonest case: {quoted(changed)}.")
    return [commonest[key(text)] for text in texts]


def group_keys(words: Words) -> NDArray[np.uint64]:
    """A hash of each row's cell, the same for all its spellings and in every process."""
    keys = [key(text) for text in words.spellings]
    plain = [_WHOLE.sub(r"\1", text) if text.endswith((".0", ",0")) else text for text in keys]
    hashes: NDArray[np.uint64] = pd.util.hash_array(np.array(plain, object), categorize=False)
    return hashes[words.codes]


class Spellings:
    """The distinct cells of a column over many chunks, numbered as they first appear."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.counts: list[int] = []

    def __len__(self) -> int:
        return len(self.counts)

    def add(self, words: Words) -> Integers:
        """Each row's number."""
        own = [self.numbers.setdefault(text, len(self.numbers)) for text in words.spellings]
        self.counts += [0] * (len(self.numbers) - len(self.counts))
        for number, count in zip(own, words.counts.tolist(), strict=True):
            self.counts[number] += count
        return np.array(own, np.intp)[words.codes]

    def folded(self, name: str, notes: list[str]) -> tuple[list[Any], Integers]:
        """The sorted values that the spellings stand for, and each spelling's index among them."""
        values = fold(list(self.numbers), self.counts, name, notes)
        places = {value: place for place, value in enumerate(sorted(set(values)))}
        return list(places), np.array([places[value] for value in values], np.intp)
