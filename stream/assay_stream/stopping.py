"""A request to stop, which work looks at between its batches."""

import signal
import time
from typing import Self

_GLANCE_SECONDS = 0.05


class Stop:
    """Not a `threading.Event`, whose lock a signal handler could find held by its own thread."""

    is_requested = False

    @classmethod
    def on_signals(cls) -> Self:
        """SIGTERM or Ctrl-C requests it. A second one ends the process at once."""
        stop = cls()

        def request(number: int, _: object) -> None:
            stop.is_requested = True
            signal.signal(number, signal.SIG_DFL)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, request)
        return stop

    def sleep(self, seconds: float) -> None:
        """Wake early when a stop is requested."""
        deadline = time.monotonic() + seconds
        while not self.is_requested and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, _GLANCE_SECONDS))
