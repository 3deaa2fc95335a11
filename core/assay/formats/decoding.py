"""JSON to typed records, with errors that name the field."""

import re
from typing import TypeVar

import msgspec

from assay.errors import InputError, MalformedError

T = TypeVar("T")

_MISSING = re.compile(r"Object missing required field `(\w+)`")


def decode(raw: bytes | str | msgspec.Raw, record: type[T]) -> T:
    """Lax about spelling: `"12"` is a count, and `"true"` a truth value."""
    try:
        return msgspec.json.decode(raw, type=record, strict=False)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        raise _invalid(str(error)) from error
    except msgspec.DecodeError as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        raise MalformedError(
            f'not valid JSON ({cause}). An item looks like {{"text": "..."}}'
        ) from error
    except UnicodeError as error:
        raise MalformedError("not valid UTF-8. Save or send it as UTF-8") from error
    except RecursionError as error:
        raise MalformedError("JSON nested too deeply") from error


def _invalid(message: str) -> InputError:
    cause, _, path = message.partition(" - at `$")
    field = path.strip(".`")
    if missing := _MISSING.match(cause):
        return InputError("this field is required", f"{field}.{missing[1]}".lstrip("."))
    if "datetime" in cause:
        cause = "expected a date and time such as 2026-05-01T09:30:00Z"
    if field == "kind":
        cause = "expected 'post' or 'article'"
    # The message may quote the value, which can be of any length.
    return InputError(cause[0].lower() + cause[1:200], field or None)
