"""A progress bar, on a terminal only."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(title: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Give a function that advances the bar by so much of ``total``."""
    yield lambda amount: None
