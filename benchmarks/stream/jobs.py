"""`assay stream` in a process of its own, seen from outside as an operator sees it."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import psutil
from kafka.errors import KafkaError

_PATIENCE_SECONDS = 120


def wait_for(condition: Callable[[], object]) -> None:
    """A broker that has just started answers with errors for a while."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        with suppress(KafkaError):
            if condition():
                return
        if time.monotonic() > deadline:
            raise TimeoutError("the job makes no progress")
        time.sleep(0.1)


class Job:
    def __init__(self, options: Sequence[str]) -> None:
        # A new store each time: posts that one already has cost nothing to store.
        self._folder = tempfile.TemporaryDirectory()
        store = ["--db", f"{self._folder.name}/assay.db"]
        self._command = [sys.executable, "-m", "assay_cli", "stream", *options, *store]
        self.log: list[dict[str, Any]] = []
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()
        self._follower.join()
        self._folder.cleanup()

    def start(self) -> None:
        self._pids: dict[str, int] = {}
        self.process = subprocess.Popen(self._command, stderr=subprocess.PIPE, text=True)
        self._follower = threading.Thread(target=self._follow, args=[self.process], daemon=True)
        self._follower.start()

    def kill(self) -> None:
        """SIGKILL, to every process of the job."""
        parent = psutil.Process(self.process.pid)
        for process in [parent, *parent.children()]:
            process.kill()
        self.process.wait()
        self._follower.join()

    def workers(self) -> dict[str, psutil.Process]:
        """Those that are alive and have connected, by name."""
        if self.process.poll() is not None:
            raise RuntimeError(f"the job has ended: {self.log[-1:]}")
        parent = psutil.Process(self.process.pid)
        alive = {process.pid: process for process in [parent, *parent.children()]}
        return {name: alive[pid] for name, pid in self._pids.copy().items() if pid in alive}

    def _follow(self, process: subprocess.Popen[str]) -> None:
        for text in process.stderr or ():
            line: dict[str, Any] = (
                json.loads(text) if text.startswith("{") else {"event": "raw", "message": text}
            )
            self.log.append(line)
            if line.get("event") == "connected":
                self._pids[line["worker"]] = line["pid"]
