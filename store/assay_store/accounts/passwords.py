"""Argon2id. A call takes 64 MB and tens of milliseconds: make none inside a transaction."""

import unicodedata

import argon2

from assay.errors import InputError
from assay.limits import MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS

_HASHER = argon2.PasswordHasher.from_parameters(argon2.profiles.RFC_9106_LOW_MEMORY)
_FEWEST_DISTINCT = 5


def hash_new(password: str, name: str, field: str = "password") -> str:
    if not MIN_PASSWORD_CHARS <= len(password) <= MAX_PASSWORD_CHARS:
        raise InputError(
            f"expected {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS:,} characters. A few unrelated "
            "words will do",
            field,
        )
    if len(set(password.casefold().replace(name.casefold(), ""))) < _FEWEST_DISTINCT:
        raise InputError("too easy to guess: it is mostly the name, or repeats itself", field)
    return _HASHER.hash(_encoded(password))


def verified(stored: str | None, password: str) -> str | None:
    """The hash to keep, if the password is right. With none stored, it takes just as long."""
    if stored is None:
        _HASHER.hash(_encoded(password))
        return None
    try:
        _HASHER.verify(stored, _encoded(password))
    except argon2.exceptions.VerifyMismatchError:
        return None
    return _HASHER.hash(_encoded(password)) if _HASHER.check_needs_rehash(stored) else stored


def _encoded(password: str) -> bytes:
    """Keyboards differ in how they spell an accented letter."""
    kept = password[: MAX_PASSWORD_CHARS + 1]
    return unicodedata.normalize("NFKC", kept).encode(errors="surrogatepass")
