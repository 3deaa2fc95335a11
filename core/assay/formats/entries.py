"""What reading a file gives, besides items."""

from typing import NamedTuple

from assay.errors import InputError
from assay.item import Item


class Rejected(NamedTuple):
    """An entry that could not be read, and where it is."""

    place: str
    error: InputError

    def __str__(self) -> str:
        return f"{self.place}: {self.error}"


class Origin(NamedTuple):
    """Rows whose labels are read alike: one table, or the articles of one archive."""

    name: str
    # The column, element or field that holds the labels.
    label_column: str | None
    # The table's own name, which may stand in for a label column.
    file_name: str = ""


class Record(NamedTuple):
    """An item, with what its file says about it, as written there."""

    item: Item
    origin: Origin
    place: str
    label: str = ""
    split: str = ""
    group: str = ""
    # A publisher or an event, which serves as the group where there are enough of them.
    outlet: str = ""
    label_original: str = ""
