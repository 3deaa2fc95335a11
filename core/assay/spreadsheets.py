"""Keeps users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")


def inert(cell: object) -> object:
    """A text that would start a formula gets an apostrophe before it. Numbers stay numbers."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """Every text is quoted, since some spreadsheets also split at semicolons and tabs."""
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
    return out.getvalue()
