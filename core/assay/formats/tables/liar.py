"""LIAR, which is published with no header."""

import re
from collections.abc import Iterable, Sequence

HEADER = (
    *("id", "rating", "statement", "subject", "speaker", "job", "state", "party"),
    *("barely true", "false", "half true", "mostly true", "pants on fire", "context"),
)
_ID = re.compile(r"\d+\.json")


def is_row(cells: Sequence[str]) -> bool:
    return len(cells) >= len(HEADER) and _ID.fullmatch(cells[0].strip()) is not None


def is_unquoted(lines: Iterable[str]) -> bool:
    """As published, its quotation marks are part of the text. Saved again, it is quoted as CSV."""
    rows = filter(is_row, (line.split("\t") for line in lines))
    return any('"' in cell and not cell.lstrip().startswith('"') for row in rows for cell in row)
