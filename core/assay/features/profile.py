"""What an account looks like: age, verification, how complete it is, and the shape of its handle.

Location, time zone and language are not read, since they stand in for nationality.
"""

import string
from collections.abc import Sequence

import numpy as np

from assay.arrays import Floats
from assay.features.author import AuthorFeatures, account_days
from assay.item import Author, Item

# Beyond what platforms allow. A network extrapolates wildly from values that it never saw.
_LONGEST_DESCRIPTION = 300
_LONGEST_HANDLE = 30
_OLDEST_DAYS = 20 * 365


class Profile(AuthorFeatures, frozen=True, tag="profile"):
    def applies(self, author: Author) -> bool:
        return not (
            author.verified is None
            and author.created_at is None
            and author.description is None
            and not author.screen_name
        )

    def columns(self, items: Sequence[Item], authors: Sequence[Author]) -> Floats:
        days = np.minimum(account_days(items, authors), _OLDEST_DAYS)
        rest = [
            (author.verified, *_description(author.description), *_handle(author.screen_name))
            for author in authors
        ]
        return np.column_stack([np.log1p(days), days / 365, np.array(rest, np.float64)])


def _description(text: str | None) -> tuple[float | None, ...]:
    if text is None:
        return (None,) * 5
    # What Python and pandas write to a file for an empty description.
    text = "" if text in ("None", "nan") else text[:_LONGEST_DESCRIPTION].strip()
    return bool(text), len(text) / 100, "http" in text or "_URL_" in text, "@" in text, "#" in text


def _handle(name: str | None) -> tuple[float | None, ...]:
    if not name:
        return (None,) * 4
    name = name.removeprefix("@")[:_LONGEST_HANDLE]
    # Platforms suggest a name followed by digits, and throwaway accounts keep it.
    trailing_digits = len(name) - len(name.rstrip(string.digits))
    return len(name) / 10, min(trailing_digits, 8) / 4, "_" in name, name.islower()
