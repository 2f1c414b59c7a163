"""Which columns name subjects or restate the label. Text and numbers are judged alike.

Either kind lets a rule look a row's class up, so that held-out rows seem easier than new ones.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from cantelli.io.level_counts import LevelCounts, Passes, count_levels
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, counted, quoted
from cantelli.model.subjects import names_subject_codes, names_subjects
from cantelli.model.table import Keys

RECODED = "the label in another coding"
SUBJECTS = "identifiers of subjects, which can give the label away"

LEAST_GROUPS = 5  # of each class: one for each fold of an audit
# The chance that a table of columns which are independent of the label loses one of them.
_FALSE_MATCH = 1e-3
# Codes repeat in at least this share of the rows. Numbers also repeat by chance, so need more.
_REPEATED_TEXT = 0.25
_REPEATED_NUMBERS = 0.5
# Levels are "of equal size" or "in blocks" if this share of them is.
_NEARLY_ALL = 0.9
# Up to so many words may be categories: school subjects, or diagnoses within a class.
_MOST_CATEGORIES = 20


class Candidates(NamedTuple):
    """The columns to judge, by their place in the values that ``passes`` gives.

    ``text`` are those whose values are codes without an order. In ``words``, the codes stand for
    plain words such as "north", and not for the likes of "P017" or "B". ``screened`` counts
    the columns from which these were picked, if there were more.
    """

    passes: Passes
    names: dict[int, str]
    text: Collection[int] = ()
    words: Collection[int] = ()
    screened: int = 0


class Verdicts(NamedTuple):
    """Lists of columns.

    Attributes
    ----------
    named, coded
        Subjects, by the column's name or by its codes.
    measured
        Numbers that would pass for codes, but stand beside another column of subjects. They are
        taken for a measurement that each subject keeps, such as a birth weight.
    recoded
        The label in another coding.
    """

    named: list[int]
    coded: list[int]
    measured: list[int]
    recoded: list[int]


@dataclass(frozen=True)
class Roles:
    """No column in ``subjects`` or ``recoded`` may be a feature. ``group`` groups the rows."""

    subjects: list[int] = field(default_factory=list)
    recoded: list[int] = field(default_factory=list)
    group: int | None = None
    notes: list[str] = field(default_factory=list)


def find_roles(
    candidates: Candidates,
    labels: Sequence[Hashable],
    class_sizes: Integers,
    *,
    grouped: bool,
    independent: bool,
    is_file: bool,
    for_summary: bool = False,
) -> Roles:
    """Judge the columns, and choose one to group the rows, unless the caller has settled that.

    A class with too few subjects is refused, except ``for_summary``: other sites may have more.
    """
    passes, names = candidates.passes, candidates.names
    if not names:
        return Roles()
    by_name = [column for column, name in names.items() if names_subjects(name)]
    found = count_levels(passes, class_sizes, np.array(list(names)), np.array(by_name, np.intp))
    named, coded, measured, recoded = classify(found, candidates, class_sizes, grouped=grouped)
    repeated = [column for column in named + coded if found[column].sizes.max() > 1] or measured
    if grouped or independent or not repeated:
        return Roles(named + coded, recoded)

    group = _coarsest({column: found[column] for column in repeated}, named, class_sizes)
    override = "--independent" if is_file else "independent=True"
    override = f"If every row is a draw of its own, pass {override}."
    if not for_summary:
        _require_groups(names[group], found[group], labels, class_sizes, override)
    reason = "names subjects" if group in named else "has codes that each lie in one class"
    note = f"Rows are grouped by {names[group]!r}, which {reason}."
    if blank := int(found[group].missing.sum()):
        note += f" Each row without a value there ({blank:,}) is a group of its own."
    others = [names[column] for column in named + coded if column in set(repeated) - {group}]
    if others and not for_summary:
        note += f" To group by {quoted(others)}, pass it as {'--group' if is_file else 'groups'}."
    return Roles(named + coded, recoded, group, [f"{note} {override}"])


def classify(
    found: dict[int, LevelCounts],
    candidates: Candidates,
    class_sizes: Integers,
    *,
    grouped: bool = False,
) -> Verdicts:
    """Judge each column by its counts. ``grouped`` says that the subjects are known already."""
    _, names, text, words, screened = candidates
    threshold = np.log(_FALSE_MATCH / max(len(names), screened))

    named: list[int] = []
    coded: list[int] = []
    recoded: list[int] = []
    for column, counts in found.items():
        if _holds_subjects(names[column], counts, column in words):
            named.append(column)
        elif _log_chance_of_recoding(counts) < threshold:
            recoded.append(column)
        elif _log_chance_of_nesting(counts.counts) < threshold and _is_code(counts, column in text):
            if column in text:
                like_names = column not in words or len(counts.levels) > _MOST_CATEGORIES
            else:
                like_names = _is_numbering(counts, class_sizes)
            (recoded if _is_finer_label(counts, like_names) else coded).append(column)

    repeated = [column for column in (*named, *coded) if found[column].sizes.max() > 1]
    measured = []
    if grouped or len(repeated) > 1:
        numbers = [column for column in coded if column not in text]
        measured = [column for column in numbers if not _is_numbering(found[column], class_sizes)]
    return Verdicts(named, sorted({*coded} - {*measured}), measured, recoded)


def keys_of(values: Floats, start: int | None = None) -> Keys:
    """A group key for each code. Given the first row's number, each NaN gets a key of its own."""
    keys = (values + 0.0).view(np.uint64)  # the sum turns -0.0 into 0.0
    if start is not None:
        # As floats, these bits are subnormal numbers, which no code is.
        blank = np.flatnonzero(np.isnan(values))
        keys[blank] = 1 + start + blank
    return keys


