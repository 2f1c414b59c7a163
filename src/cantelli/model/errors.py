"""Every exception that Cantelli raises on purpose."""

from collections.abc import Iterable


class CantelliError(Exception):
    """Base of all of Cantelli's errors."""


class InputError(CantelliError, ValueError):
    """An argument or a file can't be used. The message gives the cause and the remedy."""


class MomentError(InputError):
    """No distribution has these moments, or too few rows stand behind them."""


class ProofError(CantelliError, ValueError):
    """A certificate or a witness does not prove the value that it comes with."""


def quoted(names: Iterable[object], *, most: int = 12) -> str:
    """List names in a message. ``repr`` keeps control characters out of the terminal."""
    texts = [repr(name) for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * int(number != 1)}"
