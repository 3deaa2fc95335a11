"""Cuts a sequence of any length into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from assay.limits import BATCH_CHARS, BATCH_ITEMS

T = TypeVar("T")


def batches(
    values: Iterable[T], size: Callable[[T], int], budget: int = BATCH_CHARS
) -> Iterator[list[T]]:
    """Close a batch once it has `BATCH_ITEMS` values, or their sizes reach the budget."""
    batch: list[T] = []
    total = 0
    for value in values:
        batch.append(value)
        total += size(value)
        if total >= budget or len(batch) == BATCH_ITEMS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
