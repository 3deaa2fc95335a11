"""Why a caller was not let in."""

import math

from assay import AssayError


class UnauthorizedError(AssayError):
    """The credentials are missing or wrong."""


class ThrottledError(AssayError):
    def __init__(self, what: str, seconds: float) -> None:
        self.seconds = math.ceil(seconds)
        super().__init__(f"too many {what}. Try again in {self.seconds} s")
