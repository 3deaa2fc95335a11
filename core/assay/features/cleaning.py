"""Text as the experts read it."""

import html
import re
from collections.abc import Callable
from functools import cache
from typing import Literal

from assay.features.disguises import encodable, undisguise

Cleaning = Literal["light", "plain"]

_LINK = re.compile(r"https?://\S+")
# Bounded, since `html.unescape` fails on a very long number.
_ENTITY = re.compile(r"&#?\w{2,8};")
# What is left where a program wrote JSON's escapes out as text.
_ESCAPE = re.compile(r'\\(?:u([0-9a-f]{4})|[nr]|(?="))')
# Marks of the platform or of how a data set was collected: links, mentions, and stand-ins for them.
# Each is listed under something that it must contain.
_PLATFORM_MARKS = {
    "://": r"https?://\S*|\(https?://\S*",
    "www.": r"www(?<!\wwww)\.\S+",
    "url": r"_url_|url(?<!\wurl)\b",
    "rt @": r"rt(?<!\wrt) (?=@)",
    "@": r"@(?<!\w@)\w++(?:(?:[.@-]\w++){2,}+|\.(?:com|org|net)\b)?[:,]?",
    ":": r":[a-z][a-z_-]+:(?!\w)",
}
# A link with no scheme. Its end is far quicker to look for than its start.
_HOST_END = re.compile(r"\.(?:[a-z]{2,6}/\S*|(?:com|org|net)\b)")
_BARE_LINK = re.compile(rf"(?<![\w.-])\w[\w.-]{{0,60}}{_HOST_END.pattern}")


def _light(text: str) -> str:
    """Keeps case, punctuation and line breaks. Of a link it keeps only that there was one."""
    text = (_LINK.sub("http", text) if "://" in text else text).strip()
    if text.isprintable() and "  " not in text:
        return text
    return "\n".join([" ".join(line.split()) for line in encodable(text).splitlines()])


def plain(text: str) -> str:
    """Words and punctuation alone, for data pooled from sets that were collected differently."""
    text = undisguise(text).lower()
    if "&" in text or "\\" in text:
        unescaped = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
        unescaped = _ESCAPE.sub(lambda match: chr(int(match[1] or "20", 16)), unescaped)
        text = text if unescaped == text else undisguise(unescaped).lower()
    if clues := tuple([clue for clue in _PLATFORM_MARKS if clue in text]):
        text = _marks(clues).sub(" ", text)
    text = text.replace("#", " ")
    if _HOST_END.search(text):
        text = _BARE_LINK.sub(" ", text)
    # Fact-checkers end a claim with a full stop, and people seldom end a post with one.
    return " ".join(text.split()).strip(" .:")


@cache
def _marks(clues: tuple[str, ...]) -> re.Pattern[str]:
    """A search stops at each letter that may start a match, so it looks for as few as it can."""
    return re.compile("|".join(_PLATFORM_MARKS[clue] for clue in clues))


CLEANERS: dict[Cleaning, Callable[[str], str]] = {"light": _light, "plain": plain}
