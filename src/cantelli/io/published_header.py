"""Which column of a published table is which, by the names that people give them."""

import re
from collections.abc import Sequence
from pathlib import Path

from cantelli.io.categories import key
from cantelli.model.errors import InputError, quoted

CLASS_NAMES = ("class", "group", "label", "diagnosis", "cohort", "arm", "condition", "status")
LAYOUT = (
    "A table needs a row for each feature and class, under the columns feature, class, n, "
    "mean, and sd or se."
)
MEDIANS = (
    "Medians and quartiles don't determine a mean or an SD, so no bound follows from them. "
    "Use the means and SDs, if the source or its authors have them."
)

_MEAN = "(?:mean|average|avg)"
_SPREADS = {
    "sd": "sd|std|(?:st|std|standard) ?dev(?:iation)?",
    "se": "(?:sem?|(?:st|std|standard) ?err(?:or)?)(?: of)?(?: the)?(?: mean)?",
}
_ROLES = {
    "feature": "(?:feature|variable|(?:bio)?marker|measure(?:ment)?|parameter|analyte|"
    "characteristic|outcome|test|gene)s?(?: name)?",
    "class": "|".join(CLASS_NAMES),
    "n": "n|count|(?:sample |group )?size",
    "mean": _MEAN,
    **_SPREADS,
    **{f"mean {kind}": f"{_MEAN} (?:{names})" for kind, names in _SPREADS.items()},
}


def roles_of(names: Sequence[str], path: Path) -> dict[str, str]:
    """The column for each role. "mean sd" and "mean se" hold two numbers in one cell."""
    # A unit that follows "mean" is set aside. Any other remark may change what a column holds.
    units = (re.fullmatch(rf"{_MEAN} ?(\(.+\)|\[.+\])", key(name)) for name in names)
    unit = next((found[1] for found in units if found and not _role(found.string)), "")
    roles: dict[str, str] = {}
    for name in names:
        if role := _role(key(name).removesuffix(unit)):
            if role in roles:
                raise InputError(
                    f"{path} has two columns for the {role}: {quoted([roles[role], name])}. "
                    f"{LAYOUT}"
                )
            roles[role] = name
    return roles


def mentions_medians(text: str) -> bool:
    """As in "CRP, median (IQR)", but not "median nerve latency"."""
    return bool(re.search(r"\bmedian\s*(?:[(\[,]|$)|\biqr\b|quartile", key(text)))


def mentions_spread(text: str, kind: str) -> bool:
    """As in "Age, mean ± SEM", but not "Selenium (Se)"."""
    return bool(re.search(rf"\b{_MEAN}s? (?:{_SPREADS[kind]})s?\b", _words(text)))


def _role(name: str) -> str | None:
    words = _words(name)
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, words)), None)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|%", key(text).replace(".", "")))
