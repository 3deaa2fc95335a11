"""Says which texts belong in one case, though they are not copies."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assay import Item, minhash
from assay.copies import digest

# Texts that share 70% of their pairs of words meet in some band 995 times in 1,000.
_BANDS, _HASHES_PER_BAND = 8, 2
_LEAST_SHARED = 0.7
SKETCH_BYTES = 32
# Texts are compared in the writers' turn. Longer ones are one case only if they are copies.
_LONGEST_CHARS = 50_000
# A text that differs from a claim by one of these may deny or mock it, and needs its own decision.
_TURNING = frozenset(
    """
    no not never none nothing nobody neither nor without cannot cant dont doesnt didnt isnt arent
    wasnt werent wont wouldnt couldnt shouldnt hasnt havent hadnt aint nope unproven untrue
    false falsely fake hoax myth lie lies lying wrong incorrect misleading misinformation
    disinformation debunk debunks debunked debunking fact factcheck check checked claim claims
    claimed rumor rumour baseless unfounded deny denies denied correction retracted nonsense
    satire parody joke lol lmao \u274c \U0001f6ab \U0001f921 \U0001f644 \u2260
    """.split()  # noqa: SIM905
)
_NO_TURN = digest("")[:8]


class Signature(NamedTuple):
    """`sketch` has a bit set for each pair of words."""

    bands: Sequence[int]
    sketch: int


def is_comparable(item: Item) -> bool:
    return item.size <= _LONGEST_CHARS


def signatures_of(texts: Sequence[Sequence[str]]) -> list[Signature]:
    """A band names one case. So a denial gets other bands, or it would take those of its claim."""
    if not texts:
        return []
    pairs = minhash.Pairs.of([" ".join(words) for words in texts])
    turns = [_NO_TURN if _TURNING.isdisjoint(w) else digest(" ".join(_turns(w)))[:8] for w in texts]
    bands = pairs.bands(_BANDS, _HASHES_PER_BAND) ^ np.frombuffer(b"".join(turns), "<u8")[:, None]
    bits = pairs.bits(8 * SKETCH_BYTES).view(f"V{SKETCH_BYTES}").ravel()
    sketches = map(int.from_bytes, bits.tolist())
    return list(map(Signature, bands.view(np.int64).tolist(), sketches, strict=True))


def may_be_alike(words: Sequence[str], sketch: int, other: int) -> bool:
    """False only if their `likeness` is 0, and far quicker than reading the other text.

    Each bit in which two sketches differ is a pair that only one of the texts has.
    """
    return (sketch ^ other).bit_count() <= len(words) * (1 / _LEAST_SHARED - 1)


def likeness(words: Sequence[str], others: Sequence[str]) -> float:
    """The share of word pairs that two texts have in common, or 0 if they are not one case."""
    pairs, other_pairs = set(pairwise(words)), set(pairwise(others))
    shared = len(pairs & other_pairs) / max(1, len(pairs | other_pairs))
    return shared if shared >= _LEAST_SHARED and _turns(words) == _turns(others) else 0


def _turns(words: Sequence[str]) -> list[str]:
    return sorted(filter(_TURNING.__contains__, words))
