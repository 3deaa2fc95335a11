"""A recipe: members, each with features and a model, and the combiner that joins them."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from assay.bundle import Name
from assay.errors import InputError
from assay.features import Features
from assay.item import KINDS, Kind
from assay_training.combiners import Method
from assay_training.models import Model
from assay_training.sources import Sources, find_files
from assay_training.thresholds import FalseAlarms

BUILT_IN = Path(__file__).parent / "recipes"


class Sentences(Struct, frozen=True, forbid_unknown_fields=True):
    """Sentences of the training articles, learned from as if they were posts."""

    per_article: Annotated[int, Meta(ge=1)]
    # Of an average sentence, where a row has 1.
    weight: Annotated[float, Meta(gt=0)]
    # Of their total weight. Under a half, since most sentences of a fake article are harmless.
    fake_share: Annotated[float, Meta(gt=0, lt=1)] = 0.3


class Member(Struct, frozen=True, forbid_unknown_fields=True):
    """Becomes one expert of the bundle."""

    features: Features
    model: Model
    # Runs only where the combiner is in doubt.
    deferred: bool = False
    # A slow model can be fitted for only some of the folds. The combiner learns from those.
    # With none, a gate learns the member's weight from the validation rows.
    scored_folds: Annotated[int, Meta(ge=0)] | None = None
    # Without a last fit on all rows, the model of the first fold is the one exported.
    refit: bool = True
    # Gives both labels of each data file the same total weight.
    balance: bool = False
    # The kinds of item that it learns from and runs on.
    kinds: Annotated[tuple[Kind, ...], Meta(min_length=1)] = KINDS
    # The weight of each row of a set, by a pattern for NAME or NAME/fake. The last match counts.
    weights: dict[str, Annotated[float, Meta(ge=0)]] = {}
    sentences: Sentences | None = None

    def __post_init__(self) -> None:
        if self.scored_folds == 0 and not (self.deferred and self.refit):
            raise ValueError("`scored_folds = 0` is only for a deferred member that is refitted")
        if not isinstance(self.features, self.model.accepts):
            model, features = (part.__struct_config__.tag for part in (self.model, self.features))
            raise ValueError(f"a `{model}` model cannot read `{features}` features")


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Name
    notes: str = ""
    # ISO 639 codes. Other languages are unscored; with none, every language is scored.
    languages: tuple[str, ...] = ("en",)
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    # Patterns under the data folder, which stand in for --data and --test.
    data: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    members: dict[Name, Member]
    combiner: Method
    false_alarms: FalseAlarms = FalseAlarms()

    def __post_init__(self) -> None:
        if all(member.deferred for member in self.members.values()):
            raise ValueError("`members` needs at least one member that is not deferred")

    def sources(self) -> Sources:
        return Sources(find_files(self.data), test=find_files(self.test))


def load_recipe(name: str) -> Recipe:
    """A built-in recipe by its name, or any other by its path."""
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"no recipe {name!r}. Give a TOML file, or one of: {', '.join(built_in)}")
    try:
        recipe = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Recipe)
        if (beside := path.with_suffix(".card.md")).is_file():
            return msgspec.structs.replace(recipe, notes=beside.read_text(encoding="utf-8-sig"))
        return recipe
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{path}: {error}") from error
