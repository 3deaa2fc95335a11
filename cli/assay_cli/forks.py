"""Shares work among copies of this process, since Python's threads take turns at most of it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from typing import Any

from assay import AssayError
from assay.parallel import map_in_order

# A copy inherits what it is to do, and the loaded model with it. Neither could be pickled.
_inherited: list[Callable[[Any], Any]] = []


def can_fork() -> bool:
    """A copy gets the locks of other threads, and not the threads. On macOS it may crash."""
    return sys.platform == "linux" and threading.active_count() == 1


def in_forks[T, R](work: Callable[[T], R], tasks: Iterator[T], workers: int) -> Iterator[R]:
    """As `map_in_order`. Tasks and results are pickled."""
    _inherited[:] = [work]
    try:
        yield from map_in_order(_work, tasks, workers, _pool_of)
    except BrokenExecutor as error:
        raise AssayError(
            "a worker was killed, perhaps for want of memory. Try again with fewer --workers"
        ) from error


def _work(task: Any) -> Any:
    return _inherited[0](task)


def _pool_of(size: int) -> Executor:
    return ProcessPoolExecutor(size, multiprocessing.get_context("fork"), _follow_parent)


def _follow_parent() -> None:
    """The parent answers Ctrl-C. If it is killed, no copy waits for it for ever."""

    def end_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_it, daemon=True).start()
