"""What every model provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct

from assay import Item
from assay.arrays import Floats, Indices
from assay.bundle import Output
from assay.features.base import Extractor, FeatureSet
from assay_export.writer import FittedModel


@dataclass(frozen=True)
class Job:
    """One fit: which of the prepared items to learn from, with a label and a weight for each."""

    rows: Indices
    labels: Indices
    weights: Floats
    seed: int
    checkpoint: Path
    progress: Callable[[int, int], None]


class BaseModel(Struct, frozen=True, tag_field="type", forbid_unknown_fields=True):
    """A model's settings, as they stand in a recipe."""

    accepts: ClassVar[type[FeatureSet] | tuple[type[FeatureSet], ...]]
    output: ClassVar[Output]

    def write_assets(self, folder: Path) -> None:
        """Write the files that the features need, such as a tokenizer."""

    def prepare(self, features: Any, extract: Extractor, items: Sequence[Item]) -> Any:
        """The work that all folds share. It must learn nothing from the items."""
        return extract(items)

    def fit(self, prepared: Any, job: Job) -> FittedModel:
        raise NotImplementedError
