"""Text as the experts read it."""

import html
import re
import unicodedata
from collections.abc import Callable
from typing import Literal, TypeAlias

Cleaning: TypeAlias = Literal["light", "plain"]

_LINK = re.compile(r"https?://\S+")
# Bounded, since `html.unescape` fails on a very long number.
_ENTITY = re.compile(r"&#?\w{2,8};")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe0f\ufeff]")
# Marks of the platform or of how a data set was collected: links, mentions, and stand-ins for them.
_PLATFORM_MARKS = re.compile(
    r"https?://\S*|www\.\S+|pic\.twitter\.com/\S*|_url_|url(?<!\wurl)\b|rt(?<!\wrt) (?=@)"
    r"|@\w+:?|:[a-z][a-z_-]+:|#"
)
_TYPOGRAPHY = re.compile("[\u2018\u2019\u201c\u201d\u2013\u2014]")
_TYPEWRITER = dict(zip("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--", strict=True))
_PIECE = 512
# A letter in a word that is not a link or a mention.
_WORD = re.compile(r"(?<!\S)(?!https?://|www\.|@)\S*?[^\W\d_]")


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


def _light(text: str) -> str:
    """Keeps case, punctuation and line breaks. Of a link it keeps only that there was one."""
    if not text.isascii():
        text = _encodable(text)
    lines = _LINK.sub("http", text).strip().splitlines()
    return "\n".join([" ".join(line.split()) for line in lines])


def _plain(text: str) -> str:
    """Words and punctuation alone, for data pooled from sets that were collected differently."""
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if not text.isascii():
        text = _INVISIBLE.sub("", _compatible(_encodable(text)))
        text = _TYPOGRAPHY.sub(lambda match: _TYPEWRITER[match[0]], text)
    return " ".join(_PLATFORM_MARKS.sub(" ", text.lower()).split())


def _compatible(text: str) -> str:
    """NFKC, in pieces: it is quadratic in a run of accents, and makes phrases of some ligatures."""
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return "".join(unicodedata.normalize("NFKC", piece)[: 3 * len(piece)] for piece in pieces)


def _encodable(text: str) -> str:
    """A Python string may hold half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


CLEANERS: dict[Cleaning, Callable[[str], str]] = {"light": _light, "plain": _plain}
