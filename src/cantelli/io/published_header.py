"""Which column of a published table is which, by the names that people give them."""

import re
from collections.abc import Sequence

from cantelli.io.spelling import key, tidy
from cantelli.model.errors import InputError, quoted

CLASS_NAMES = ("class", "group", "label", "diagnosis", "cohort", "arm", "condition", "status")
FEATURE_NAMES = (
    *("feature", "variable", "marker", "biomarker", "measure", "measurement", "parameter"),
    *("analyte", "characteristic", "outcome", "test", "gene"),
)
# In a table with no class column, these head the classes as often as the features.
DOUBTFUL_NAMES = ("outcome", "test")
LAYOUT = (
    "A table needs a row for each feature and class, under the columns feature, class, n, "
    "mean, and sd or se; or a row for each feature, under columns such as feature, mean_a, "
    "sd_a, mean_b and sd_b."
)
MEDIANS = (
    "Medians and quartiles don't determine a mean or an SD, so no bound follows from them. "
    "Use the means and SDs, if the source or its authors have them."
)

_MEAN = "(?:mean|average|avg)"
_CONTRAST = re.compile(r"\b(?:diff|difference|change|ratio)\b")
# A class keeps the signs that tell it from another, as in ER+ and ER-, <50 or 0.5.
_WORD = re.compile(r"[<>≤≥]?(?:\d+\.\d+|[^\W_]+)(?:[-+](?![^\W_]|/))?|%")
_SPREADS = {
    "se": "(?:sem?|(?:st|std|standard) ?err(?:or)?)(?: of)?(?: the)?(?: mean)?",
    "sd": "(?:st|std|standard) ?dev(?:iation)?|sd|std",
}
# Longer names come first: "mean SD" holds "SD", "std err" holds "std", "SE of the mean" a mean.
_FIGURES = {
    **{f"mean {kind}": f"{_MEAN} (?:{names})" for kind, names in _SPREADS.items()},
    **_SPREADS,
    "mean": _MEAN,
    "n": "n|count|(?:sample |group )?size",
}
_ROLES = {
    "feature": f"(?:{'|'.join(FEATURE_NAMES)})s?(?: name)?",
    "class": "|".join(CLASS_NAMES),
    **_FIGURES,
}


def roles_of(names: Sequence[str], path: str) -> dict[str, str]:
    """The column for each role. "mean sd" and "mean se" hold two numbers in one cell."""
    # A unit that follows "mean" is set aside. Any other remark may change what a column holds.
    units = (re.fullmatch(rf"{_MEAN} ?(\(.+\)|\[.+\])", key(name)) for name in names)
    unit = next((found[1] for found in units if found and not _role(found.string)), "")
    roles: dict[str, str] = {}
    for name in names:
        if role := _role(key(name).removesuffix(unit)):
            _assign(roles, role, name, path)
    return roles


def groups_of(names: Sequence[str], path: str) -> dict[str, dict[str, str]]:
    """The columns of each class by their roles, from names such as "mean_a" or "Cases SD"."""
    groups: dict[str, dict[str, str]] = {}
    spellings: dict[str, str] = {}
    for name in (name for name in names if not _role(name)):
        words = " ".join(_WORD.findall(tidy(name)))
        for role, figure in _FIGURES.items():
            pattern = rf"(?:{figure})(?: |(?=\d))(.+)|(.+) (?:{figure})"
            if found := re.fullmatch(pattern, words, re.IGNORECASE):
                label = spellings.setdefault(key(found[1] or found[2]), found[1] or found[2])
                _assign(groups.setdefault(label, {}), role, name, path)
                break
    # A "mean difference" is no class, even with a standard error.
    return {
        label: roles
        for label, roles in groups.items()
        if any(role.startswith("mean") for role in roles) and not _CONTRAST.search(key(label))
    }


def _assign(roles: dict[str, str], role: str, name: str, path: str) -> None:
    if roles.setdefault(role, name) != name:
        raise InputError(
            f"{path} has two columns for the {role}: {quoted([roles[role], name])}. {LAYOUT}"
        )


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
