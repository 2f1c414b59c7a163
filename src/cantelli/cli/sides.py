"""Which classes are negative and which positive, by ``--negative`` and ``--positive``."""

from collections.abc import Hashable, Sequence

from cantelli.cli.options import parse_label
from cantelli.model.errors import InputError, quoted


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


def one_or_two_classes(
    labels: Sequence[Hashable], negative: str | None, positive: str | None
) -> tuple[Hashable, ...]:
    """The negative class of some moments and, unless it is to stand alone, the positive one."""
    if positive is None and (len(labels) == 1 or (negative is not None and len(labels) > 2)):
        return (labels[0] if negative is None else parse_label(negative, labels, "--negative"),)
    return two_classes(labels, negative, positive)


def pooled_classes(
    labels: Sequence[Hashable], negative: str | None, positive: str | None
) -> tuple[tuple[Hashable, ...], tuple[Hashable, ...]]:
    """The negative classes of a table and the positive ones. A side left unnamed is the rest."""
    if len(labels) < 2:
        raise InputError(
            f"the scores are of only one class, {labels[0]!r}, and a detection rate needs two. "
            "If every row is negative, leave out --label."
        )
    if negative is None and positive is None:
        raise InputError(f"say which of {quoted(labels)} to detect, with --positive.")
    if negative is not None and positive is not None:
        first, second = two_classes(labels, negative, positive)
        return (first,), (second,)
    named = parse_label(negative or positive, labels, "--negative" if negative else "--positive")
    rest = tuple(each for each in labels if each != named)
    return ((named,), rest) if negative else (rest, (named,))
