"""Results to standard output or a page, and notes to standard error."""

import contextlib
import inspect
import json
import os
import shlex
import sys
import tempfile
import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_origin

from cantelli.io.files import STDIN, file_identity
from cantelli.model.errors import InputError
from cantelli.report.words import printable

if TYPE_CHECKING:
    from cantelli.report.html import Page


def show(
    to_dict: Callable[[], dict[str, Any]],
    to_text: Callable[[], str],
    notes: Sequence[str],
    *,
    as_json: bool,
) -> None:
    for note in notes:
        tell(f"note: {note}")
    if as_json:
        import msgspec  # the standard library indents in pure Python, for seconds on a long table

        print(msgspec.json.format(json.dumps(to_dict() | {"notes": notes}), indent=2), flush=True)
    else:
        print(to_text(), flush=True)


def tell(message: str) -> None:
    """To standard error: in 80 columns on a terminal, and on one line for a log."""
    text = printable(message)
    if sys.stderr.isatty():
        text = textwrap.fill(text, 80, subsequent_indent="  ", break_on_hyphens=False)
    print(text, file=sys.stderr)


def check_output(path: Path | None, option: str, *sources: Path | None) -> None:
    """Refuse, before the work, a path that can't be written or would replace an input."""
    if path is None:
        return
    if str(path) == STDIN or (os.path.exists(path) and not os.path.isfile(path)):
        raise InputError(f"{option} needs the name of a file; got {str(path)!r}.")
    if os.path.exists(path) and file_identity(path) in map(file_identity, filter(None, sources)):
        raise InputError(f"{option} {str(path)!r} would replace the input. Name another file.")
    try:
        with contextlib.suppress(FileNotFoundError):
            path.stat()  # finds a name that is too long
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise InputError(
            f"can't write {str(path)!r}: {error.strerror}. Give {option} a file in a folder that "
            "exists, and that you can write to."
        ) from None


def write_page(page: Page, path: Path) -> None:
    page.written(path)
    tell(f"Wrote {path}.")


def command_line(command: Callable[..., object], values: Mapping[str, Any]) -> str:
    """The call that repeats a run, from the values of a command's parameters."""
    words = ["cantelli", command.__name__]
    for name, parameter in inspect.signature(command).parameters.items():
        value, option = values[name], f"--{name.removeprefix('as_').replace('_', '-')}"
        if value == parameter.default:
            continue
        if parameter.kind is parameter.POSITIONAL_ONLY:
            words.append(str(value))
        elif value is True:
            words.append(option)
        elif isinstance(value, list) and get_origin(parameter.annotation) is Annotated:
            words += [option, *map(_typed, value)]
        else:
            for each in map(_typed, value if isinstance(value, list) else [value]):
                words += [f"{option}={each}"] if each.startswith("-") else [option, each]
    return shlex.join(words)


def _typed(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
