"""The terms by which a text is found: hashes of the stems of its words."""

import re
import string
from itertools import chain

from Stemmer import Stemmer

from assay import Item
from assay.copies import digest, folded

# Chinese and Japanese put no space between words, so each character is a term.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+|\d+")
# X's shortened links are random letters, which would make a fifth of the index.
_SHORT_LINK = re.compile(r"https?://t\.co/[a-z0-9]*")
_STOP_WORDS = frozenset(
    "a an and are as at be by co com for from has have http https i in is it of on or s t that the "  # noqa: SIM905
    "this to was were will with www you".split()
)
# Of one item, in the order in which they first occur. A long article has about 1,500.
_MOST_TERMS = 10_000
_LONGEST_WORD = 40
_MOST_REMEMBERED = 2**16
# No word has one of these, so a text can be cut at them first, which is quick.
_MARKS = string.punctuation.replace("'", "").encode()
_TO_SPACES = bytes.maketrans(_MARKS, b" " * len(_MARKS))


class _TermsOfPieces(dict[bytes, tuple[int, ...]]):
    """A piece is nearly always one word. A lookup here takes half as long as `lru_cache`'s."""

    def __missing__(self, piece: bytes) -> tuple[int, ...]:
        words = _WORD.findall(piece.decode())
        found = tuple([_term(word) for word in words if word not in _STOP_WORDS])
        if len(piece) <= _LONGEST_WORD:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[piece] = found
        return found


_TERMS = _TermsOfPieces()


def hashed(word: str) -> int:
    return int.from_bytes(digest(word)[:8], signed=True)


def handle_of(name: str | None) -> int | None:
    return hashed(name.strip().removeprefix("@").casefold()) if name else None


def terms_of(text: str) -> list[int]:
    pieces = _SHORT_LINK.sub(" ", folded(text)).encode().translate(_TO_SPACES, b"'").split()
    return list(dict.fromkeys(chain.from_iterable(map(_TERMS.__getitem__, pieces))))[:_MOST_TERMS]


def item_terms(item: Item) -> list[int]:
    handle = item.author.screen_name if item.author else None
    return terms_of(" ".join(filter(None, (handle, item.url, item.wording))))


def _term(word: str) -> int:
    # A new one each time, since threads cannot share a stemmer.
    return hashed(Stemmer("english", 0).stemWord(word) if len(word) <= _LONGEST_WORD else word)
