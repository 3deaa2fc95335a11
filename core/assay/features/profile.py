"""What an account looks like: age, verification, how complete it is, and the shape of its handle.

Location, time zone and language are not read, since they stand in for nationality.
"""

import string

import numpy as np

from assay.arrays import Floats
from assay.features.author import AuthorFeatures, Row, account_days
from assay.item import Author, Item

# Beyond what platforms allow. A network extrapolates wildly from values that it never saw.
_LONGEST_DESCRIPTION = 300
_LONGEST_HANDLE = 30
_OLDEST_DAYS = 20 * 365


class Profile(AuthorFeatures, frozen=True, tag="profile"):
    def row(self, item: Item, author: Author) -> Row | None:
        description, name, verified = author.description, author.screen_name, author.verified
        if verified is None and author.created_at is None and description is None and not name:
            return None
        # In this order, NaN stays NaN.
        days = min(account_days(item, author), _OLDEST_DAYS)
        return (days, days / 365, verified, *_description(description), *_handle(name))

    def columns(self, rows: Floats) -> Floats:
        rows[:, 0] = np.log1p(rows[:, 0])
        return rows


def _description(text: str | None) -> Row:
    if text is None:
        return (None,) * 5
    # What Python and pandas write to a file for an empty description.
    text = "" if text in ("None", "nan") else text[:_LONGEST_DESCRIPTION].strip()
    return bool(text), len(text) / 100, "http" in text or "_URL_" in text, "@" in text, "#" in text


def _handle(name: str | None) -> Row:
    if not name:
        return (None,) * 4
    name = name.removeprefix("@")[:_LONGEST_HANDLE]
    # Platforms suggest a name followed by digits, and throwaway accounts keep it.
    trailing_digits = len(name) - len(name.rstrip(string.digits))
    return len(name) / 10, min(trailing_digits, 8) / 4, "_" in name, name.islower()
