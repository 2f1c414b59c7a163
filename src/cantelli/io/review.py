"""A second reading of a summary's doubtful columns, with all its parts joined into one table.

No part alone can tell whether a column names subjects or restates the label, nor settle one that
the parts read differently. Such columns are few, and the audit's own code judges them.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np

from cantelli.io.cells import Origin, Words
from cantelli.io.contents import Contents
from cantelli.io.features import IDENTIFIER
from cantelli.io.joined import EachPart, Joined
from cantelli.io.level_counts import effective_counts, may_follow_class
from cantelli.io.partial_summary import TEXT, PartialSummary, faulty_columns
from cantelli.io.plan import candidates_of
from cantelli.io.roles import RECODED, SUBJECTS, find_roles
from cantelli.io.scan import Request, Rows, Scan
from cantelli.io.spelling import key
from cantelli.io.spool import Spool, spans
from cantelli.model.arrays import Floats, Integers
from cantelli.model.subjects import names_subjects


class Review(NamedTuple):
    """Why each column is no feature and, if rows share subjects, what each class is worth."""

    left_out: dict[str, str]
    effective_counts: dict[Hashable, int] | None = None
    notes: Sequence[str] = ()


def review(
    total: PartialSummary, classes: dict[str, Hashable], request: Request, each_part: EachPart
) -> Review:
    """``classes`` has the class of each spelling of a label."""
    if not (names := _doubtful_columns(total, classes)):
        return Review({})
    label = [] if request.label is None else [request.label]
    source = Joined([*names, *label], each_part, Origin("the table", "row", is_file=False))
    # Whatever is wrong with the cells is raised below, in the words of the part that holds them.
    scan = Scan(source, Request(request.label, decimal=total.mark, codes=True, strays=True))
    labels = list(dict.fromkeys(classes.values()))

    with ExitStack() as stack:

        def store(contents: Contents, chunks: Iterator[Rows]) -> tuple[Spool, Spool]:
            stack.close()  # an earlier reading is void
            width = len(contents.numeric) + len(scan.codes.columns)
            values = stack.enter_context(closing(Spool(np.float64, width)))
            spellings = stack.enter_context(closing(Spool(np.int16)))
            for rows in chunks:
                values.append(rows.values)
                spellings.append(rows.labels)
            return values, spellings

        contents, spelt, (values, spellings) = scan.run(store)
        codes = np.array([labels.index(classes[text]) for text in spelt.numbers])
        sizes = np.bincount(codes, spelt.counts).astype(np.intp)

        def one_pass() -> Iterator[tuple[Floats, Integers]]:
            for span in spans(contents.stats.rows, len(names)):
                yield values.read(*span), codes.take(spellings.read(*span))

        left_out = _by_contents(contents, total)
        candidates, columns = candidates_of(contents, scan.codes, one_pass)
        roles = find_roles(
            candidates._replace(screened=len(total.first_rows.columns)),
            labels,
            sizes,
            grouped=False,
            independent=not request.seek_subjects,
            is_file=bool(total.files),
            for_summary=True,
        )
        for reason, places in ((SUBJECTS, roles.subjects), (RECODED, roles.recoded)):
            left_out |= {names[columns[place]]: reason for place in places}
        if roles.group is None:
            return Review(left_out)
        worth = effective_counts(one_pass, sizes, roles.group).tolist()
    note = f"Limits will count the {sizes.sum():,} rows as {sum(worth):,} independent ones."
    return Review(left_out, dict(zip(labels, worth, strict=True)), [*roles.notes, note])


def _doubtful_columns(total: PartialSummary, classes: dict[str, Hashable]) -> list[str]:
    """The columns that the parts dispute, and those that their first rows leave under suspicion."""
    rows, features = total.first_rows, set(total.features)
    codes = Words.of(rows.index.map(classes)).codes
    if not codes.any():  # with one class, only a column without repeats is suspect: it may count
        codes = np.arange(len(rows))
    suspects = rows.columns[may_follow_class(rows.to_numpy(), codes)]
    # What is no feature anyway matters only if it groups the rows.
    found = [
        name for name in suspects if name in features or rows[name].dropna().duplicated().any()
    ]
    found += filter(names_subjects, rows.columns)
    if total.parts == 1:
        found = [name for name in found if name not in total.counting]

    # Parts may differ in the case of a name.
    found += sorted(total.disputed)
    usual = {key(name): name for name in (*found, *total.features)}
    return list(dict.fromkeys(name if name in features else usual[key(name)] for name in found))


def _by_contents(contents: Contents, total: PartialSummary) -> dict[str, str]:
    """The columns that are text or identifiers in the whole table. Its stray cells are refused."""
    names, disputed = contents.names, set(map(key, total.disputed))
    for column in faulty_columns(contents, units=bool(total.files)):
        if key(names[column]) in disputed:
            raise total.strays.get(key(names[column])) or contents.stray_error(column)
    counting = np.compress(contents.stats.counting(), contents.numeric).tolist()
    reasons = {names[each]: IDENTIFIER for each in (*contents.reading.identifiers, *counting)}
    return reasons | {names[each]: TEXT for each in contents.text}
