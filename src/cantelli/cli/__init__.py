"""The command line. Exit status: 0 done, 1 gate failed, 2 bad input."""

import atexit
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from cantelli import CantelliError, __version__
from cantelli.cli.output import tell

_COMMANDS = ("audit", "bound", "threshold", "summarize", "reproduce")


def _app(words: Sequence[str]) -> App:
    app = App(
        name="cantelli",
        help="Given the means and covariances of the classes, how often can a classifier be "
        "wrong?\n\nTry `cantelli audit --example breast-cancer`.",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    # A command need not wait for the others to load.
    for name in [name for name in _COMMANDS if name in words[:1]] or _COMMANDS:
        app.command(getattr(importlib.import_module(f"{__name__}.{name}"), name))
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may not fit the console
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_RDONLY))  # a shell can close it
    # The parser would take the prior of class -1, -1=0.9, for an option. No name minds a space.
    given = sys.argv[1:] if arguments is None else arguments
    words = [f" {word}" if re.match(r"-[\d.]+=", word) else word for word in given]
    if arguments is None:  # the process is ours, and need not sweep its modules as it ends
        atexit.register(gc.freeze)
    try:
        status = _app(words)(words, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (CantelliError, CycloptsError) as error:
        tell(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:  # on a closed pipe or a full disk
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flush fails
        if isinstance(error, BrokenPipeError):
            return 141
        tell(f"error: can't finish: {error}.")
        return 2
    return int(status or 0)
