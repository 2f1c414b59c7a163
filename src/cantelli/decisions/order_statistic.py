"""The exact threshold for a false-alarm rate, from a sample of scores."""

import bisect
import math

import numpy as np
from numpy.typing import ArrayLike

from cantelli.limits.binomial import check_confidence, clopper_pearson
from cantelli.model.checked import as_floats, as_rate
from cantelli.model.errors import InputError


def order_statistic_threshold(scores: ArrayLike, rate: float, *, confidence: float = 0.95) -> float:
    """The lowest of ``scores`` that new ones exceed at most at this rate, at this confidence.

    It holds for any distribution, ties included.

    Parameters
    ----------
    scores : (n,) array
        Independent draws from the negative class, of a score that was not fitted to them.
        Negate scores of which low is positive.
    rate : the false-alarm rate, as a fraction
    confidence : the least chance of drawing scores whose threshold keeps to the rate

    Examples
    --------
    >>> order_statistic_threshold(range(1, 1001), 0.01)
    996.0
    """
    values, needed = as_floats(scores, "scores"), rows_needed(rate, confidence=confidence)
    if values.ndim != 1:
        raise InputError(f"scores must hold one number for each row; got shape {values.shape}.")
    rows = len(values)
    if rows < needed:
        raise InputError(
            f"a rate of {rate:g} at confidence {confidence:g} needs {needed} scores; got {rows}."
        )
    # The most sample scores that may lie above the threshold. The count of rows allows for 0.
    counts = range(1, math.ceil(rate * rows))
    above = bisect.bisect_right(counts, rate, key=lambda k: clopper_pearson(k, rows, confidence))
    return float(np.partition(values, rows - 1 - above)[rows - 1 - above])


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
