"""The words typical of each label. They describe the rows, not a model."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assay.scope import sampled_words
from assay_training.data import Example

_SHOWN = 15
# Of each label. More rows would take longer and give the same list.
_MOST_ROWS = 10_000
_LONGEST_WORD = 30
# Standard errors. Among thousands of words, many pass the usual 2 by chance.
_LEAST_EVIDENCE = 3.0


class Word(NamedTuple):
    """With the share of each label's texts that hold it."""

    word: str
    fake: float
    real: float


def typical_words(rows: Sequence[Example]) -> dict[str, list[Word]]:
    """For `fake` and for `real`, ranked by the z-score of the gap between the two shares."""
    (fake, fakes), (real, reals) = (_count(rows, is_fake) for is_fake in (True, False))
    if not fakes or not reals:
        return {"fake": [], "real": []}
    words = sorted(word for word in fake.keys() | real.keys() if 1 < len(word) <= _LONGEST_WORD)
    in_fake, in_real = (np.array([counts[word] for word in words]) for counts in (fake, real))
    pooled = (in_fake + in_real + 1) / (fakes + reals + 2)
    error = np.sqrt(pooled * (1 - pooled) * (1 / fakes + 1 / reals))
    evidence = (in_fake / fakes - in_real / reals) / error
    return {
        label: [
            Word(words[index], in_fake[index] / fakes, in_real[index] / reals)
            for index in np.argsort(-own, kind="stable")[:_SHOWN].tolist()
            if own[index] >= _LEAST_EVIDENCE
        ]
        for label, own in (("fake", evidence), ("real", -evidence))
    }


def _count(rows: Sequence[Example], is_fake: bool) -> tuple[Counter[str], int]:
    """In how many distinct texts each word is, and how many there are."""
    texts = list(dict.fromkeys(row.item.wording for row in rows if row.fake == is_fake))
    sample = np.random.default_rng(0).permutation(len(texts))[:_MOST_ROWS].tolist()
    return Counter(word for at in sample for word in set(sampled_words(texts[at]))), len(sample)
