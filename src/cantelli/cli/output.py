"""Results to standard output, and notes to standard error."""

import json
import sys
from collections.abc import Callable, Sequence
from typing import Any


def show(
    to_dict: Callable[[], dict[str, Any]],
    to_text: Callable[[], str],
    notes: Sequence[str],
    *,
    as_json: bool,
) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
    print(json.dumps(to_dict() | {"notes": notes}, indent=2) if as_json else to_text(), flush=True)
