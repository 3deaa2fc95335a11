"""Text as the experts read it."""

import html
import re
from collections.abc import Callable
from typing import Literal, TypeAlias

from assay.features.disguises import encodable, undisguise

Cleaning: TypeAlias = Literal["light", "plain"]

_LINK = re.compile(r"https?://\S+")
# Bounded, since `html.unescape` fails on a very long number.
_ENTITY = re.compile(r"&#?\w{2,8};")
# What is left where a program wrote JSON's escapes out as text.
_ESCAPE = re.compile(r'\\(?:u([0-9a-f]{4})|[nr]|(?="))')
# Marks of the platform or of how a data set was collected: links, mentions, and stand-ins for them.
_PLATFORM_MARKS = re.compile(
    r"https?://\S*|www\.\S+|pic\.twitter\.com/\S*|bit\.ly/\S*|t(?<!\wt)\.co/\S*"
    r"|_url_|url(?<!\wurl)\b|rt(?<!\wrt) (?=@)|@\w(?:[.@-]?\w)*+:?|:[a-z][a-z_-]+:|#"
)


def _light(text: str) -> str:
    """Keeps case, punctuation and line breaks. Of a link it keeps only that there was one."""
    if not text.isascii():
        text = encodable(text)
    lines = _LINK.sub("http", text).strip().splitlines()
    return "\n".join([" ".join(line.split()) for line in lines])


def plain(text: str) -> str:
    """Words and punctuation alone, for data pooled from sets that were collected differently."""
    text = undisguise(text).lower()
    if "&" in text or "\\" in text:
        unescaped = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
        unescaped = _ESCAPE.sub(lambda match: chr(int(match[1] or "20", 16)), unescaped)
        text = text if unescaped == text else undisguise(unescaped).lower()
    # Fact-checkers end a claim with a full stop, and people seldom end a post with one.
    return " ".join(_PLATFORM_MARKS.sub(" ", text).split()).rstrip(" .:")


CLEANERS: dict[Cleaning, Callable[[str], str]] = {"light": _light, "plain": plain}
