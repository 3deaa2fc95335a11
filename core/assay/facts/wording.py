"""Text as it is compared with a claim: its words, and the terms that stand for them."""

import html
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache

from Stemmer import Stemmer

from assay.features.disguises import undisguise

_ENTITY = re.compile(r"&#?\w{2,8};")
# An embedded post glues the address of its picture to the word before it.
_LINK = re.compile(r"(?:[hH](?i:ttps?)://|pic\.twitter\.com/|www\.)[!-~]*")
_RETWEET = re.compile(r"\A\s*RT:? @\w+:?")
_TAG = re.compile(r"[#@](\w+)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=[A-Za-z])|_")
# Chinese and Japanese put no space between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[^\W\d_{_UNSPACED}]+(?:'[a-zA-Z]+)?|\d+(?:,\d{{3}})*(?:\.\d+)?|[%{_UNSPACED}]")


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FUNCTION_WORDS = listed(
    """a about after again all also am an and any are aren't as at be because been before being but
    by can can't cannot could couldn't did didn't do does doesn't doing don't during each even ever
    every for from get gets getting got had has hasn't have haven't having he her here him his how i
    if in into is isn't it its itself just may me might much must my never no nor not now of off on
    once only onto or other our out over really s she should shouldn't so some still such t than
    that the their them then there these they this those through to too u up upon us very via was
    wasn't way we were weren't what when where which while who whom whose why will with won't would
    wouldn't you your"""
)
_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELLINGS = {
    **{word: str(number) for number, word in enumerate(_SMALL_NUMBERS.split())},
    **{"%": "percent", "photograph": "photo", "photographs": "photo", "picture": "photo"},
    **{"dead": "die", "death": "die", "said": "say", "paid": "pay", "made": "make", "gave": "give"},
    **{"kid": "child", "kids": "child", "children": "child", "men": "man", "women": "woman"},
}
_LONGEST_WORD = 40
_MOST_REMEMBERED = 200_000


def readable(text: str) -> str:
    """Without links or disguises. Unlike the experts, it keeps tags and handles, as their words."""
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    text = undisguise(text)
    if "/" in text or "www." in text:
        text = _LINK.sub(" ", text)
    if "@" in text or "#" in text:
        text = _TAG.sub(lambda tag: f" {_HUMP.sub(' ', tag[1])}", _RETWEET.sub("", text))
    return " ".join(text.split())


def words_of(text: str) -> list[str]:
    """Of a text that is already `readable`."""
    return WORD.findall(text.lower())


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Of a lower-case word. Empty for one that only joins others."""
    if word in _FUNCTION_WORDS or (word := word.partition("'")[0]) in _FUNCTION_WORDS:
        return ""
    # A new one each time, since threads cannot share a stemmer.
    return str(Stemmer("english", 0).stemWord(_SPELLINGS.get(word, word.replace(",", ""))))


def stems_in(text: str) -> set[str]:
    """Of a text that is already `readable`."""
    return set(map(stem, words_of(text))) - {""}


class _Terms(dict[str, int]):
    """Looking a word up in this is three times as quick as a call to a cached function."""

    def __missing__(self, word: str) -> int:
        found = zlib.crc32(stem(word[:_LONGEST_WORD]).encode())
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(word) <= _LONGEST_WORD:
            self[word] = found
        return found


# The hash of a lower-case word's stem, which is 0 for an empty one.
term = _Terms().__getitem__


def terms_of(words: Iterable[str]) -> set[int]:
    terms = set(map(term, words))
    terms.discard(0)
    return terms


def terms_in(text: str) -> set[int]:
    return terms_of(words_of(readable(text)))
