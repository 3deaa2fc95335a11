"""What every kind of feature provides."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from msgspec import Struct

from assay.arrays import Indices, Tensors
from assay.item import Item

Subject = Literal["text", "author"]


class Inputs(NamedTuple):
    """A graph's tensors, and for each row of them the index of the item that it describes.

    An item has no row when it lacks the fields, and several when it is read in passages. No one
    kind of feature does both, so as many rows as items means one each.
    """

    owners: Indices
    tensors: Tensors


type Extractor = Callable[[Sequence[Item]], Inputs]


class FeatureSet(Struct, frozen=True, tag_field="type", forbid_unknown_fields=True):
    """Settings that stand in a recipe and, unchanged, in the bundle's manifest."""

    reads: ClassVar[Subject]
    # Experts with equal settings share one copy of the files, and one extraction a batch.
    shared: ClassVar[bool] = True

    def extractor(self, folder: Path) -> Extractor:
        """`folder` holds whatever files the features need, such as a tokenizer."""
        raise NotImplementedError

    def parts(self, tensors: Tensors) -> Iterator[Tensors]:
        """What a graph is given in one call. Some graphs need much memory for each row."""
        yield tensors


def in_parts(tensors: Tensors, rows: int) -> Iterator[Tensors]:
    for start in range(0, len(next(iter(tensors.values()))), rows):
        yield {name: tensor[start : start + rows] for name, tensor in tensors.items()}
