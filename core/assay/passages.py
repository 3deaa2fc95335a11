"""Rows of ids that differ in length, as `input_ids` and `attention_mask`."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay.arrays import Indices, Tensors


def padded(rows: Sequence[Sequence[int]]) -> Tensors:
    lengths = np.array([len(row) for row in rows], np.int64)
    mask = np.arange(lengths.max(initial=0)) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(rows), np.int64)
    return {"input_ids": ids, "attention_mask": mask.astype(np.int64)}


def take_passages(tensors: Tensors, rows: Indices) -> Tensors:
    """Some rows, without the padding that only the others needed."""
    width = tensors["attention_mask"][rows].sum(axis=1).max()
    return {name: tensor[rows, :width] for name, tensor in tensors.items()}


def by_length(tensors: Tensors, size: int) -> list[Indices]:
    """Groups of at most `size` rows of like length, which waste little work on padding."""
    order = np.argsort(tensors["attention_mask"].sum(axis=1), kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]


def of_equal_length(lengths: Indices, tokens: int) -> list[Indices]:
    """Groups of rows of one length, shortest first. Each has one row, or `tokens` at most."""
    by_width: dict[int, list[int]] = {}
    for row, length in enumerate(lengths.tolist()):
        by_width.setdefault(length, []).append(row)
    return [
        np.array(rows[start : start + size])
        for width, rows in sorted(by_width.items())
        for size in [max(tokens // max(width, 1), 1)]
        for start in range(0, len(rows), size)
    ]


def in_row_order(outputs: Sequence[NDArray[Any]], groups: Sequence[Indices]) -> NDArray[Any]:
    """The outputs for groups of rows, as one array in the order of the rows."""
    return np.concatenate(outputs)[np.concatenate(groups).argsort()]
