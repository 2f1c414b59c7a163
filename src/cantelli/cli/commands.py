"""Parsing the command line, and running the command that it names."""

import importlib
import re
from collections.abc import Sequence

from cyclopts import App, Parameter

from cantelli import __version__

_COMMANDS = ("audit", "bound", "threshold", "summarize", "reproduce")


def run_command(given: Sequence[str]) -> int:
    """Return 1 if the command has a gate that failed, and otherwise 0."""
    # The parser would take the prior of class -1, -1=0.9, for an option. No name minds a space.
    words = [f" {word}" if re.match(r"-[\d.]+=", word) else word for word in given]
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
        app.command(getattr(importlib.import_module(f"cantelli.cli.{name}"), name))
    return int(app(words, exit_on_error=False, print_error=False) or 0)
