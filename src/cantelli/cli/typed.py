"""Means and spreads that were typed as options."""

from collections.abc import Hashable, Sequence
from typing import Annotated

import numpy as np
from cyclopts import Parameter

from cantelli.io.printed import half_unit
from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError
from cantelli.model.labels import per_class
from cantelli.model.names import as_names
from cantelli.model.published import Published

# Numbers as they were typed, since their trailing zeros say how much they were rounded.
Printed = Annotated[list[str] | None, Parameter(consume_multiple=True)]


def typed_table(
    mean: Sequence[str] | None,
    sd: Sequence[str] | None,
    se: Sequence[str] | None,
    n: list[float] | None,
    labels: list[str] | None,
) -> Published:
    """One feature, from ``--mean``, ``--sd`` or ``--se``, ``--n`` and ``--labels``."""
    if mean is None:
        raise InputError(
            "give a FILE, before the options; or --mean and --sd, as in --mean 70 65 --sd 4 3.5"
        )
    if (sd is None) == (se is None):
        raise InputError(
            "give --mean with one of --sd, for standard deviations, and --se, for standard errors "
            "of the mean. The source must say which follows its ±: they differ by a factor of "
            "the square root of n."
        )
    names: tuple[Hashable, ...] = as_names(labels or range(len(mean)), len(mean), "--labels")

    means, mean_rounding = _column(mean, names, "--mean")
    spreads, spread_rounding = _column(sd or se or (), names, "--sd" if se is None else "--se")
    return Published(
        names,
        None,
        means,
        spreads,
        None if n is None else per_class(n, names, "--n")[:, None],
        "sd" if se is None else "se",
        np.array([mean_rounding, spread_rounding]),
    )


def _column(texts: Sequence[str], names: Sequence[Hashable], option: str) -> tuple[Floats, Floats]:
    """A number for each class, and how much each may have been rounded."""
    try:
        numbers = [float(text) for text in texts]
    except ValueError:
        raise InputError(f"{option} takes numbers; got {' '.join(texts)!r}.") from None
    values = per_class(numbers, names, option)
    rounding = np.array(list(map(half_unit, map(str, texts), numbers, strict=True)))
    return values[:, None], rounding[:, None]
