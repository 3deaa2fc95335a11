"""Undoes what makes a text look the same to a person and different to a program."""

import re
import unicodedata
from functools import lru_cache

import disarm

_ORDINARY = b"\t\n\r" + bytes(range(ord(" "), ord("~") + 1))
_ODD = re.compile(f"[^{re.escape(_ORDINARY.decode())}]+")
# Drawn as nothing, though Unicode does not class them as formatting: stray accents, fillers and
# variation selectors.
_BLANK = re.compile(
    "[\u0300-\u036f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u1ab0-\u1aff\u1dc0-\u1dff\u2065"
    "\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f\ufff0-\ufff8\U000e0000-\U000e0fff]"
)
_TYPEWRITER = tuple(zip("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--", strict=True))
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u052f]")
_LATIN = re.compile("[A-Za-z]")
_PIECE = 512


def undisguise(text: str) -> str:
    """Without invisible characters, and with ordinary letters for styled and look-alike ones."""
    if not text.isascii():
        text = _compatible(encodable(text))
        for mark, typed in _TYPEWRITER:
            text = text.replace(mark, typed)
    if not (unusual := text.encode().translate(None, _ORDINARY)):
        return text
    odd = set(unusual.decode())
    if invisible := {ord(char): None for char in odd if _is_invisible(char)}:
        text = _ODD.sub(lambda run: run[0].translate(invisible), text)
    if latin := {ord(char): like for char in odd if (like := _latin(char)) != char}:
        return _unless_foreign(text.split(), text.translate(latin).split())
    return text


def _unless_foreign(words: list[str], as_latin: list[str]) -> str:
    """Real Greek and Russian stay. Most of their words have a letter that is like no Latin one."""
    foreign = [_GREEK_OR_CYRILLIC.search(word) is not None for word in as_latin]
    is_foreign_text = 3 * sum(foreign) >= len(words)
    return " ".join(
        word if is_foreign or (is_foreign_text and not _LATIN.search(word)) else latin
        for word, latin, is_foreign in zip(words, as_latin, foreign, strict=True)
    )


def encodable(text: str) -> str:
    """A Python string may hold half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _compatible(text: str) -> str:
    """NFKC, in pieces: it is quadratic in a run of accents, and makes phrases of some ligatures."""
    if len(text) > _PIECE:
        return "".join([_compatible(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE)])
    # Often the only two that change. Without them, Python sees at once that there is nothing to do.
    simpler = text.replace("\u2026", "...").replace("\xa0", " ")
    return unicodedata.normalize("NFKC", simpler)[: 3 * len(text)]


@lru_cache(maxsize=8192)
def _is_invisible(char: str) -> bool:
    is_control = unicodedata.category(char) in ("Cc", "Cf") and not char.isspace()
    return is_control or _BLANK.match(char) is not None


@lru_cache(maxsize=8192)
def _latin(char: str) -> str:
    like = disarm.normalize_confusables(char) if char.isalpha() else char
    return like if len(like) == 1 and like.isascii() and like.isalpha() else char
