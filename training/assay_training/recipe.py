"""A recipe: members, each with features and a model, and the combiner that joins them."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from assay.bundle import Name
from assay.errors import InputError
from assay.features import Features
from assay_training.combiners import Method
from assay_training.models import Model
from assay_training.thresholds import FalseAlarms

BUILT_IN = Path(__file__).parent / "recipes"


class Member(Struct, frozen=True, forbid_unknown_fields=True):
    """Becomes one expert of the bundle."""

    features: Features
    model: Model
    # Runs only where the combiner is in doubt.
    deferred: bool = False
    # A slow model can be fitted for only some of the folds. The combiner learns from those.
    scored_folds: Annotated[int, Meta(ge=1)] | None = None
    # Without a last fit on all rows, the model of the first fold is the one exported.
    refit: bool = True
    # Gives both labels of each data file the same total weight.
    balance: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.features, self.model.accepts):
            model, features = (part.__struct_config__.tag for part in (self.model, self.features))
            raise ValueError(f"a `{model}` model cannot read `{features}` features")


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Name
    notes: str = ""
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


def load_recipe(name: str) -> Recipe:
    """A built-in recipe by its name, or any other by its path."""
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"no recipe {name!r}. Give a TOML file, or one of: {', '.join(built_in)}")
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Recipe)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{path}: {error}") from error
