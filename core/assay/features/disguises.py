"""Undoes what makes a text look the same to a person and different to a program."""

import re
import unicodedata
from functools import lru_cache

import disarm

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# Drawn as nothing, though Unicode does not class them as formatting: stray accents, fillers and
# variation selectors.
_BLANK = re.compile("[\u0300-\u036f\u115f\u1160\u17b4\u17b5\u180b-\u180d\ufe00-\ufe0f]")
_TYPEWRITER = dict(zip("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--", strict=True))
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u052f]")
# Of real Greek or Russian, a third of the letters look like no Latin one.
_MOST_LEFT_OVER = 0.1
_PIECE = 512


def undisguise(text: str) -> str:
    """Without invisible characters, and with ordinary letters for styled and look-alike ones."""
    if text.isascii():
        return text
    text = _NOT_ASCII.sub(lambda match: _visible(match[0]), _compatible(encodable(text)))
    latin = _NOT_ASCII.sub(lambda match: _latin(match[0]), text)
    if latin != text and (left_over := len(_GREEK_OR_CYRILLIC.findall(latin))):
        return text if left_over > _MOST_LEFT_OVER * sum(map(str.isalpha, latin)) else latin
    return latin


def encodable(text: str) -> str:
    """A Python string may hold half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _compatible(text: str) -> str:
    """NFKC, in pieces: it is quadratic in a run of accents, and makes phrases of some ligatures."""
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return "".join(unicodedata.normalize("NFKC", piece)[: 3 * len(piece)] for piece in pieces)


@lru_cache(maxsize=8192)
def _visible(char: str) -> str:
    if unicodedata.category(char) == "Cf" or _BLANK.match(char):
        return ""
    return _TYPEWRITER.get(char, char)


@lru_cache(maxsize=8192)
def _latin(char: str) -> str:
    like = disarm.normalize_confusables(char) if char.isalpha() else char
    return like if len(like) == 1 and like.isascii() and like.isalpha() else char
