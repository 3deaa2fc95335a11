"""Lexical retrieval: which fact-checks share rare words with a text."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.arrays import Floats, Indices
from assay.errors import TooLargeError
from assay.facts.encoding import Decoded
from assay.facts.wording import term

# Three checks cannot say which words are rare. So English at large counts as this many more, and
# a weight means the same in a collection of any size.
_PRIOR_CHECKS = 2_000
# By Zipf's law, the word of rank r is in about this share of sentences, divided by r.
_ZIPF = 1.5
_RAREST = 10.0

# A posting is a check's row, then a byte: the term's weight in tenths, and whether it is in the
# claim or only in the title. One sort of a text's postings then groups them by check.
Postings = NDArray[np.uint32]
_MOST_CHECKS = (1 << 24) - 1
_END = np.array([0xFFFFFFFF], np.uint32)
# They fit the processor's cache.
_POSTINGS_AT_ONCE = 100_000


class Overlaps(NamedTuple):
    """Each pair of a text and a check that share two `terms` or more. The rest are by weight."""

    texts: Indices
    rows: Indices
    terms: Indices
    rarest: Floats
    share_of_claim: Floats


class TermIndex:
    def __init__(self, decoded: Decoded, vocabulary: Sequence[str]) -> None:
        """`vocabulary` has common words, the commonest first."""
        self._size = len(decoded.vectors)
        if self._size > _MOST_CHECKS:
            raise TooLargeError(f"more than {_MOST_CHECKS:,} fact-checks. Remove a collection")
        keys = decoded.terms.astype(np.uint64) << 32 | decoded.owners.astype(np.uint64) << 8
        keys |= decoded.in_claim
        keys.sort()
        common = np.array([term(word) for word in vocabulary], np.uint32)
        known = np.union1d(decoded.terms, common)
        bounds = np.append(np.searchsorted(keys >> 32, known), len(keys))
        counts = np.diff(bounds)
        prior = np.zeros(len(known))
        np.add.at(prior, np.searchsorted(known, common), _ZIPF / np.arange(1, len(common) + 1))
        # The check that a term is found in does not count, or none in a small collection is rare.
        shares = (np.maximum(counts - 1, 0) + _PRIOR_CHECKS * prior) / (self._size + _PRIOR_CHECKS)
        tenths = np.rint(-10 * np.log(np.clip(shares, np.exp(-_RAREST), 0.5))).astype(np.uint32)
        postings = keys.astype(np.uint32) | tenths.repeat(counts) << 1
        self._weights = dict(zip(known.tolist(), (tenths / 10).tolist(), strict=True)) | {0: 0.0}
        spans = zip(known.tolist(), bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)
        self._postings = {one: postings[start:end] for one, start, end in spans if start < end}
        rows = postings >> 8
        self._totals = 1 + np.bincount(rows, _tenths(postings), self._size) / 10
        self._claims = np.maximum(np.bincount(rows, _claimed(postings), self._size), 1.0)
        # A word alone, as where a file has cut a claim short, says nothing that a text could cover.
        self._claims[np.bincount(rows, postings & 1, self._size) < 2] = np.inf

    def weight(self, term: int) -> float:
        """Its inverse document frequency."""
        return float(self._weights.get(term, _RAREST))

    def weights(self, terms: Collection[int]) -> dict[int, float]:
        return {one: self.weight(one) for one in sorted(terms)}

    def cosines(self, terms: Collection[int]) -> Floats:
        """With every check."""
        postings = np.concatenate([_END, *self._lists(terms)])[1:]
        shared = np.bincount(postings >> 8, _tenths(postings), self._size) / 10
        return np.asarray(
            shared / np.sqrt(self._totals * max(sum(self.weights(terms).values()), 1))
        )

    def overlaps(self, texts: Iterable[Collection[int]]) -> Iterator[Overlaps]:
        """Of many texts at once. All sums are of integers, so that batch mates change nothing."""
        parts: dict[int, Postings] = {}
        held = 0
        for at, terms in enumerate(texts):
            if len(lists := self._lists(terms)) > 1:
                parts[at] = postings = np.concatenate([*lists, _END])
                postings.sort()
                if (held := held + len(postings)) > _POSTINGS_AT_ONCE:
                    yield self._grouped(parts)
                    parts, held = {}, 0
        if parts:
            yield self._grouped(parts)

    def _lists(self, terms: Collection[int]) -> list[Postings]:
        return [found for found in map(self._postings.get, terms) if found is not None]

    def _grouped(self, parts: dict[int, Postings]) -> Overlaps:
        postings = np.concatenate(list(parts.values()))
        every_row = postings >> 8
        # The postings that the next one shares a check with, and where each run of them starts.
        joined = (every_row[:-1] == every_row[1:]).nonzero()[0]
        starts = (_steps(joined, -2) > 1).nonzero()[0]
        others = _steps(np.concatenate([starts, [len(joined)]]), 0)[1:]
        lasts = joined[starts] + others
        last, rows = postings[lasts], every_row[lasts].astype(np.intp)
        claimed = np.add.reduceat(_claimed(postings[joined]), starts) + _claimed(last)
        ends = lasts.searchsorted([*accumulate(map(len, parts.values()))])
        return Overlaps(
            np.array([*parts]).repeat(_steps(ends, 0)),
            rows,
            others + 1,
            _tenths(last) / 10,
            claimed / self._claims[rows],
        )


def _steps(values: Indices, before: int) -> Indices:
    """`np.diff` with `prepend`, which would be a third of the time of a single post."""
    steps = values - before
    steps[1:] = values[1:] - values[:-1]
    return steps


def _claimed(postings: Postings) -> Postings:
    return _tenths(postings) * (postings & 1)


def _tenths(postings: Postings) -> Postings:
    return postings >> 1 & 0x7F
