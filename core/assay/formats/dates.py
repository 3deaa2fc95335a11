"""Dates in the spellings that leave no doubt which number is the month."""

import re
from datetime import datetime
from email.utils import parsedate_to_datetime

from assay.errors import InputError

EXPECTED_DATE = "expected a date and time such as 2026-05-01T09:30:00Z"

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH_NUMBERS = {name: f"{number:02}" for number, name in enumerate(_MONTHS, 1)}
_TWITTER = re.compile(rf"\w{{3}} ({'|'.join(_MONTHS)}) (\d\d) (\S{{8}}) \+0000 (\d{{4}})")


def read_moment(text: str | None, field: str) -> datetime | None:
    """ISO 8601, with or without a time, or a date as Twitter and mail write it."""
    if text is None or not text.strip():
        return None
    # Every tweet has two of these, and the mail parser would take a third of its reading time.
    if parts := _TWITTER.fullmatch(text):
        text = f"{parts[4]}-{_MONTH_NUMBERS[parts[1]]}-{parts[2]}T{parts[3]}Z"
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        pass
    try:
        # Unlike strptime, this reads English day and month names in every locale.
        return parsedate_to_datetime(text)
    except (ValueError, OverflowError, IndexError) as error:
        raise InputError(EXPECTED_DATE, field) from error
