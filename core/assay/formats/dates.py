"""Dates in the spellings that leave no doubt which number is the month."""

from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from assay.errors import InputError

EXPECTED_DATE = "expected a date and time such as 2026-05-01T09:30:00Z"


def read_moment(text: str | None, field: str) -> datetime | None:
    """ISO 8601, with or without a time, or a date as Twitter and mail write it."""
    if text is None or not text.strip():
        return None
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip())
    try:
        # Unlike strptime, this reads English day and month names in every locale.
        return parsedate_to_datetime(text)
    except (ValueError, OverflowError) as error:
        raise InputError(EXPECTED_DATE, field) from error
