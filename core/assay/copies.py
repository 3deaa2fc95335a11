"""Says which texts are copies: the same but for links, mentions, case, punctuation or disguises.

Databases store these keys, so a change here needs a migration.
"""

import hashlib
import html
import re
import string
import unicodedata
from functools import cache, lru_cache

from assay.features.disguises import undisguise
from assay.item import Item

# Narrower than the experts' cleaning, which also drops words such as `:not:` and `url`. Links and
# handles end where ASCII does, since Chinese and Japanese go on from them with no space.
_WEB_LINK = re.compile(r"https?://[!-~]*")
_LINK = re.compile(rf"{_WEB_LINK.pattern}|www\.(?<![\w.-]www\.)[!-~]+", re.ASCII)
# A link with no scheme. Its end is far quicker to look for than its start.
_HOST_END = re.compile(r"\.(?:[a-z]{2,6}/[!-~]*|(?:com|org|net)\b)", re.ASCII)
_BARE_LINK = re.compile(rf"(?<![\w.-])\w[\w.-]{{0,60}}{_HOST_END.pattern}", re.ASCII)
_RETWEET = re.compile(r"rt(?<!\wrt)[\s:]{1,3}(?=@\w)")
_MENTION = re.compile(r"@(?<!\w@)\w++(?:(?:[.@-]\w++){2,}+|\.(?:com|org|net)\b)?", re.ASCII)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|#39);")
# The point of 1.5 is part of its number, and the comma of 1,500 divides nothing.
_FULL_STOP = re.compile(r"\.(?!(?<=\d\.)\d)")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3})")
_ASCII_MARKS = string.punctuation.replace(".", "").encode()
_TO_SPACES = bytes.maketrans(_ASCII_MARKS, b" " * len(_ASCII_MARKS))
_OTHER_MARK = re.compile(r"[^\x00-\x7f\w\s]")
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u052f]")
_BETWEEN_NUMBERS = re.compile(r" (?<=\d )(?=\d)")


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


def folded(text: str) -> str:
    """Without case or disguises, to be compared and not read.

    `undisguise` leaves real Russian and Greek alone, but whether it takes a word for that depends
    on the words around it, and a few links or mentions can tip it. Here no context counts.
    """
    text = undisguise(text).casefold()
    if not text.isascii() and _GREEK_OR_CYRILLIC.search(text):
        return text.translate(_latin_look_alikes())
    return text


def copy_words(text: str) -> list[str]:
    """Emoji and other symbols count as words: a cross or a clown can turn a claim around."""
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    text = folded(text)
    # A pattern that starts in one way alone is found many times as fast.
    text = (_LINK if "www." in text else _WEB_LINK).sub(" ", text)
    if "@" in text:
        text = _MENTION.sub(" ", _RETWEET.sub(" ", text))
    if _HOST_END.search(text):
        text = _BARE_LINK.sub(" ", text)
    text = _FULL_STOP.sub(" ", _THOUSANDS.sub("", text))
    # The apostrophe of isn't divides nothing either.
    text = text.encode().translate(_TO_SPACES, delete=b"'").decode()
    if not text.isascii():
        text = _OTHER_MARK.sub(lambda match: _in_place_of(match[0]), text)
    return text.split()


def copy_key(item: Item, words: list[str] | None = None) -> bytes:
    """`words` are its `copy_words`, if at hand.

    Spaces count only between numbers, which makes covid-19, covid19 and covid 19 one.
    """
    words = copy_words(item.wording) if words is None else words
    joined = _BETWEEN_NUMBERS.sub("\t", " ".join(words)).replace(" ", "")
    if len(words) < 2 and len(joined) < 16:
        # Beside a lone word such as "wow", the link is the whole message.
        links = (part for part in item.wording.split() if _is_link(part.casefold()))
        joined = "\n".join([joined, *links])
    return digest(joined)


@cache
def _latin_look_alikes() -> dict[int, str]:
    """Of a small letter, or else of its capital. Beside a Latin letter, any is a disguise."""
    return {
        code: like.lower()
        for code in range(0x370, 0x530)
        for letter in (chr(code).upper(), chr(code))
        if (like := undisguise(f"x{letter}")[1:]).isascii() and like.isalpha()
    }


def _is_link(part: str) -> bool:
    return bool(_LINK.search(part) or _HOST_END.search(part))


@lru_cache(maxsize=4096)
def _in_place_of(mark: str) -> str:
    category = unicodedata.category(mark)
    if category[0] == "P":
        return " "
    # The vowel signs of Indic scripts belong to their words.
    return mark if category[0] == "M" else f" {mark} "
