"""Learns which words are common in a recipe's languages."""

from collections import Counter
from collections.abc import Iterable
from itertools import batched

from assay.errors import InputError
from assay.language import detector
from assay.scope import Scope, may_be_in, sampled_words

_MOST_WORDS = 10_000
# A word of one text alone could be private.
_FEWEST_TEXTS = 5
_TEXTS_AT_ONCE = 256


def fit_scope(languages: tuple[str, ...], texts: Iterable[str]) -> Scope:
    if not languages:
        return Scope()
    if unknown := set(languages) - set(detector().languages.tolist()):
        raise InputError(f"`languages`: {min(unknown)!r} is not a known code, such as en or es")
    counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    rows: Counter[bool] = Counter()
    for some in batched(filter(None, map(sampled_words, texts)), _TEXTS_AT_ONCE, strict=False):
        for words, is_own in zip(some, may_be_in(languages, some).tolist(), strict=True):
            counts[is_own].update(set(words))
            rows[is_own] += 1
    if rows[False] > rows[True]:
        raise InputError(
            f"most of the training rows are not in {' or '.join(languages)}. Copy the recipe, and "
            'set `languages` to their codes, such as ["es"], or to [] for any language'
        )
    # "de" and "la" are common in English, but commoner elsewhere. Adding `_FEWEST_TEXTS` rows keeps
    # a handful of misjudged texts from ruling out a word.
    own, other = counts[True], counts[False]
    common = [
        word
        for word, count in own.items()
        if count >= _FEWEST_TEXTS
        and (other[word] - _FEWEST_TEXTS) * rows[True] <= 2 * count * rows[False]
    ]
    common.sort(key=lambda word: (-own[word], word))
    return Scope(languages, frozenset(common[:_MOST_WORDS]))
