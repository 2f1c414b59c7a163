"""Writing a file whole, or not at all."""

import os
import shutil
import signal
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cantelli.io.files import PathLike
from cantelli.model.errors import InputError


def write_atomically(path: PathLike, chunks: Iterable[bytes]) -> None:
    """Write beside ``path``, then rename. A link is followed, and permissions are kept."""
    name, target = os.fspath(path), Path(os.path.realpath(path))
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"can't write {name!r}: it is a folder or a device. Name a file.")
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with _removed_afterwards(draft):
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InputError(f"can't write {name!r}: {error.strerror}. Nothing was changed.") from None


@contextmanager
def _removed_afterwards(draft: Path) -> Iterator[None]:
    """Even on SIGTERM, which by default ends Python with no cleaning up."""

    def terminate(number: int, frame: object) -> None:
        draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        unhandled = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
        if unhandled and threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, terminate))
        stack.callback(draft.unlink, missing_ok=True)
        yield