def _holds_subjects(name: str, counts: LevelCounts, is_words: bool) -> bool:
    """Whether the name is one for subjects, and the values are no flag, category or measurement."""
    n_levels = len(counts.levels)
    if not names_subjects(name) or n_levels < 2 or counts.levels.tolist() == [0, 1]:
        return False
    if names_subject_codes(name):
        return True
    if is_words:
        return (
            n_levels > _MOST_CATEGORIES if "subject" in name.lower() else n_levels >= LEAST_GROUPS
        )
    return n_levels > 2 and counts.is_whole


def _log_chance_of_nesting(table: Integers) -> float:
    """How surprising it is that each row of a contingency table has one cell that is not 0.

    Were the two factors independent, the chance of that would be::

        prod_i sum_j p_j ** n_i

    where ``n_i`` is the total of row i, and ``p_j`` the share of column j. Gives the logarithm,
    or 0 if some row has two such cells.
    """
    if not table.any() or np.count_nonzero(table, axis=1).max() > 1:
        return 0.0
    n, times = np.unique_counts(table.sum(axis=1))
    p = table.sum(axis=0) / table.sum()
    return float(times[n > 0] @ logsumexp(np.outer(n[n > 0], np.log(p[p > 0])), axis=1))


def _log_chance_of_recoding(counts: LevelCounts) -> float:
    """The same, for each class having one value. Blanks are either a value or ignored."""
    with_blanks = np.vstack([counts.counts, counts.missing])
    return min(_log_chance_of_nesting(table.T) for table in (counts.counts, with_blanks))


def _is_code(counts: LevelCounts, is_text: bool) -> bool:
    """Whether levels that each lie in one class are codes, and not a very strong measurement.

    A measurement that separates the classes changes class at a few cut-offs, and its values fall
    on the rows at random. Codes mix the classes in their order, come in blocks of adjacent rows,
    or have equal numbers of rows.
    """
    sizes = counts.sizes
    recurs = sizes > 1
    # A level is sampled about in proportion to its rows, so this share is taken in the sample.
    repeats = np.isin(counts.sample, counts.levels[recurs]).sum()
    least_share = _REPEATED_TEXT if is_text else _REPEATED_NUMBERS
    if repeats < least_share * np.count_nonzero(~np.isnan(counts.sample)):
        return False
    if is_text or not counts.is_whole:
        return is_text

    classes = counts.counts[recurs].argmax(axis=1)
    shares = np.bincount(classes) / len(classes)
    changes = np.count_nonzero(np.diff(classes))
    changes_if_random = len(classes) * float(1 - shares @ shares)
    mixes_classes = changes > max(changes_if_random / 2, len(counts.missing))
    in_blocks = np.mean((counts.last - counts.first + 1 == sizes)[recurs]) >= _NEARLY_ALL
    equal_sizes = np.unique_counts(sizes).counts.max() >= _NEARLY_ALL * len(sizes)
    return bool(mixes_classes or in_blocks or equal_sizes)


def _is_finer_label(counts: LevelCounts, like_names: bool) -> bool:
    """Whether codes that each lie in one class are its subclasses, and not its subjects.

    Enough of them in every class can group the rows, whichever they are. Fewer lead to a refusal
    if they are taken for subjects, so they must then look like the names of several.
    """
    fewest = np.count_nonzero(counts.counts, axis=0).min()
    if fewest >= LEAST_GROUPS:
        return False
    return not (like_names and fewest > 1 and len(counts.levels) >= LEAST_GROUPS)


def _is_numbering(counts: LevelCounts, class_sizes: Integers) -> bool:
    """Whether the levels mostly go up in steps of 1, allowing for those that were not sampled."""
    counted_share = counts.counts.sum() / (class_sizes.sum() - counts.missing.sum())
    return bool(np.median(np.diff(counts.levels)) * counted_share <= 1)


def _groups_by_class(counts: LevelCounts) -> Integers:
    groups: Integers = np.count_nonzero(counts.counts, axis=0) + counts.missing
    return groups


def _short_classes(counts: LevelCounts, class_sizes: Integers) -> Integers:
    """The classes that have enough rows, but too few groups."""
    return np.flatnonzero((_groups_by_class(counts) < LEAST_GROUPS) & (class_sizes >= LEAST_GROUPS))


def _coarsest(found: dict[int, LevelCounts], named: list[int], class_sizes: Integers) -> int:
    """Of the columns with enough groups, the one named for subjects that has the largest groups.

    It yields to a column whose groups are unions of its own, as families are of patients.
    """
    usable = [each for each in found if not len(_short_classes(found[each], class_sizes))]
    by_size = sorted(usable or found, key=lambda each: -found[each].sizes.mean())
    best = next((column for column in by_size if column in named), by_size[0])
    for column in by_size[: by_size.index(best)]:
        pairs = np.column_stack([found[best].sample, found[column].sample])
        pairs = np.unique(pairs[~np.isnan(pairs[:, 0])], axis=0)
        if len(pairs) == len(found[best].levels):
            return column
    return best


def _require_groups(
    name: str, counts: LevelCounts, labels: Sequence[Hashable], class_sizes: Integers, override: str
) -> None:
    for code in _short_classes(counts, class_sizes).tolist():
        whose = f"class {labels[code]!r}" if len(labels) > 1 else "the table"
        subjects = counted(int(_groups_by_class(counts)[code]), "subject")
        raise InputError(
            f"column {name!r} seems to name subjects, and {whose} has only {subjects}. At least "
            f"{LEAST_GROUPS} are needed to say anything of new subjects. {override}"
        )
