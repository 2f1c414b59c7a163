"""Keeping BLAS to one thread, while threads of our own have the cores."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

# Up to this many features, copying or parsing rows costs as much as their products.
NARROW = 300


def one_blas_thread(width: int) -> AbstractContextManager[object]:
    """Between small products, BLAS's idle threads spin on the cores that ours need."""
    return _controller().limit(limits=1, user_api="blas") if width <= NARROW else nullcontext()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController  # short jobs need not wait for this

    return ThreadpoolController()
