"""Text as the experts read it."""

import html
import re
import unicodedata
from collections.abc import Callable
from typing import Literal, TypeAlias

Cleaning: TypeAlias = Literal["light", "plain"]

_LINK = re.compile(r"https?://\S+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe0f\ufeff]")
# Marks of the platform or of how a data set was collected: links, mentions, and stand-ins for them.
_PLATFORM_MARKS = re.compile(
    r"https?://\S*|www\.\S+|pic\.twitter\.com/\S*|_url_|url(?<!\wurl)\b|rt(?<!\wrt) (?=@)"
    r"|@\w+:?|:[a-z][a-z_-]+:|#"
)
_TYPOGRAPHY = re.compile("[\u2018\u2019\u201c\u201d\u2013\u2014]")
_TYPEWRITER = dict(zip("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--", strict=True))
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
    text = html.unescape(text)
    if not text.isascii():
        # The cut bounds memory: NFKC turns a few rare ligatures into whole phrases.
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", _encodable(text))[: 3 * len(text)])
        text = _TYPOGRAPHY.sub(lambda match: _TYPEWRITER[match[0]], text)
    return " ".join(_PLATFORM_MARKS.sub(" ", text.lower()).split())


def _encodable(text: str) -> str:
    """A Python string may hold half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


CLEANERS: dict[Cleaning, Callable[[str], str]] = {"light": _light, "plain": _plain}
