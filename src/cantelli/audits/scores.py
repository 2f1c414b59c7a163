"""The audit of any model, by its held-out scores."""

import math
from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike

from cantelli.audits.figures import measure
from cantelli.audits.forms import Margins, are_probabilities
from cantelli.audits.inputs import labelled_table
from cantelli.audits.ledger import Trial
from cantelli.audits.result import Audit, Cut
from cantelli.audits.sample import Sample, dealt
from cantelli.audits.tails import HEAVY_SCATTER
from cantelli.limits.binomial import clopper_pearson
from cantelli.model.arrays import Floats
from cantelli.model.checked import as_floats
from cantelli.model.errors import InputError, quoted
from cantelli.model.labels import Priors, positive_index, require_two
from cantelli.model.subjects import index_groups
from cantelli.model.table import Table
from cantelli.proofs.shape_claim import Shape, check_shape

_ORDERS = (2, 4, 6)


def audit_scores(
    scores: ArrayLike,
    y: ArrayLike,
    *,
    positive: Hashable,
    threshold: float,
    order: int = 2,
    shape: Shape | None = None,
    priors: Priors = None,
    groups: ArrayLike | None = None,
    independent: bool = False,
    confidence: float = 0.95,
    rng: int | np.random.Generator | None = 0,
) -> Audit:
    """Find how often a model can be wrong, if each class's score keeps its first moments.

    The model says ``positive`` where the score is above the threshold. Neither it nor the
    threshold may have been chosen with these rows.

    Parameters
    ----------
    scores, y : a score and one of two labels for each row
    order : 2, 4 or 6
        How many moments are taken to stay. More give a lower worst case, and assume more.
    shape : "unimodal", "symmetric" or "symmetric-unimodal", optional
        What you assert of each class's score. It goes with two moments.
    priors, groups, independent, confidence, rng : as for `audit`

    Examples
    --------
    >>> y = np.arange(4000) % 2
    >>> scores = np.random.default_rng(0).normal(6 * y)
    >>> for order in (2, 4):
    ...     result = audit_scores(scores, y, positive=1, threshold=3, order=order)
    ...     print(round(result["model"].worst_case.estimate, 2))
    0.1
    0.02
    """
    values = as_floats(scores, "scores", ndim=1)
    if values.shape[1:] not in ((), (1,)):
        raise InputError(
            f"scores must hold one number a row; got shape {values.shape}. "
            "Of predict_proba, pass the positive class's column."
        )
    if groups is None and not independent:
        groups = index_groups(scores, [])
    table = labelled_table(values, y, groups, ["score"], independent=independent)
    return audit_score_table(table, Cut(positive, threshold, order, shape), priors, confidence, rng)


def audit_score_table(
    table: Table, cut: Cut, priors: Priors, confidence: float, rng: object
) -> Audit:
    """`audit_scores`, on a table whose one feature is the score."""
    order, shape = cut.order, cut.shape
    assumes = _assumption(order, shape)
    with dealt(table, priors, confidence, rng) as sample:
        require_two(table.labels, "an audit of scores")
        cut = _checked(cut, table)
        signs = np.where([label == cut.positive for label in table.labels], 1.0, -1.0)
        centers, lowest, highest = _means_and_range(table)
        scale = _scale(centers, lowest, highest, cut.threshold)
        # High powers keep their digits only about the class's own mean.
        edges = signs * (cut.threshold - centers) / scale
        support = None
        if are_probabilities(lowest, highest):
            ends = signs * (np.array([[0.0], [1.0]]) - centers) / scale
            support = ends.min(axis=0), ends.max(axis=0)
        form = Margins(order, shape, edges, support)
        trial = Trial.blank(sample.units, form, assumes)
        for fold, code, rows, entries in sample.pieces():
            margins = signs[code] * (rows[:, 0] - centers[code]) / scale
            trial.record(code, entries, (rows[:, 0] > cut.threshold) != (signs[code] > 0), margins)
            lead = signs[code] * (rows[sample.some(fold, code)] - cut.threshold)
            trial.leads.add(code, lead * (np.arange(2) != code))

    trial.gaussian[:] = form.gaussian(trial.ledger.means)
    notes = []
    if signs @ centers < 0:
        notes.append(f"{cut.positive!r} scores lower on average. If it should, negate the scores.")
    _, scatter = form.unseen(trial.ledger.means, trial.ledger.tails)
    notes += [
        f"Class {table.labels[code]!r} has too few rows for the tail that they show, so its limit "
        f"from {order} moments is nearly that from two."
        for code in np.flatnonzero(scatter >= HEAVY_SCATTER)
    ]
    if shape is not None:
        _require_possible(shape, trial, sample)
    overlap = trial.ledger.under(Margins(edges=edges, support=support))
    return measure({"model": trial}, overlap, sample, notes, cut=cut)


def _assumption(order: object, shape: object) -> str:
    if not isinstance(order, int | np.integer) or order not in _ORDERS:
        raise InputError(f"order must be 2, 4 or 6; got {order!r}.")
    if shape is None:
        return "score moments" + f" to order {order}" * (order != 2)
    check_shape(shape)
    if order != 2:
        raise InputError(f"a shape goes with two moments, not {order}. Choose one of the two.")
    return f"score moments, {shape}"


def _checked(cut: Cut, table: Table) -> Cut:
    if cut.positive is None:
        raise InputError(f"positive must be one of {quoted(table.labels)}; got None.")
    threshold = as_floats(cut.threshold, "the threshold")
    if threshold.size != 1:
        raise InputError(f"the threshold must be one number; got {cut.threshold!r}.")
    positive = table.labels[positive_index(table.labels, cut.positive)]
    return Cut(positive, threshold.item(), int(cut.order), cut.shape)


def _require_possible(shape: Shape, trial: Trial, sample: Sample) -> None:
    """Refuse a shape that the counted errors rule out beyond any doubt."""
    rates, bounds = trial.errors / sample.table.counts, trial.ledger.form.worst(trial.ledger.means)
    classes = zip(sample.table.labels, rates, bounds, sample.units.sizes, strict=False)
    for label, rate, bound, size in classes:
        if 1 - clopper_pearson((1 - rate) * size, size, 0.999) > bound:
            raise InputError(
                f"the scores of class {label!r} are not {shape}: {rate:.1%} cross the threshold, "
                f"where that shape allows {bound:.1%}. Assert less, or no shape."
            )


def _means_and_range(table: Table) -> tuple[Floats, float, float]:
    """Each class's mean score, and the lowest and the highest score of all."""
    means = np.zeros(2)
    lowest = math.inf
    highest = -math.inf
    missing = 0
    for rows, codes, _ in table.blocks():
        means += np.bincount(codes, rows[:, 0], 2) / table.counts
        lowest = min(lowest, float(rows.min()))
        highest = max(highest, float(rows.max()))
        missing += int(np.count_nonzero(np.isnan(rows)))
    if missing:
        raise InputError(
            f"{table.features[0]!r} is missing in {missing} of the rows, and a score can't be "
            "filled in. Give those rows a score, or remove them."
        )
    return means, lowest, highest


def _scale(means: Floats, lowest: float, highest: float, threshold: float) -> float:
    """The largest distance of a score from the threshold, in which no power overflows."""
    scale = max(highest - threshold, threshold - lowest)
    if not math.isfinite(sum(means.tolist(), scale)):
        raise InputError("the scores are too large to add up. Rescale them to below 1e100.")
    return scale or 1.0
