"""Columns whose cells name a class, a group or a level."""

from typing import Any

import numpy as np

from cantelli.io.cells import Words
from cantelli.io.spelling import fold
from cantelli.model.arrays import Integers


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
