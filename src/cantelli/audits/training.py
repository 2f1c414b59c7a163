"""The moments that each fold's rules are built from, and those that they are judged on."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from cantelli.audits.folds import FOLDS
from cantelli.audits.gaps import Gaps
from cantelli.audits.sample import Sample
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.class_moments import ClassMoments
from cantelli.model.tally import Tally
from cantelli.rules.shrinkage import shrunk_classes
from cantelli.rules.span import Span


class Training(NamedTuple):
    """One fold. Both moments are of ``view(rows)``; with a ``span``, that is a projection.

    ``marginals`` are each feature's mean and variance in each class, over all the rows.
    """

    view: Callable[[Floats], Floats]
    shrunk: ClassMoments
    held_out: ClassMoments
    marginals: Floats
    span: Span | None = None


def streamed_training(sample: Sample, gaps: Gaps) -> Iterator[Training]:
    """One pass. A row with a gap is tallied once for each fold, as each fills it differently."""
    tallies: dict[Hashable, list[Tally]] = defaultdict(list)

    def count(key: Hashable, rows: Floats) -> None:
        if len(rows):
            tallies[key] = [reduce(add, [*tallies[key], Tally.of(rows)])]

    for fold, code, rows, _ in sample.pieces():
        incomplete = gaps.incomplete(rows)
        if incomplete.any():
            rows, gapped = rows[~incomplete], rows[incomplete]
            for filler in range(FOLDS):
                count((filler, code, filler == fold), gaps.filled(gapped, filler))
        count((fold, code), rows)

    for fold in range(FOLDS):
        trained, seen, marginals = [], [], []
        for code in range(len(sample.priors)):
            others = [t for other in range(FOLDS) if other != fold for t in tallies[other, code]]
            trained.append(reduce(add, others + tallies[fold, code, False]))
            # Groups that span classes can leave a fold without some class.
            held = tallies[fold, code] + tallies[fold, code, True]
            seen.append(reduce(add, held or trained[-1:]))
            whole = reduce(add, held, trained[-1])
            marginals.append([whole.mean, whole.scatter.diagonal() / (whole.count - 1)])
        view, shrunk = partial(gaps.filled, fold=fold), shrunk_classes(trained, sample.priors)
        yield Training(view, shrunk, _unshrunk(seen), np.stack(marginals, axis=1))


def wide_training(sample: Sample, gaps: Gaps) -> Iterator[Training]:
    """With more features than rows, each fold works in the span of its training rows."""
    pieces = list(sample.pieces())
    rows, sizes = np.vstack([each.rows for each in pieces]), [len(each.rows) for each in pieces]
    folds, codes = np.repeat([(each.fold, each.code) for each in pieces], sizes, axis=0).T
    del pieces
    classes = (gaps.filled(rows[codes == code], 0) for code in range(len(sample.priors)))
    marginals = np.stack([_marginals(own) for own in classes], axis=1)
    for fold in range(FOLDS):
        held = folds == fold
        span = Span.of(gaps.filled(rows[~held], fold), codes[~held])
        view = partial(_projected, span, partial(gaps.filled, fold=fold))
        seen = held_out_moments(view(rows), codes, held)
        yield Training(view, span.shrunk_classes(sample.priors), seen, marginals, span)


def held_out_moments(rows: Floats, codes: Integers, held: Flags) -> ClassMoments:
    """A class that the fold lacks has no weight in it, and is stood in for by its other rows."""
    members = (codes == code for code in range(codes.max() + 1))
    chosen = (np.flatnonzero(own & held if (own & held).any() else own) for own in members)
    return _unshrunk([Tally.of(rows, each) for each in chosen])


@np.errstate(over="ignore", invalid="ignore")  # the span then refuses the feature
def _marginals(rows: Floats) -> list[Floats]:
    """Measured from a real row, a constant stays exact, and can't seem to tell classes apart."""
    offsets = rows - rows[0]
    return [rows[0] + offsets.mean(axis=0), offsets.var(axis=0, ddof=1)]


def _projected(span: Span, fill: Callable[[Floats], Floats], rows: Floats) -> Floats:
    return span.project(fill(rows))


def _unshrunk(tallies: list[Tally]) -> ClassMoments:
    return ClassMoments([each.mean for each in tallies], [each.covariance for each in tallies])
