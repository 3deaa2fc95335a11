"""An allowance that refills at a steady rate. Its whole state is the time when it will be whole."""

from typing import NamedTuple


class Rate(NamedTuple):
    """`burst` at once, then one in every `seconds`."""

    burst: int
    seconds: float

    def wait(self, whole_at: float, now: float) -> float:
        return max(0, whole_at - now - (self.burst - 1) * self.seconds)

    def spend(self, whole_at: float, now: float) -> float:
        return max(whole_at, now) + self.seconds
