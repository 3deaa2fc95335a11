"""Rows of ids that differ in length, as `input_ids` and `attention_mask`."""

from collections.abc import Sequence

import numpy as np

from assay.arrays import Indices, Tensors


def padded(rows: Sequence[Sequence[int]]) -> Tensors:
    lengths = np.array([len(row) for row in rows], np.int64)
    mask = np.arange(lengths.max(initial=0)) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = [one for row in rows for one in row]
    return {"input_ids": ids, "attention_mask": mask.astype(np.int64)}


def take_passages(tensors: Tensors, rows: Indices) -> Tensors:
    """Some rows, without the padding that only the others needed."""
    width = tensors["attention_mask"][rows].sum(axis=1).max()
    return {name: tensor[rows, :width] for name, tensor in tensors.items()}


def by_length(tensors: Tensors, size: int) -> list[Indices]:
    """Groups of at most `size` rows of like length, which waste little work on padding."""
    order = np.argsort(tensors["attention_mask"].sum(axis=1), kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]
