"""Results to standard output, and notes to standard error."""

import json
import sys
from collections.abc import Callable, Sequence
from typing import Any

import msgspec


def show(
    to_dict: Callable[[], dict[str, Any]],
    to_text: Callable[[], str],
    notes: Sequence[str],
    *,
    as_json: bool,
) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
    if as_json:
        # The standard library indents in pure Python, which takes seconds for a long table.
        print(msgspec.json.format(json.dumps(to_dict() | {"notes": notes}), indent=2), flush=True)
    else:
        print(to_text(), flush=True)
