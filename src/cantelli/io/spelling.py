"""Names and labels, with their stray spaces, case and width evened out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from cantelli.model.errors import quoted

WHOLE = re.compile(r"(?:\+(?!-))?(0|-?[1-9][0-9]{0,17})(?:[.,]0{0,2})?")
# As East Asian keyboards type them. To normalise all of the text would make 10² into 102.
_OTHER_WIDTH = re.compile("[\uff00-\uffef]+")


def tidy(text: str) -> str:
    visible = text.replace("\u200b", "").replace("\ufeff", "")  # spaces of no width
    return " ".join(unicodedata.normalize("NFC", visible).split())


def key(text: str) -> str:
    """What two spellings of one name have in common."""
    usual = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return tidy(usual).casefold()


def fold(spellings: Sequence[str], counts: Iterable[int], name: str, notes: list[str]) -> list[Any]:
    """What each spelling stands for: the commonest like it; or an integer, if all of them are."""
    texts = [tidy(text) for text in spellings]
    keys = {text: key(text) for text in texts}
    wholes = [found[1] for text in texts if (found := WHOLE.fullmatch(keys[text]))]
    if len(wholes) == len(texts):
        return list(map(int, wholes))

    rows: Counter[str] = Counter()
    for text, count in zip(texts, counts, strict=True):
        rows[text] += count
    commonest: dict[str, str] = {}
    for text, _ in rows.most_common():
        commonest.setdefault(keys[text], text)
    if len(commonest) == 1:  # the case is all that tells them apart
        return texts
    if changed := sorted(set(texts) - set(commonest.values())):
        notes.append(f"In {name!r}, read in their commonest spelling: {quoted(changed)}.")
    return [commonest[keys[text]] for text in texts]
