"""Loads a server with wrk, in which each connection sends a request when its last is answered."""

import shutil
import subprocess
from pathlib import Path

import msgspec
from msgspec import Struct

_SCRIPT = Path(__file__).with_suffix(".lua")


class Load(Struct, frozen=True):
    """`verdicts` counts the 200s with a label and a score, `broken` the failures of a socket."""

    seconds: float
    sent: int
    verdicts: int
    statuses: dict[int, int]
    broken: int
    p50_ms: float
    p99_ms: float

    @property
    def rate(self) -> float:
        return self.verdicts / self.seconds

    @property
    def refused(self) -> int:
        return self.statuses.get(429, 0)

    @property
    def is_sound(self) -> bool:
        """Whether there were verdicts, and each other answer was a 429."""
        return not self.broken and 0 < self.verdicts == sum(self.statuses.values()) - self.refused


def load(url: str, bodies: Path, connections: int, seconds: int) -> Load:
    """Each line of `bodies` is one request. After the last, it starts again."""
    if not shutil.which("wrk"):
        raise RuntimeError("wrk is missing. Install it: apt-get install wrk")
    options = ["--threads=1", f"--connections={connections}", f"--duration={seconds}s"]
    command = ["wrk", *options, "--timeout=30s", f"--script={_SCRIPT}", url, "--", str(bodies)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return msgspec.json.decode(output.splitlines()[-1], type=Load)
