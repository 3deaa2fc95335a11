"""Says which texts are copies: the same but for links, mentions, case, punctuation or disguises.

Databases store these keys, so a change here needs a migration.
"""

import hashlib
import html
import re
import string
import unicodedata
from functools import lru_cache

from assay.features.disguises import undisguise
from assay.item import Item

# Narrower than the experts' cleaning, which also drops words such as `:not:` and `url`.
_LINK_OR_MENTION = re.compile(
    r"https?://\S*|(?<![\w.-])(?:www\.\S+|\w[\w.-]{0,60}\.(?:[a-z]{2,6}/\S*|(?:com|org|net)\b))"
    r"|(?:\Art )?(?<!\w)@\w++(?:(?:[.@-]\w++){2,}+|\.(?:com|org|net)\b)?"
)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|#39);")
# The point of 1.5 is part of its number.
_MARK = re.compile(r"(?!(?<=\d)\.\d)[^\w\s]|_")
# The comma of 1,500 and the apostrophe of isn't divide nothing.
_JOINING = re.compile(r"'|(?<=\d),(?=\d{3})")
_GAP = re.compile(r"(?<!\d) | (?!\d)")
_FEWEST_WORDS = 2


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


def copy_words(text: str) -> list[str]:
    """Emoji and other symbols count as words: a cross or a clown can turn a claim around."""
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    text = _LINK_OR_MENTION.sub(" ", undisguise(text).casefold().lstrip())
    return _MARK.sub(lambda match: _in_place_of(match[0]), _JOINING.sub("", text)).split()


def copy_key(item: Item, words: list[str] | None = None) -> bytes:
    """`words` are its `copy_words`, if at hand. Spaces count only between numbers.

    That makes covid-19, covid19 and covid 19 one. A link with a lone word is a copy only of itself.
    """
    words = copy_words(item.wording) if words is None else words
    if len(words) < _FEWEST_WORDS and sum(map(len, words)) < 16:
        return digest(f"\n{item.wording}")
    return digest(_GAP.sub("", " ".join(words)))


@lru_cache(maxsize=4096)
def _in_place_of(mark: str) -> str:
    category = unicodedata.category(mark)
    if mark in string.punctuation or category[0] == "P":
        return " "
    # The vowel signs of Indic scripts belong to their words.
    return mark if category[0] == "M" else f" {mark} "
