"""Counts and truth values, as spreadsheets and data frames write them."""

import re

from assay.errors import InputError
from assay.item import MAX_COUNT

MISSING = frozenset(("", "-", "n/a", "na", "nan", "none", "null", "#n/a", "<na>", "nat"))

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "1", "1.0", "t", "y"), True),
    **dict.fromkeys(("false", "no", "0", "0.0", "f", "n"), False),
}
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'\u2019\s])\d{3}(?:\1\d{3})*(?P<zeros>(?!\1)[.,]0+)?")
_WHOLE_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")


def read_count(cell: str) -> int | None:
    """A count is whole, so 1.234 is over a thousand. Platforms write -1 for one that is unknown."""
    if cell.isdecimal() and len(cell) < 16:
        return int(cell)
    if _WHOLE_OR_THOUSANDS.fullmatch(cell):
        raise InputError(f"{cell} may be {cell[:-4]} or {cell[:-4]}000. Write it with digits alone")
    if grouped := _GROUPED.fullmatch(cell):
        digits = cell.removesuffix(grouped["zeros"] or "").replace(grouped[1], "")
    else:
        digits = cell.replace(",", ".")
    try:
        count = float(digits)
    except ValueError:
        count = float("nan")
    if not count.is_integer() or not -1 <= count <= MAX_COUNT:
        raise InputError(f"expected a count such as 1200, got {cell[:40]!r}")
    return None if count < 0 else int(count)


def read_truth(cell: str) -> bool:
    if (truth := _TRUTHS.get(cell.lower())) is None:
        raise InputError(f"expected true or false, got {cell[:40]!r}")
    return truth
