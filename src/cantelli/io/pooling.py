"""Pooling sites: one name for each class and feature, and notes on what was left out."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cantelli.io.features import EMPTY, IDENTIFIER
from cantelli.io.header import Header
from cantelli.io.joined import EachPart
from cantelli.io.labels import require_few_classes
from cantelli.io.memory import require_memory
from cantelli.io.partial_summary import TEXT, PartialSummary
from cantelli.io.review import review
from cantelli.io.roles import RECODED, SUBJECTS
from cantelli.io.scan import Request
from cantelli.io.spelling import fold, key, loosely, meanings
from cantelli.model.class_moments import ClassMoments, merged_effective_counts
from cantelli.model.errors import InputError, quoted
from cantelli.model.names import positions
from cantelli.model.tally import merge_tallies


def moments_of(
    summed: Callable[[Request], PartialSummary],
    each_part: EachPart,
    request: Request,
    notes: list[str],
) -> dict[str, ClassMoments]:
    """The moments of some tables, under the name of the first. ``summed`` reads them all."""
    total, label = summed(request), request.label or ""
    if not total.rows:
        raise InputError("there are no rows to summarise.")
    notes += total.notes
    common = _common_labels(total.rows, [labels for _, labels, _ in total.files], label, notes)
    require_few_classes(list(dict.fromkeys(common.values())), total.rows.total(), label)
    classes = {text: common[own] for text, own in total.spellings.items()}
    found = review(total, classes, request, each_part)

    # Each site may count its own rows, which the joined table doesn't show.
    reasons = {name: IDENTIFIER for name, n in total.counting.items() if 2 * n > total.judged}
    reasons |= found.left_out
    unused = {name: reasons[name] for name in total.features if name in reasons}
    left_out = total.left_out | unused
    for reason in TEXT, EMPTY, RECODED, SUBJECTS, IDENTIFIER:
        if names := [name for name in left_out if left_out[name] == reason]:
            notes.append(f"Left out as {reason}: {quoted(names, most=30)}.")
    if unused or EMPTY in left_out.values():
        notes.append("To merge with this summary, others must leave out the same columns.")
    features = [name for name in total.features if name not in left_out]
    if not features:
        raise InputError(" ".join([f"{total.name} has no column of numbers to summarise.", *notes]))
    notes += found.notes

    # A gap in a column that is no feature after all must not cost a row.
    if total.disputed or any(total.filled[name] < total.rows.total() for name in unused):
        total = summed(replace(request, features=features, seek_subjects=False, strays=False))
    places = {name: place for place, name in enumerate(total.features)}
    order = [places[name] for name in features]
    tallies = merge_tallies(
        {common[own]: tally.reordered(order)} for own, tally in total.tallies.items()
    )
    rows = _totals(total.rows, common)
    used = Counter({label: int(tally.count) for label, tally in tallies.items()})
    _check_rows_left_out(total, rows, used, notes)
    worth = found.effective_counts
    if worth is not None:
        # Rows that are left out may take their subjects with them.
        worth = {label: max(worth[label] * n // rows[label], 1) for label, n in used.items()}
    return {
        total.name: ClassMoments.from_tallies(tallies, effective_counts=worth, features=features)
    }


def selected(classes: ClassMoments, path: str, request: Request) -> ClassMoments:
    """Only the wanted features. A summary may already lack one that is dropped."""
    if not (request.drop or request.features):
        return classes
    names = list(classes.features or ())
    header = Header(names, path)
    dropped = {header.get(name) for name in request.drop}
    wanted = dict.fromkeys(header[name] for name in request.features) or range(classes.dimension)
    if not (order := [place for place in wanted if place not in dropped]):
        raise InputError("no feature is left once those are dropped.")
    require_memory(len(order), len(classes))
    return ClassMoments(
        classes.means[:, order],
        [each.covariance[np.ix_(order, order)] for each in classes.moments],
        priors="counts" if classes.priors_from_counts else classes.priors,
        counts=classes.counts,
        effective_counts=classes.effective_counts,
        labels=classes.labels if classes.has_labels else None,
        features=[names[place] for place in order] if names else None,
    )


def merged(parts: Mapping[str, ClassMoments], notes: list[str]) -> ClassMoments:
    """Merge summaries, each under its file's name, whatever their case and spaces."""
    (first_name, first), *_ = parts.items()
    if len(parts) == 1:
        return first
    rows: Counter[Hashable] = Counter()
    for name, part in parts.items():
        if part.counts is None:
            raise InputError(f"{name} has no counts, and moments can't be merged without them.")
        rows.update(dict(zip(part.labels, part.counts.tolist(), strict=True)))
    common = _common_labels(rows, [part.labels for part in parts.values()], "the labels", notes)
    require_memory(first.dimension, len(rows), inputs=sum(map(len, parts.values())))
    spelling = {key(name): name for name in first.features or ()}
    respelt = []
    for name, part in parts.items():
        features = part.features
        if features and len(spelling) == first.dimension:
            features = tuple(spelling.get(key(each), each) for each in features)
        mismatch = f"{first_name} and {name} have different features"
        positions(
            first.features or range(first.dimension), features or range(part.dimension), mismatch
        )
        respelt.append(_renamed(part, common, features))
    return ClassMoments.merge(respelt)


