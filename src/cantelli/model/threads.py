"""Keeping BLAS to one thread, while threads of our own have the cores."""

import threading
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

# Up to this many features, copying or parsing rows costs as much as their products.
NARROW = 300


def one_blas_thread(wanted: bool = True) -> AbstractContextManager[object]:
    """Between small products, BLAS's idle threads spin on the cores that ours need.

    The setting is the whole process's, and jobs that overlap could not restore it. So only the
    main thread changes it.
    """
    if wanted and threading.current_thread() is threading.main_thread():
        limit: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
        return limit
    return nullcontext()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController  # short jobs need not wait for this

    return ThreadpoolController()
