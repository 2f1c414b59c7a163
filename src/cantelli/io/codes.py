"""Columns of text or identifiers as numeric codes, so that `roles` can judge them as numbers."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cantelli.io.cells import Chunk, Words
from cantelli.io.numbers import USUAL_MISSING, Kind, kinds_of
from cantelli.io.spelling import key, whole_number
from cantelli.model.arrays import Floats

MOST_EXACT = 2**53  # the whole numbers below this are all floats
# Text is coded by a 52-bit hash, added to this number: far from any whole number in a table.
_TEXT = 2.0**100
_MISSING = frozenset(map(key, USUAL_MISSING))
_EXAMPLES = 50  # so many distinct cells show what sort of text a column holds
# Three letters in a row, and no number at the end: not "JK", "207a" or "subject 12".
_WORDS = re.compile(r".*[^\W\d_]{3}.*(?<!\d)")


def codes_of(words: Words) -> Floats:
    """A code for each cell, the same for all its spellings and in every process.

    A whole number is its own code, as where a parser has read it. A missing cell is NaN.
    """
    texts = list(map(key, words.spellings))
    hashes = pd.util.hash_array(np.array(texts, object), categorize=False)
    codes: Floats = _TEXT * (1 + (hashes >> 12) / 2**52)
    for place, text in enumerate(texts):
        if text in _MISSING:
            codes[place] = np.nan
        elif not text[0].isalpha():
            number = float(text) if text.isdecimal() else whole_number(text)
            if number is not None and abs(number) < MOST_EXACT:
                codes[place] = number
    return codes[words.codes]


class Codes:
    """The codes of some ``columns``, chunk by chunk."""

    def __init__(self, columns: Sequence[int]) -> None:
        self.columns = columns
        self._examples: dict[int, dict[str, None]] = {column: {} for column in columns}

    def add(self, chunk: Chunk) -> Floats:
        """Give a row for each column."""
        codes = np.empty((len(self.columns), len(chunk.lines)))
        parsed = dict(zip(chunk.parsed, chunk.numbers, strict=True)) if self.columns else {}
        for place, column in enumerate(self.columns):
            if column in parsed:
                codes[place] = parsed[column]
                continue
            words = chunk.words[column]
            codes[place] = codes_of(words)
            examples = self._examples[column]
            for spelling in np.unique(words.codes[codes[place] >= _TEXT])[:_EXAMPLES].tolist():
                if len(examples) < _EXAMPLES:
                    examples[key(words.spellings[spelling])] = None
        return codes

    def is_text(self, column: int) -> bool:
        return bool(self._examples[column])

    def is_words(self, column: int) -> bool:
        """Whether the column's text is mostly plain words."""
        examples = self._examples[column]
        plain = sum(bool(_WORDS.fullmatch(text)) for text in examples)
        return 2 * plain > len(examples)

    def is_measured(self, column: int) -> bool:
        """Whether the column's text is mostly dates or fractions, which name no one."""
        examples = self._examples[column]
        kinds = kinds_of(text for text in examples if not text.isdecimal())
        return 2 * int(np.isin(kinds, (Kind.DATE, Kind.NUMBER)).sum()) > len(examples)
