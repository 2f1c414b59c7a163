"""Which column names stand for subjects: the people or animals that several rows may share."""

import re
from typing import Any

# Alone, these name a subject.
_NOUNS = (
    "subject|subj|patient|participant|respondent|volunteer|donor|speaker|person|individual"
    "|user|customer|client"
)
# Alone, these are as often a count, a flag or a category, so they need a suffix.
_OTHER_NOUNS = (
    "sub|pat|pt|student|pupil|child|mother|family|household|member|employee|driver|player"
    "|author|writer|account|animal|mouse|rat"
)
_SUFFIXES = "id|identifier|uuid|number|num|nbr|no|nr|code|key|name"
_NOUN = re.compile(rf"{_NOUNS}|(?:full|first|last|sur)? ?name")
_CODE = re.compile(
    r"(?!child ?n(?:um|o|r))"  # a child's number is its birth order
    rf"(?:.* )?(?:{_NOUNS}|{_OTHER_NOUNS}) ?(?:{_SUFFIXES})"
    rf"|id ?(?:{_NOUNS}|{_OTHER_NOUNS})"
    r"|id|pid|mrn|usubjid"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


def names_subjects(name: str) -> bool:
    """Whether a column of this name says whose each row is, if its values agree.

    Examples
    --------
    >>> [names_subjects(name) for name in ("subject#", "PatientID", "patient", "patient_age")]
    [True, True, True, False]
    """
    return names_subject_codes(name) or bool(_NOUN.fullmatch(_words(name)))


def names_subject_codes(name: str) -> bool:
    """Whether the name leaves no doubt, as ``patient_id`` does. ``patient`` may be a flag."""
    return bool(_CODE.fullmatch(_words(name)))


def subject_levels(data: Any) -> list[str]:
    """The names of those levels of a pandas index that name subjects."""
    names = getattr(getattr(data, "index", None), "names", ())
    return [name for name in names if isinstance(name, str) and names_subjects(name)]


def index_groups(data: Any, notes: list[str]) -> Any:
    """A code for each row, from the coarsest of the `subject_levels`; or None if none repeats.

    It yields to a column of codes whose groups are unions of its own, as families are of patients.
    """
    codes = {
        name: data.index.get_level_values(name).factorize()[0] for name in subject_levels(data)
    }
    if not codes or not len(data):
        return None
    name = min(codes, key=lambda each: codes[each].max())
    groups, source = codes[name], f"the index {name!r}"
    if groups.max() + 1 == len(data):
        return None
    for column, values in data.items() if data.ndim == 2 else ():
        if isinstance(column, str) and names_subject_codes(column):
            own = values.factorize()[0]
            is_union = values.groupby(groups).nunique(dropna=False).max() == 1
            if is_union and own.min() >= 0 and 0 < own.max() < groups.max():
                groups, source = own, repr(column)
    notes.append(
        f"Rows are grouped by {source}, which names subjects. If every row is a draw of its own, "
        "pass independent=True."
    )
    return groups


def _words(name: str) -> str:
    spaced = _WORD_START.sub(" ", name).replace("#", " number ")
    return " ".join(_WORD.findall(spaced.lower()))
