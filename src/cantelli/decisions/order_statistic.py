"""The threshold for a false-alarm rate, from a sample of scores.

It is the lowest score at which the Clopper-Pearson limit on the share above it is within the
rate. That is exact for independent scores. Others are taken at their effective sample size.
"""

import bisect
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cantelli.limits.binomial import check_confidence, clopper_pearson
from cantelli.limits.units.clusters import clusters_of
from cantelli.limits.units.design import Design
from cantelli.model.arrays import Floats, Integers
from cantelli.model.checked import as_floats, as_rate
from cantelli.model.errors import InputError
from cantelli.model.labels import encode
from cantelli.model.subjects import index_groups
from cantelli.model.table import Keys


class EffectiveSizes(NamedTuple):
    """How many independent scores a sample is worth: for its upper tail, and for its moments."""

    tail: float
    moments: float
    notes: tuple[str, ...]


def order_statistic_threshold(
    scores: ArrayLike,
    rate: float,
    *,
    confidence: float = 0.95,
    groups: ArrayLike | None = None,
    independent: bool = False,
) -> float:
    """The lowest of ``scores`` that new ones exceed at most at this rate, at this confidence.

    It holds for any distribution, ties included.

    Parameters
    ----------
    scores : (n,) array
        Draws from the negative class, of a score that was not fitted to them.
        Negate scores of which low is positive.
    rate : the false-alarm rate, as a fraction
    confidence : the least chance of drawing scores whose threshold keeps to the rate
    groups : n values, optional
        The subject of each score. The confidence is approximate for scores that belong together.
    independent : bool
        Assert that every score is a draw of its own, and seek no copies or runs.

    Examples
    --------
    >>> order_statistic_threshold(range(1, 1001), 0.01)
    996.0
    """
    values, needed = as_floats(scores, "scores"), rows_needed(rate, confidence=confidence)
    if values.ndim != 1:
        raise InputError(f"scores must hold one number for each row; got shape {values.shape}.")
    shortage = f"a rate of {rate:g} at confidence {confidence:g} needs {needed} scores"
    if len(values) < needed:
        raise InputError(f"{shortage}; got {len(values)}.")
    if groups is None and not independent:
        groups = index_groups(scores, [])
    keys = None if groups is None else encode(groups, len(values), "groups")[1]
    codes = np.zeros(len(values), np.intp)
    size, _, notes = effective_sizes(values, codes, keys, rate, confidence, independent=independent)
    if size < needed:
        worth = f"{shortage}, and these {len(values)} are worth {int(size)} independent ones."
        raise InputError(" ".join([worth, *notes]))
    return order_statistic(values, size, rate, confidence)


def effective_sizes(
    scores: Floats,
    codes: Integers,
    groups: Integers | Keys | None,
    rate: float,
    confidence: float,
    *,
    independent: bool,
) -> EffectiveSizes:
    """``codes`` tell apart the classes that were pooled, whose order shows no dependence."""
    rows = len(scores)
    if independent and groups is None:
        return EffectiveSizes(rows, rows, ())
    finite = np.where(np.isinf(scores), np.nan, scores)
    clusters = clusters_of(finite[:, None], codes, groups, independent=independent)
    notes = clusters.notes("The thresholds allow for how alike the rows that belong together are.")
    if not notes:
        return EffectiveSizes(rows, rows, ())
    design = Design.of_rows(np.zeros_like(codes), clusters.owners)
    effects = design.effects(scores, confidence)
    is_high = scores > np.quantile(scores, 1 - rate, method="lower")
    tail = design.count_sizes(is_high.astype(float), effects, confidence)[0]
    return EffectiveSizes(float(tail), float(rows / effects[0]), notes)


def order_statistic(scores: Floats, size: float, rate: float, confidence: float) -> float:
    """For scores that are worth ``size`` independent ones, and at least `rows_needed`."""
    rows = len(scores)

    def limit(above: int) -> float:
        return clopper_pearson(above * (size / rows), size, confidence)

    above = bisect.bisect_right(range(1, math.ceil(rate * rows)), rate, key=limit)
    return float(np.partition(scores, rows - 1 - above)[rows - 1 - above])


def rows_needed(rate: float, *, confidence: float = 0.95) -> int:
    """The fewest scores of which the highest is an `order_statistic_threshold`.

    Examples
    --------
    >>> rows_needed(0.01)
    299
    """
    as_rate(rate, "rate")
    check_confidence(confidence)
    return math.ceil(math.log1p(-confidence) / math.log1p(-rate))
