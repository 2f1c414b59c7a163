"""The command line. Exit status: 0 done, 1 gate failed, 2 bad input."""

import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from cantelli import CantelliError, __version__
from cantelli.report.words import printable

app = App(
    name="cantelli",
    help="Given the means and covariances of the classes, how often can a classifier be wrong?",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for command in ("audit", "bound", "threshold", "summarize", "reproduce"):
    app.command(f"cantelli.cli.{command}:{command}")  # each loads only when it is called


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may not fit the console
    try:
        status = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (CantelliError, CycloptsError) as error:
        print(f"error: {printable(error)}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flush fails
        return 141
    return int(status or 0)
