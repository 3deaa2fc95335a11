"""The tables that hold the audit's figures."""

from typing import TypeAlias

from msgspec import Struct

from assay.intervals import Figure

# None where the rows cannot give the figure.
Cell: TypeAlias = Figure | int | None


class Table(Struct, frozen=True):
    title: str
    method: str
    rows: dict[str, dict[str, Cell]]
