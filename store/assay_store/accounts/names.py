"""Names of accounts and tokens. A reader of the audit log must not take one for another."""

import unicodedata
from collections.abc import Iterable

import disarm

from assay.errors import InputError
from assay.features.disguises import undisguise
from assay.limits import MAX_NAME_CHARS
from assay_store.accounts.records import LOOPBACK
from assay_store.errors import ConflictError

# No name has a space or a colon, so none is `command line` or `token:NAME`.
_PUNCTUATION = "._-@+"
_CATEGORIES = ("Lu", "Ll", "Lt", "Lo", "Lm", "Mn", "Mc", "Nd")
_LIKE_A_COLON = "\u02d0\u02d1\u0903\u0a83\ua4fd"
RESERVED = ("platform", "retention", LOOPBACK)
_ALIKE_IN_ASCII = str.maketrans("I10", "llo")


def is_valid(name: str) -> bool:
    return (
        len(name) <= MAX_NAME_CHARS
        and name[:1].isalnum()
        and all(char in _PUNCTUATION or unicodedata.category(char) in _CATEGORIES for char in name)
        # Unicode classes as letters some characters that are drawn as nothing, or as a colon.
        and all(undisguise(char) and char not in _LIKE_A_COLON for char in name)
    )


def folded(name: str) -> str:
    """What a login is matched by. It is empty for what cannot be a name."""
    name = unicodedata.normalize("NFKC", name[: 4 * MAX_NAME_CHARS].strip())
    return name.casefold() if is_valid(name) else ""


def new_name(name: str, taken: Iterable[str]) -> str:
    """The name as it is stored."""
    name = unicodedata.normalize("NFKC", name[: 4 * MAX_NAME_CHARS].strip())
    if not is_valid(name):
        raise InputError(
            f"expected up to {MAX_NAME_CHARS} letters, digits and {' '.join(_PUNCTUATION)} with no "
            "spaces, starting with a letter or a digit",
            "name",
        )
    shapes = _shapes(name)
    for other in taken:
        if shapes & _shapes(other):
            raise ConflictError(f"the name {other} is taken. Choose one that looks different")
    return name


def _shapes(name: str) -> set[str]:
    """Two, since `I` is like `l` as it is written, and like `i` with its case folded."""
    return {_shape(name), _shape(name.casefold())}


def _shape(name: str) -> str:
    latin = disarm.normalize_confusables(name)
    return latin.translate(_ALIKE_IN_ASCII).casefold().replace("rn", "m")
