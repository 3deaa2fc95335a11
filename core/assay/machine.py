"""The cores and the memory that this process may use, which in a container are not the host's."""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """A quota is rounded down, since a process that goes past it is paused."""
    # Version 2 of control groups has one file for both numbers, and version 1 has two.
    quotas = [_numbers(folder / "cpu.max") for folder in _groups("")] + [
        _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        for folder in _groups("cpu")
    ]
    shares = [quota[0] // quota[1] for quota in quotas if quota[1:]]
    return max(1, min([os.process_cpu_count() or 1, *shares]))


def usable_memory() -> float:
    """In bytes. Infinite where the system does not say."""
    files = [folder / "memory.max" for folder in _groups("")]
    files += [folder / "memory.limit_in_bytes" for folder in _groups("memory")]
    limits = [limit for file in files for limit in _numbers(file)]
    if hasattr(os, "sysconf"):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min(limits, default=math.inf)


def _groups(controller: str) -> Iterator[Path]:
    """This process's control group and those above it, since the limit of each one holds."""
    for line in _text(_OWN_GROUPS).splitlines():
        _, controllers, name = line.split(":", 2)
        if controller in controllers.split(","):
            own = PurePosixPath(name.lstrip("/"))
            yield from (_GROUPS / controller / group for group in (own, *own.parents))


def _numbers(file: Path) -> list[int]:
    """`max` and `-1`, which stand for no limit, are left out."""
    return [int(word) for word in _text(file).split() if word.isdigit()]


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
