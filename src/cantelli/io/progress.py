"""A progress bar, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

type Advance = Callable[[float], None]

_PATIENCE = 0.5  # seconds: a quicker job shows nothing, and never loads rich


@contextmanager
def progress(title: str, total: float | None) -> Iterator[Advance]:
    """Give a function that advances the bar by so much of ``total``. The bar leaves no trace."""
    due, done = time.monotonic() + _PATIENCE, 0.0
    show: Advance | None = None

    def advance(amount: float) -> None:
        nonlocal done, show
        done += amount
        if show is None and time.monotonic() >= due and sys.stderr and sys.stderr.isatty():
            show = stack.enter_context(_bar(title, total))
        if show is not None:
            show(done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(title: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    _, *gauges = Progress.get_default_columns()
    heading, console = TextColumn("{task.description}", markup=False), Console(stderr=True)
    with Progress(heading, *gauges, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.update(task, completed=done)
