"""The cheap first step: which parts of an item share enough words with a check to be embedded."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from assay.arrays import Floats
from assay.facts.embedder import MOST_CHARS
from assay.facts.postings import Overlaps, TermIndex
from assay.facts.sentences import Sentence, carrying, joined, sentence_of, sentences_of
from assay.facts.wording import terms_in
from assay.item import Item
from assay.verdict import FactCheck

# Of `signs`, in a logistic model that `python -m benchmarks.facts fit` refits. The intercept is set
# so that the share of ordinary posts that pass is what the model has time for.
COEFFICIENTS = (1.72, 1.01, 5.68, -17.63)
# That was with this many checks. Fewer have fewer chance overlaps, so a weaker one may pass.
_FITTED_CHECKS = 25_000
_MOST_LENIENCE = 3.0
# A text that has this share of a claim passes, however short and common the claim's words are.
_NEARLY_ALL = 0.8
# An article's first sentences are read like posts. A later one must have nearly all of a claim.
_LEAD_SENTENCES = 3
_MOST_PASSAGES = 6


class Passage(NamedTuple):
    """`among` says which of an item's `sentences` it is. `is_body` if it is an article's text."""

    text: str
    sentences: list[Sentence]
    among: range
    is_body: bool


class _Hit(NamedTuple):
    """A text's best overlap. `claim` is empty unless the text has nearly all of it."""

    covers: bool
    logit: float
    claim: str


def signs(overlaps: Overlaps) -> list[Floats]:
    """Nothing of the text's own length, which would pass posts for being long."""
    return [overlaps.terms.astype(np.float64), overlaps.rarest, overlaps.share_of_claim]


class Screen(NamedTuple):
    terms: TermIndex
    checks: list[FactCheck]

    def passages(self, items: Sequence[Item]) -> list[tuple[int, Passage]]:
        """Each with the place of its item."""
        posts = [at for at, item in enumerate(items) if not _is_long(item)]
        hits = self._hits(terms_in(items[at].text) for at in posts)
        found = {posts[at]: self._of_post(items[posts[at]], hit) for at, hit in hits.items()}
        found |= {at: self._of_article(item) for at, item in enumerate(items) if _is_long(item)}
        return [(at, passage) for at, passages in found.items() for passage in passages]

    def _hits(self, texts: Iterable[set[int]]) -> dict[int, _Hit]:
        lenience = min(max(math.log(_FITTED_CHECKS / (len(self.checks) + 1)), 0), _MOST_LENIENCE)
        *weights, intercept = COEFFICIENTS
        hits: dict[int, _Hit] = {}
        for overlaps in self.terms.overlaps(texts):
            parts = (weight * sign for weight, sign in zip(weights, signs(overlaps), strict=True))
            logits = sum(parts, np.full(len(overlaps.rows), intercept))
            covers = overlaps.share_of_claim >= _NEARLY_ALL
            if not len(passing := (covers | (logits >= -lenience)).nonzero()[0]):
                continue
            columns = (overlaps.texts, overlaps.rows, covers, logits)
            for at, row, covered, logit in zip(
                *(c[passing].tolist() for c in columns), strict=True
            ):
                hit = _Hit(covered, logit, self.checks[row].claim if covered else "")
                hits[at] = max(hit, hits.get(at, hit))
        return hits

    def _of_post(self, item: Item, hit: _Hit) -> list[Passage]:
        if not (sentences := sentences_of(item.text)):
            return []
        everything = range(len(sentences))
        # Other talk around a claim would drown it in the vector of the whole.
        part = self._around(hit, sentences, everything)
        return [_passage(sentences, run) for run in dict.fromkeys((everything, part))]

    def _of_article(self, item: Item) -> list[Passage]:
        sentences = [sentence_of((item.title or "")[:MOST_CHARS]), *sentences_of(item.text)]
        hits = self._hits(sentence.terms for sentence in sentences)
        runs = dict.fromkeys(
            self._around(hits[at], sentences, range(at, at + 1))
            for at in sorted(hits, key=hits.__getitem__, reverse=True)
            if hits[at].covers or at <= _LEAD_SENTENCES
        )
        return [
            _passage(sentences, run, is_body=run.start > 0) for run in islice(runs, _MOST_PASSAGES)
        ]

    def _around(self, hit: _Hit, sentences: list[Sentence], among: range) -> range:
        if not hit.covers:
            return among
        return carrying(sentences, self.terms.weights(terms_in(hit.claim)), among)


def _is_long(item: Item) -> bool:
    return bool(item.title) or len(item.text) > MOST_CHARS


def _passage(sentences: list[Sentence], run: range, *, is_body: bool = False) -> Passage:
    return Passage(joined(sentences[run.start : run.stop]), sentences, run, is_body)
