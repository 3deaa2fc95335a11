"""Jobs that repeat in the background, each in a thread of its own."""

import logging
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial

from assay import AssayError
from assay_store.errors import StoreError

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_TRIES = 5


def cause_of(error: Exception) -> str:
    """The message of an error that Assay did not raise may quote a post, so it gives its place."""
    if isinstance(error, AssayError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.filename}, line {frame.lineno}"


class Chores:
    """A job that fails is tried again. Its failure is logged once, and so is its recovery."""

    def __init__(self) -> None:
        self.closing = threading.Event()
        self._threads: list[threading.Thread] = []
        # An outage of the database fails every job, and is one piece of news.
        self._news: dict[str, str] = {}
        self._lock = threading.Lock()

    def start(self, name: str, job: Callable[[], object], every: float | None = None) -> None:
        """Every so many seconds until `closing` is set, or else once."""

        def repeat(seconds: float) -> None:
            pause = seconds
            while not self.closing.wait(pause):
                is_done = self._attempt(name, job)
                pause = seconds if is_done else min(seconds, _SECONDS_BETWEEN_TRIES)

        work = partial(self._attempt, name, job) if every is None else partial(repeat, every)
        thread = threading.Thread(target=work, name=f"assay: {name}", daemon=True)
        with self._lock:
            thread.start()
            self._threads = [thread, *filter(threading.Thread.is_alive, self._threads)]

    def is_failing(self, name: str) -> bool:
        return name in self._news

    def join(self, seconds: float) -> None:
        """A job that waits on a database which is down must not hold up an exit."""
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _attempt(self, name: str, job: Callable[[], object]) -> bool:
        try:
            job()
        except Exception as error:
            subject = "the database" if isinstance(error, StoreError) else name
            with self._lock:
                if subject not in self._news.values():
                    log.error("Scoring goes on, but %s failed: %s.", name, cause_of(error))
                self._news[name] = subject
            return False
        with self._lock:
            if (ended := self._news.pop(name, None)) and ended not in self._news.values():
                log.info("%s works again.", ended.capitalize())
        return True
