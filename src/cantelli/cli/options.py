"""Options that several commands share."""

from collections.abc import Hashable, Sequence
from typing import Annotated, Literal

from cyclopts import Parameter

from cantelli.io.spelling import loosely
from cantelli.model.errors import InputError, quoted
from cantelli.model.labels import Priors
from cantelli.model.names import as_names

Several = Annotated[list[str] | None, Parameter(consume_multiple=True)]
Numbers = Annotated[list[float] | None, Parameter(consume_multiple=True)]
Flag = Annotated[bool, Parameter(show_default=False)]
Json = Annotated[bool, Parameter(name="--json", show_default=False)]
Decimal = Annotated[Literal[".", ","] | None, Parameter(show_choices=False)]


def parse_priors(tokens: Sequence[str] | None, labels: Sequence[Hashable]) -> Priors:
    """``--priors``: nothing, "equal", numbers in label order, or LABEL=NUMBER pairs."""
    if not tokens:
        return None
    if list(tokens) == ["equal"]:
        return "equal"
    try:
        if not all("=" in token for token in tokens):
            return [float(part) for part in (tokens[0].split(",") if len(tokens) == 1 else tokens)]
        pairs = [(name, float(value)) for name, value in (t.rsplit("=", 1) for t in tokens)]
    except ValueError:
        raise InputError(
            "--priors takes 'equal', numbers such as 0.9 0.1, or LABEL=NUMBER for each class "
            f"or all but one; got {' '.join(tokens)!r}."
        ) from None
    named = [parse_label(name, labels, "--priors") for name, _ in pairs]
    as_names(named, len(named), "the classes of --priors")
    return {label: value for label, (_, value) in zip(named, pairs, strict=True)}


def parse_label(
    text: str | None, labels: Sequence[Hashable], option: str, *, kind: str = "class"
) -> Hashable:
    """The class that an option names, in any case or as any spelling of its number."""
    if text is None:
        return None
    for spelling in (str, loosely):
        matches = [label for label in labels if spelling(label) == spelling(text)]
        if len(matches) == 1:
            return matches[0]
    raise InputError(f"{option} names no {kind} {text!r}; choose among {quoted(labels)}.")


def refuse_unused(reason: str, **options: object) -> None:
    """Refuse options that would otherwise be ignored in silence."""
    if given := [
        f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None
    ]:
        raise InputError(f"{' and '.join(given)} can't be used {reason}.")
