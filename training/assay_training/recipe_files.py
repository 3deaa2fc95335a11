"""Reads a recipe from TOML."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from assay.errors import InputError
from assay_training.recipe import Member, Recipe

BUILT_IN = Path(__file__).parent / "recipes"


def load_recipe(name: str, changes: Iterable[str] = ()) -> Recipe:
    """A built-in recipe by its name, or any other by its path. A change is `KEY=VALUE`."""
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"no recipe {name!r}. Give a TOML file, or one of: {', '.join(built_in)}")
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if (beside := path.with_suffix(".card.md")).is_file():
            settings["notes"] = beside.read_text(encoding="utf-8-sig")
        for change in changes:
            _apply(change, settings)
        return msgspec.convert(_with_named_features(settings), Recipe)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, UnicodeError, InputError) as error:
        raise InputError(f"{name}: {error}") from error


def _apply(change: str, settings: dict[str, Any]) -> None:
    path, equals, text = change.partition("=")
    *tables, key = path.strip().split(".")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text.strip()  # A shell has taken the quotation marks.
    for table in tables:
        settings = settings.setdefault(table, {})
        if not isinstance(settings, dict):
            raise InputError(f"cannot set {path}: `{table}` is not a table")
    if not equals:
        raise InputError(f"expected KEY=VALUE, such as folds=3. Got {change!r}")
    settings[key] = value


def _with_named_features(settings: dict[str, Any]) -> dict[str, Any]:
    """A member may name features of the recipe. With a list, there is a member for each."""
    named = msgspec.convert(settings.pop("features", {}), dict[str, Any])
    listed = msgspec.convert(settings.get("members", {}), dict[str, dict[str, Any]])
    members, unread = {}, set(named)
    for name, member in listed.items():
        given = member.get("features")
        if not isinstance(given, str | list):
            members[name] = _checked(name, member)
            continue
        for one in map(str, [given] if isinstance(given, str) else given):
            if one not in named:
                raise InputError(f"the member `{name}` reads `{one}`, which is not in `features`")
            unread.discard(one)
            own = name if one == given else f"{name}-{one}"
            members[own] = _checked(own, member | {"features": named[one]})
    if unread:
        raise InputError(f"no member reads the features `{min(unread)}`. Check the name")
    return settings | {"members": members}


def _checked(name: str, member: dict[str, Any]) -> Member:
    """msgspec's own errors leave out the keys of a table."""
    try:
        return msgspec.convert(member, Member)
    except msgspec.ValidationError as error:
        raise InputError(f"the member `{name}`: {error}") from error
