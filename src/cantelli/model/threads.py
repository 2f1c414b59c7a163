"""Keeping BLAS to one thread, while threads of our own have the cores."""

import threading
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

# Up to this many features, copying or parsing rows costs as much as their products.
NARROW = 300


def one_blas_thread(width: int) -> AbstractContextManager[object]:
    """Between small products, BLAS's idle threads spin on the cores that ours need."""
    return _LIMIT if width <= NARROW else nullcontext()


class _SharedLimit:
    """The setting is the whole process's, so the first job sets it and the last restores it."""

    def __init__(self) -> None:
        self._lock, self._jobs = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._jobs:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._limit.restore_original_limits()

    @cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController  # short jobs need not wait for this

        return ThreadpoolController()


_LIMIT = _SharedLimit()
