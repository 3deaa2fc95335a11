"""Starts, weighs and pauses the processes that are timed."""

import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import environ
from pathlib import Path
from typing import NamedTuple

import psutil

ASSAY = (sys.executable, "-m", "assay_cli")
# For a peer with a process on each core, whose libraries would each start a pool as well.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
READY = b'{"id": "0", "text": "Is the server ready to score this post?"}'
_START_SECONDS = 180
_STOP_SECONDS = 10
# Weighing takes milliseconds from the cores of what is weighed, so it soon slows to this.
_WEIGHING_SECONDS = 0.4
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server(NamedTuple):
    """`url` is where it scores. `start_seconds` is the time to its first verdict."""

    url: str
    pid: int
    start_seconds: float


class Finished(NamedTuple):
    """A command that has ended, with its lines of output and the peaks of its memory."""

    seconds: float
    lines: list[bytes]
    memory_mb: float
    largest_mb: float


def family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    return []


def memory_mb(*pids: int) -> float:
    """Of these processes and their descendants. A page that several share is divided among them."""
    total = 0
    for process in {member for pid in pids for member in family(pid)}:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def largest_mb(pid: int) -> float:
    """The most that any one process of the family has had resident, shared pages included."""
    peaks = [0]
    for process in family(pid):
        with suppress(OSError):
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peaks += [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
    return max(peaks) * 1024 / 1e6


def set_paused(pid: int, paused: bool) -> None:
    """A server that polls while it waits would take time from the one whose turn it is."""
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            (process.suspend if paused else process.resume)()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def post(url: str, body: bytes) -> bytes:
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with _DIRECT.open(request, timeout=60) as response:
        return bytes(response.read())


@contextmanager
def serving(
    command: Sequence[object], path: str, scratch: Path, env: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Runs the command with `--port`, in an empty ASSAY_HOME, until it scores a post at `path`."""
    port = free_port()
    url, log = f"http://127.0.0.1:{port}{path}", scratch / f"server-{port}.log"
    own = {**environ, "ASSAY_HOME": str(scratch / f"home-{port}"), **(env or {})}
    started = time.perf_counter()
    with log.open("wb") as output:
        words = [*map(str, command), "--port", str(port)]
        process = subprocess.Popen(words, stdout=output, stderr=output, env=own)
    try:
        while not _answers(url):
            if process.poll() is not None or time.perf_counter() - started > _START_SECONDS:
                raise RuntimeError(f"{' '.join(words)} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.02)
        yield Server(url, process.pid, time.perf_counter() - started)
    finally:
        members = family(process.pid)
        set_paused(process.pid, False)
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_SECONDS)
        for member in members:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def finished(
    command: Sequence[object], scratch: Path, env: Mapping[str, str] | None = None
) -> Finished:
    """Runs the command in an empty ASSAY_HOME, with its output going to a file."""
    own = {**environ, "ASSAY_HOME": str(scratch / "home"), **(env or {})}
    peaks, ended = [(0.0, 0.0)], threading.Event()

    def weigh(pid: int) -> None:
        while not ended.wait(min(0.02 * len(peaks), _WEIGHING_SECONDS)):
            peaks.append((memory_mb(pid), largest_mb(pid)))

    started = time.perf_counter()
    with (
        (path := scratch / "output").open("wb") as output,
        subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=subprocess.PIPE, env=own
        ) as process,
    ):
        (weigher := threading.Thread(target=weigh, args=(process.pid,), daemon=True)).start()
        errors = process.communicate()[1].decode(errors="replace")
        seconds = time.perf_counter() - started
    ended.set()
    weigher.join()
    if process.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{errors[-2000:]}")
    together, largest = map(max, zip(*peaks, strict=True))
    return Finished(seconds, path.read_bytes().splitlines(), together, largest)


def _answers(url: str) -> bool:
    try:
        return bool(post(url, READY))
    except OSError:
        return False
