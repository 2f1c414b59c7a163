"""Means and spreads that were typed as options."""

from collections.abc import Hashable

from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError
from cantelli.model.labels import per_class
from cantelli.model.names import as_names
from cantelli.model.published import Published


def typed_table(
    mean: list[float] | None,
    sd: list[float] | None,
    se: list[float] | None,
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

    def column(values: list[float] | None, option: str) -> Floats:
        return per_class(values, names, option)[:, None]

    return Published(
        names,
        None,
        column(mean, "--mean"),
        column(sd, "--sd") if se is None else column(se, "--se"),
        None if n is None else column(n, "--n"),
        "sd" if se is None else "se",
    )
