"""Records to verdicts and dead letters. It knows nothing of brokers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from assay import Scorer, Verdict
from assay.errors import InputError
from assay.formats.messages import read_message
from assay.limits import check_size


class Record(Protocol):
    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes | None]]


class Outcome(NamedTuple):
    """Records in neither list had nothing to score: notices, keep-alives and tombstones."""

    verdicts: list[tuple[Record, Verdict]]
    dead_letters: list[tuple[Record, InputError]]


def process(scorer: Scorer, records: Sequence[Record]) -> Outcome:
    readable, items, dead_letters = [], [], []
    for record in records:
        if not record.value or record.value.isspace():
            continue
        try:
            check_size(record.value)
            if item := read_message(record.value):
                readable.append(record)
                items.append(item)
        except InputError as error:
            dead_letters.append((record, error))
    return Outcome(list(zip(readable, scorer.score(items), strict=True)), dead_letters)
