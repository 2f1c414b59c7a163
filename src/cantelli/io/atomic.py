"""Writing a file whole, or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from cantelli.model.errors import InputError


def write_atomically(path: str | os.PathLike[str], chunks: Iterable[bytes]) -> None:
    """Write beside ``path``, then rename. A link is followed, and permissions are kept."""
    name, target = os.fspath(path), Path(os.path.realpath(path))
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"can't write {name!r}: it is a folder or a device. Name a file.")
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"can't write {name!r}: {error.strerror}. Nothing was changed.") from None
