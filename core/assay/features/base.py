"""What every kind of feature provides."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from assay.arrays import Indices, Tensors
from assay.item import Item

Subject: TypeAlias = Literal["text", "author"]


class Inputs(NamedTuple):
    """A graph's tensors, and for each row of them the index of the item that it describes.

    An item has no row when it lacks the fields, and several when it is read in passages.
    """

    owners: Indices
    tensors: Tensors


Extractor: TypeAlias = Callable[[Sequence[Item]], Inputs]


class FeatureSet(Struct, frozen=True, tag_field="type", forbid_unknown_fields=True):
    """Settings that stand in a recipe and, unchanged, in the bundle's manifest."""

    reads: ClassVar[Subject]

    def extractor(self, folder: Path) -> Extractor:
        """`folder` holds whatever files the features need, such as a tokenizer."""
        raise NotImplementedError
