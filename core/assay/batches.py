"""Cuts any number of items into batches of bounded size."""

from collections.abc import Iterable, Iterator

from assay.item import Item
from assay.limits import BATCH_CHARS, BATCH_ITEMS


def batches(items: Iterable[Item], most_chars: int = BATCH_CHARS) -> Iterator[list[Item]]:
    """Close a batch once it has `BATCH_ITEMS` items, or `most_chars` characters."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += item.size
        if total >= most_chars or len(batch) == BATCH_ITEMS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
