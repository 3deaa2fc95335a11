"""Failures that a user can act on. Each message says what to do next."""


class AssayError(Exception):
    """The base of every error that Assay raises on purpose."""


class InputError(AssayError, ValueError):
    """Input that cannot be read. `field` is the path of the value at fault, when there is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.field = field


class MalformedError(InputError):
    """Input that is not valid JSON or UTF-8, so that no field can be named."""


class TooLargeError(InputError):
    """Input past one of the limits in `assay.limits`."""


class BundleError(AssayError):
    """A bundle that is missing, damaged or of a newer format."""


class DeviceError(AssayError):
    """A device that cannot be used, or that failed while scoring. No item is at fault."""

    @property
    def cause(self) -> str:
        """The first sentence, without the remedy."""
        return str(self).partition(". ")[0]
