"""The command line's process: its standard streams and its exit status.

Python ends with status 1 on any uncaught exception, and here 1 means that the gate failed. So this
module imports only what can't fail, and all else loads inside `main`.
"""

import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

from cantelli.model.errors import CantelliError

BAD_INPUT = 2
INTERNAL_FAULT = 70  # EX_SOFTWARE in sysexits.h
# As a shell reports a signal: 128 plus its number.
INTERRUPTED = 130
BROKEN_PIPE = 141


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # the process is ours, and need not sweep its modules as it ends
        atexit.register(gc.freeze)
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return _end(BROKEN_PIPE, "")
    except SystemExit as stop:  # cyclopts exits on Ctrl-C, and rich with 1 on a broken pipe
        return INTERRUPTED if stop.code == INTERRUPTED else _end(BROKEN_PIPE, "")
    except OSError as error:
        return _end(BAD_INPUT, f"error: can't finish: {error}.\n")
    except MemoryError:
        return _end(BAD_INPUT, "error: out of memory. Use fewer features or classes.\n")
    except BaseException:  # a panic in a library written in Rust is no Exception
        advice = "error: this is a fault in Cantelli or its installation, not a failed gate.\n"
        return _end(INTERNAL_FAULT, traceback.format_exc() + advice)


def _run(words: Sequence[str]) -> int:
    # A stream that the shell has closed is None.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w", errors="ignore")  # noqa: SIM115
    if sys.stdout is None:
        raise OSError("standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may not fit the console

    from cyclopts import CycloptsError

    from cantelli.cli.commands import run_command
    from cantelli.cli.output import tell

    try:
        status = run_command(words)
    except (CantelliError, CycloptsError) as error:
        tell(f"error: {error}")
        return BAD_INPUT
    sys.stdout.flush()
    return status


def _end(status: int, message: str) -> int:
    """Write a last message, to streams that may be broken."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, message)):
        if stream is None:
            continue
        try:
            stream.write(text)
            stream.flush()
        except OSError, ValueError:
            # Python would flush it again at exit, fail, and replace the status by 120.
            with suppress(OSError):
                stream.close()
    return status
