"""Exact limits on a rate that was counted."""

from scipy.special import betaincinv

from cantelli.model.checked import float_or_nan
from cantelli.model.errors import InputError


def check_confidence(confidence: float) -> None:
    # Past 0.999, a limit would rest on tails that neither the sample nor the draws can show.
    if not 0.5 <= float_or_nan(confidence) <= 0.999:
        raise InputError(f"confidence must be between 0.5 and 0.999; got {confidence!r}.")


def clopper_pearson(events: float, trials: float, confidence: float) -> float:
    """The one-sided upper limit on a rate. The counts may be fractions."""
    if events >= trials:
        return 1.0
    return float(betaincinv(events + 1, trials - events, confidence))


def share_limit(share: float, rows: float, confidence: float, classes: int = 2) -> float:
    """The upper limit on a share. The classes divide the risk, as any of them may be off."""
    return clopper_pearson(share * rows, rows, (classes - 1 + confidence) / classes)
