"""What every model provides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
from msgspec import Struct

from assay import Item
from assay.arrays import Floats, Indices
from assay.bundle import Output
from assay.features import Features
from assay.features.base import FeatureSet
from assay_export.card import Finding
from assay_export.writer import FittedModel
from assay_training.feature_work import FeatureWork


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

    @property
    def output(self) -> Output:
        return "logit"

    def check(self, features: Features) -> None:
        if not isinstance(features, self.accepts):
            model, given = (part.__struct_config__.tag for part in (self, features))
            raise ValueError(f"a `{model}` model cannot read `{given}` features")

    def varied(self, settings: Mapping[str, Any]) -> Self:
        """With one choice from a grid."""
        return msgspec.convert({**msgspec.to_builtins(self), **settings}, type(self))

    def identity(self) -> Self:
        """The settings, with a digest in place of each path."""
        return self

    def write_assets(self, folder: Path) -> None:
        """Write the files that the features need from the model, such as its tokenizer."""

    def prepare(self, work: FeatureWork, items: Sequence[Item]) -> Any:
        """The work that all folds share. It is given no labels."""
        return work.extract(items)

    def fit(self, prepared: Any, job: Job) -> FittedModel:
        raise NotImplementedError

    def findings(self, name: str, features: Features, fitted: Any) -> list[Finding]:
        """What the model card says of the fitted model."""
        return []