def _renamed(
    part: ClassMoments, common: dict[Hashable, Hashable], features: Sequence[str] | None
) -> ClassMoments:
    if features == part.features and all(common[label] == label for label in part.labels):
        return part
    tallies = part.tallies(part.features or range(part.dimension))
    priors = _totals(dict(zip(part.labels, part.priors, strict=True)), common)
    return ClassMoments.from_tallies(
        merge_tallies({common[label]: tally} for label, tally in tallies.items()),
        priors=None if part.priors_from_counts else priors,
        effective_counts=merged_effective_counts((common[own], n, e) for own, n, e in part.sizes()),
        features=features,
    )


def _common_labels(
    rows: Counter[Hashable], files: Sequence[Collection[Hashable]], name: str, notes: list[str]
) -> dict[Hashable, Hashable]:
    """One label for each class that the files spell in several ways, or as text and as a number."""
    texts, common = list(map(str, rows)), {label: label for label in rows}
    kinds = {isinstance(label, str) for label in rows}
    if len(kinds) > 1 or len(set(meanings(texts).values())) < len(texts):
        common = dict(zip(rows, fold(texts, rows.values(), name, notes), strict=True))
    if len(files) < 2:
        return common
    usual = _usual_numerals(_totals(rows, common), [{common[own] for own in f} for f in files])
    common = {own: usual[label] for own, label in common.items()}
    classes = [{common[own] for own in labels} for labels in files]
    if absent := set.union(*classes) - set.intersection(*classes):
        notes.append(
            f"Not every file has the classes {quoted(sorted(absent, key=str))}. "
            "Check that the files name their classes alike."
        )
    return common


def _usual_numerals(
    rows: Counter[Hashable], files: Sequence[set[Hashable]]
) -> dict[Hashable, Hashable]:
    """1.1 and 1.10 are two classes if a file has both, and one if all files list the same ones."""
    alike: dict[float | str, list[Hashable]] = {}
    for label, _ in rows.most_common():
        alike.setdefault(loosely(label), []).append(label)
    usual: dict[Hashable, Hashable] = {label: label for label in rows}
    agree = len(alike) > 1 and all(len(labels) == len(alike) for labels in files)
    for value, labels in alike.items():
        if isinstance(value, float) and len(labels) > 1:
            if any(len(own.intersection(labels)) > 1 for own in files):
                continue
            if not agree:
                raise InputError(
                    f"the files have the labels {quoted(labels)}, which may be one class or "
                    "several. Spell them alike if they are one, and otherwise rename one."
                )
            usual |= dict.fromkeys(labels, labels[0])
    return usual


def _totals(amounts: Mapping[Hashable, Any], common: dict[Hashable, Hashable]) -> Counter[Hashable]:
    totals: Counter[Hashable] = Counter()
    for label, amount in amounts.items():
        totals[common[label]] += amount
    return totals


def _check_rows_left_out(
    total: PartialSummary, rows: Counter[Hashable], used: Counter[Hashable], notes: list[str]
) -> None:
    """Nothing is imputed, since each site would fill in other values."""
    size, lost = rows.total(), rows - used
    if not lost:
        return
    gaps = Counter({name: size - total.filled[name] for name in total.features})
    worst = ", ".join(f"{name!r} in {count:,}" for name, count in (+gaps).most_common(5))
    if 2 * lost.total() > size:
        whose = f"{lost.total():,} of the {size:,} rows"
    elif hit := [label for label in lost if lost[label] > used[label]]:
        whose = f"{lost[hit[0]]:,} of the {rows[hit[0]]:,} rows of class {hit[0]!r}"
    elif blank := [name for name, _, width in total.files if width < len(total.features)]:
        whose = f"all the rows of {blank[0]}"
    else:
        notes.append(f"Left out for a missing value: {lost.total():,} of {size:,} rows ({worst}).")
        return
    raise InputError(
        f"{whose} lack a value ({worst}), and a summary can't impute. Leave such columns out"
        f"{' with --drop' * bool(total.files)}, fill them in alike at every site, or use audit."
    )
