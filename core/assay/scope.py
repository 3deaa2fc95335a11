"""Says which texts a bundle cannot judge: those with too few words, or in another language."""

import re
import string
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from assay.arrays import Mask
from assay.features.cleaning import plain
from assay.language import detector
from assay.verdict import Reason

FEWEST_WORDS = 2
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{2}")
_SAMPLE_CHARS = 500
_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_MOST_BYTES_PER_CHAR = 1.1
_AROUND_WORDS = b'.,;!?"()#%0123456789'
# The detector is slow, and often wrong about a few words. So a text is refused only if too few of
# its words are common in the training rows, and the detector then agrees.
_ENOUGH_COMMON = 0.6

_NO_WORDS = Reason("out_of_scope", "There are no words to judge.")
_TOO_FEW = Reason("out_of_scope", "There are too few words to judge.")


@dataclass(frozen=True)
class Scope:
    """`languages` are ISO 639 codes. With none, any language is judged."""

    languages: tuple[str, ...] = ()
    common_words: Collection[str] = frozenset()

    def refusal(self, text: str) -> Reason | None:
        return self.refusals([text]).get(0)

    def refusals(
        self, texts: Sequence[str], clean: Callable[[str], str] = plain
    ) -> dict[int, Reason]:
        """By index, in order. `clean` is `plain`, which a caller may have run already."""
        found, doubted = {}, {}
        for index, text in enumerate(texts):
            if self._is_plainly_in(text):
                continue
            words = sampled_words(text, clean)
            if not words:
                found[index] = _NO_WORDS
            elif len(words) < FEWEST_WORDS and not _UNSPACED.search(words[0]):
                found[index] = _TOO_FEW
            elif self.languages and _few_of(words, self.common_words):
                doubted[index] = words
        if doubted:
            foreign = ~may_be_in(self.languages, doubted.values())
            found |= dict.fromkeys(compress(doubted, foreign), self._foreign)
        return dict(sorted(found.items()))

    def _is_plainly_in(self, text: str) -> bool:
        """Most texts have enough common words even with links and mentions counted against them."""
        sample = _sample(text)
        encoded = sample.encode(errors="replace")
        # Mostly ASCII, since a whole sentence of Japanese would count as one piece.
        if len(encoded) > _MOST_BYTES_PER_CHAR * len(sample):
            return False
        pieces = encoded.translate(_LOWER_CASE, _AROUND_WORDS).split()
        return len(pieces) > 2 * FEWEST_WORDS and not _few_of(pieces, self._common_pieces)

    @cached_property
    def _common_pieces(self) -> frozenset[bytes]:
        return frozenset(word.encode() for word in self.common_words)

    @cached_property
    def _foreign(self) -> Reason:
        known = ", ".join("English" if code == "en" else code for code in self.languages)
        return Reason(
            "out_of_scope", f"This seems to be in another language. The model reads only {known}."
        )


def sampled_words(text: str, clean: Callable[[str], str] = plain) -> list[str]:
    """All the words of a post, and those at the start, middle and end of a long text."""
    if (sample := _sample(text)) is not text:
        words = _WORD.findall(plain(sample))
        if len(words) > _SAMPLE_CHARS // 10:
            return words
    return _WORD.findall(clean(text))[:_SAMPLE_CHARS]


def _sample(text: str) -> str:
    if len(text) <= 4 * _SAMPLE_CHARS:
        return text
    starts = 0, len(text) // 2, len(text) - _SAMPLE_CHARS
    return " ".join([text[at : at + _SAMPLE_CHARS] for at in starts])


def _few_of[T](words: Sequence[T], common: Collection[T]) -> bool:
    return sum(map(common.__contains__, words)) < _ENOUGH_COMMON * len(words)


def may_be_in(languages: Collection[str], texts: Iterable[list[str]]) -> Mask:
    """Each text is its words."""
    return detector().may_be_in(languages, [" ".join(w)[: 4 * _SAMPLE_CHARS] for w in texts])
