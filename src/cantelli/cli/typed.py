"""Means and spreads that were typed as options, and the two classes to compare."""

from collections.abc import Hashable, Sequence

from cantelli.cli.options import parse_label
from cantelli.model.arrays import Floats, as_names
from cantelli.model.errors import InputError, quoted
from cantelli.model.labels import per_class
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


def two_classes(
    labels: Sequence[Hashable], negative: str | None, positive: str | None
) -> tuple[Hashable, Hashable]:
    """The negative class and the positive one. Of two, the second is positive by default."""
    if len(labels) < 2:
        raise InputError(f"there is only one class, {quoted(labels)}, and this needs two.")
    first = parse_label(negative, labels, "--negative")
    second = parse_label(positive, labels, "--positive")
    if first is not None and first == second:
        raise InputError(f"--positive and --negative both name class {first!r}.")
    others = [label for label in labels if label not in (first, second)]
    if len(labels) > 2 and None in (first, second):
        raise InputError(
            f"there are {len(labels)} classes: {quoted(labels)}. "
            "Choose two, with --positive and --negative."
        )
    return others[0] if first is None else first, others[-1] if second is None else second
