"""Keeping the linear algebra library to one thread while pictures are worked on side by side."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np

_lock, _limit, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last thread to leave lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    # Once glibc has seen a large block freed, it reuses memory for arrays up to that size instead of mapping fresh
    # pages for each, which otherwise takes a third of the time.
    np.empty(30_000_000, np.uint8)
    return ThreadpoolController()
