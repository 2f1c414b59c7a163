"""Each feature alone, from the means and standard deviations of two classes."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cantelli.decisions.figures import Setting
from cantelli.decisions.markers import Markers
from cantelli.decisions.ranked import CutoffName, Ranking
from cantelli.limits.binomial import check_confidence
from cantelli.model.arrays import Floats
from cantelli.model.checked import as_reals
from cantelli.model.errors import InputError
from cantelli.model.labels import Priors, as_priors, per_class, positive_index
from cantelli.model.names import as_names, column_names, positions
from cantelli.model.published import Published

_MOST_DECIMALS = 300  # within the range of a float


def rank_features(
    means: ArrayLike,
    sds: ArrayLike,
    *,
    counts: ArrayLike | Mapping[Any, int] | None = None,
    priors: Priors = None,
    features: Iterable[str] | None = None,
    labels: Iterable[Hashable] | None = None,
    positive: Hashable | None = None,
    cutoff: CutoffName = "minimax",
    confidence: float = 0.95,
    simultaneous: bool = True,
    decimals: ArrayLike | None = None,
) -> Ranking:
    """Give each feature a cut-off, and its sensitivity, specificity, AUC and error.

    Each feature is judged alone. Means and SDs say nothing of how features combine.

    Parameters
    ----------
    means, sds : (2, d) arrays, a row for each class; or two numbers each, for one feature
        ``sds`` are standard deviations, not standard errors. Data frames, such as those of
        ``groupby(label).mean()`` and ``.std()``, bring their names and are matched by them.
    counts : two integers, a mapping by label, or a (2, d) array, optional
        The group sizes, which give each figure a limit. They leave the priors equal.
    priors : two numbers, a mapping by label, or "equal" (the default)
        They weigh the errors. Neither cut-off depends on them.
    positive : label, optional
        The class whose detection is the sensitivity. By default the second.
    cutoff : "minimax" or "youden"
        "minimax" makes the lesser of sensitivity and specificity as high as it can be, both at
        worst and if Gaussian. "youden" makes their sum as high as it can be if Gaussian.
    simultaneous : bool
        Make the limits hold for all features at once, and so for whichever comes out on top.
        Without it they are tighter, but hold only for a feature that was chosen beforehand.
    decimals : an integer, one for each feature, or a (2, d) array, optional
        For figures copied from print: the decimal places that the means and SDs were rounded to.
        The limits then cover every value that rounds to them. By default they are taken as
        computed, since a float keeps no record of its digits.

    Examples
    --------
    >>> ranking = rank_features(
    ...     [[5.0, 130], [9.0, 140]], [[0.5, 15], [1.5, 20]], features=["glucose", "pressure"]
    ... )
    >>> best, other = ranking
    >>> best.feature, best.direction, best.cutoff
    ('glucose', 'above', 6.0)
    >>> round(best.sensitivity.gaussian, 3), best.sensitivity.worst_case
    (0.977, 0.8)
    """
    if not isinstance(cutoff, str) or cutoff not in ("minimax", "youden"):
        raise InputError(f"cutoff must be 'minimax' or 'youden'; got {cutoff!r}.")
    table = _as_table(means, sds, counts, features, labels, decimals)
    setting = Setting(table.labels, as_priors(priors, table.labels), False, confidence)
    return rank_table(table, setting, positive=positive, cutoff=cutoff, simultaneous=simultaneous)


def rank_table(
    table: Published,
    setting: Setting,
    *,
    positive: Hashable | None = None,
    cutoff: CutoffName = "minimax",
    simultaneous: bool = True,
) -> Ranking:
    """`rank_features` for a table of two classes, whose priors may have been counted."""
    confidence = setting.confidence
    check_confidence(confidence)
    classes, size = table.labels, table.means.shape[1]
    place = positive_index(classes, positive)
    if not setting.priors.all():
        raise InputError("a prior of 0 leaves one class, and nothing to tell apart.")

    # Bonferroni's inequality, which holds however the features depend on each other.
    shared = 1 - (1 - confidence) / size if simultaneous else confidence
    centers = table.means * (table.means[0] != table.means[1])  # equal means set no unit
    lengths = np.maximum(np.abs(centers), table.sds)
    summary = table.summary
    if summary is not None:
        lengths = np.maximum(lengths, np.maximum(summary.mean_rounding, summary.sd_rounding))
    exponents = np.frexp(lengths.max(axis=0))[1]
    markers = Markers(
        means=np.ldexp(centers, -exponents),
        sds=np.ldexp(table.sds, -exponents),
        allowance=None if summary is None else summary.allowance(exponents),
        priors=setting.priors,
        highest_priors=setting.highest_priors(table.counts),
        confidence=shared,
    )
    cutoffs = {"minimax": markers.minimax_cutoff(), "youden": markers.youden_cutoff()}
    errors = {name: markers.cutoff_errors(name, cutoffs[name]) for name in {"minimax", cutoff}}
    lda = markers.lda_errors()
    qda = markers.qda_errors(lda)
    bayes, auc = markers.bayes_error(qda), markers.auc()
    signs = np.sign(markers.means[place] - markers.means[1 - place]).astype(int)
    return Ranking(
        setting=setting,
        positive=classes[place],
        cutoff_name=cutoff,
        simultaneous=simultaneous,
        features=table.features or tuple(range(size)),
        order=np.lexsort((-auc.gaussian, bayes.worst_case)),
        means=table.means,
        sds=table.sds,
        counts=table.counts,
        direction=np.array(["none", "above", "below"])[signs],
        cutoff=np.ldexp(cutoffs[cutoff], exponents),
        sensitivity=errors[cutoff].per_class[place].complement(),
        specificity=errors[cutoff].per_class[1 - place].complement(),
        error=errors[cutoff].total,
        auc=auc,
        bayes=bayes,
        rules=(lda, qda, errors["minimax"]),
        summary=summary,
    )


def _as_table(
    means: Any, sds: Any, counts: Any, features: Any, labels: Any, decimals: Any
) -> Published:
    centers = _by_class(means, "means", like=means)
    size = centers.shape[1]
    labels = _names(labels, means.index if hasattr(means, "iloc") else None, 2, "labels") or (0, 1)
    features = _names(features, column_names(means), size, "features")
    if counts is not None and np.array(counts, object).ndim < 2:
        counts = per_class(counts, labels, "counts")[:, None].repeat(size, axis=1)
    elif counts is not None:
        counts = _by_class(counts, "counts", like=means)
    spreads = _by_class(sds, "sds", like=means)
    rounding = None if decimals is None else _rounding(decimals, size)
    return Published(labels, features, centers, spreads, counts, "sd", rounding)


def _rounding(decimals: Any, size: int) -> Floats:
    """Half a unit in the last place, of the means and of the SDs."""
    places = as_reals(decimals, "decimals")
    whole = (np.abs(places) <= _MOST_DECIMALS) & (places == places.round())
    if places.shape not in ((), (size,), (2, size)) or not whole.all():
        raise InputError(
            f"decimals must be a whole number of decimal places, one for each of the {size} "
            f"features, or a (2, {size}) array; got {decimals!r}."
        )
    return np.broadcast_to(10.0**-places / 2, (2, 2, size))


def _names(given: Any, own: Any, count: int, what: str) -> Any:
    """A frame's own names, unless the caller gives it others."""
    if given is None:
        return None if own is None else as_names(own, count, what)
    names = as_names(given, count, what)
    if own is not None and set(own) == set(names) and tuple(own) != names:
        raise InputError(
            f"{what} has the frame's own names in another order, which would swap them. "
            f"Leave {what} out; positive= picks the positive class."
        )
    return names


def _by_class(values: Any, what: str, *, like: Any) -> Floats:
    """A (2, d) array, with a data frame's rows and columns in the order of another's."""
    array, shape = as_reals(values, what), np.shape(like)
    if array.shape != shape or shape[:1] != (2,) or array.ndim > 2 or not array.size:
        wanted = "(2, features)" if values is like else f"{shape}, as means has"
        raise InputError(
            f"{what} must have a row for each of two classes: shape {wanted}; got {array.shape}."
        )
    if hasattr(values, "iloc") and hasattr(like, "iloc"):
        for axis, (wanted, found) in enumerate(zip(like.axes, values.axes, strict=True)):
            if not wanted.equals(found):
                order = positions(wanted, found, f"means and {what} have different names")
                array = array.take(order, axis)
    return array.reshape(2, -1)
