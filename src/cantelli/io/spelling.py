"""Names and labels, with their stray spaces, case and width evened out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from cantelli.model.errors import quoted

# As programs write whole numbers: 1, 1.0, 1,0 or 1.00e+00. Not 01 or 1E3, which may be codes.
_WHOLE = re.compile(
    r"[-+]?(?:(?:0|[1-9][0-9]{0,17})(?:\.0*|,0?0?)?|[0-9](?:\.[0-9]+)?e\+[01][0-9])"
)
# As East Asian keyboards type them. To normalise all of the text would make 10² into 102.
_OTHER_WIDTH = re.compile("[\uff00-\uffef]+")


def tidy(text: str) -> str:
    visible = text.replace("\u200b", "").replace("\ufeff", "")  # spaces of no width
    return " ".join(unicodedata.normalize("NFC", visible).split())


def key(text: str) -> str:
    """What two spellings of one name have in common."""
    if text.isascii():  # most text is, and the rest of the work would change nothing
        return " ".join(text.lower().split())
    usual = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return tidy(usual).casefold()


def whole_number(text: str) -> int | None:
    if _WHOLE.fullmatch(text) and (value := Decimal(text.replace(",", "."))) == int(value):
        return int(value)
    return None


def loosely(label: object) -> float | str:
    """A label's value if it is a number, or else its `key`."""
    try:
        return float(str(label))
    except ValueError:
        return key(str(label))


def meanings(texts: Iterable[str]) -> dict[str, int | str]:
    """What the spellings of one label have in common: a whole number, or else their `key`."""
    keys = {text: key(text) for text in texts}
    # Beside 500, the point in 1.000 may mark thousands.
    plain = any(map(str.isdigit, keys.values()))
    return {
        text: own if (plain and own.endswith(".000")) or (n := whole_number(own)) is None else n
        for text, own in keys.items()
    }


def fold(spellings: Sequence[str], counts: Iterable[int], name: str, notes: list[str]) -> list[Any]:
    """What each spelling stands for: the commonest like it; or an integer, if all of them are."""
    texts = [tidy(text) for text in spellings]
    keys = meanings(texts)
    if all(isinstance(each, int) for each in keys.values()):
        return [keys[text] for text in texts]

    rows: Counter[str] = Counter()
    for text, count in zip(texts, counts, strict=True):
        rows[text] += count
    commonest: dict[int | str, str] = {}
    for text, _ in rows.most_common():
        commonest.setdefault(keys[text], text)
    if len(commonest) == 1:  # the case is all that tells them apart
        return texts
    if changed := sorted(set(texts) - set(commonest.values())):
        notes.append(f"In {name!r}, read in their commonest spelling: {quoted(changed)}.")
    return [commonest[keys[text]] for text in texts]
