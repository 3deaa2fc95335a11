"""GloVe vectors for stems: read from a file, or fitted to the training text."""

import gzip
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from assay.arrays import Floats, Indices
from assay.errors import InputError
from assay.features.bag import Indexed
from assay.features.stems import WORD, Lexicon
from assay_training.vocabulary import Vocabulary

# The weighting of Pennington, Socher and Manning (2014).
_FULL_WEIGHT_AT, _POWER = 100, 0.75
# Pairs that met less are most of the matrix, and have next to no weight.
_LEAST_COOCCURRENCE = 0.5
_SWEEPS = 4
_RIDGE = 0.3


class WordVectors(NamedTuple):
    """`table` has a row for each of `keys`, which are in order, and a last row of zeros."""

    keys: Indices
    table: NDArray[np.float32]

    @classmethod
    def of(cls, keys: Indices, vectors: Floats) -> Self:
        order = np.argsort(keys)
        return cls(keys[order], np.pad(vectors[order], ((0, 1), (0, 0))).astype(np.float32))


def read_vectors(path: Path, lexicon: Lexicon, most: int) -> WordVectors:
    """A stem gets the vector of its first word in the file, which is its commonest."""
    found: dict[int, Floats] = {}
    for word, numbers in _entries(path):
        if WORD.fullmatch(word):
            for key in lexicon.ids([word.lower()]).values():
                found.setdefault(key, numbers)
        if len(found) == most:
            break
    if not found:
        raise InputError(f"{path} holds no word vectors")
    return WordVectors.of(np.array(list(found)), np.array(list(found.values())))


def _entries(path: Path) -> Iterator[tuple[str, Floats]]:
    size = 0
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            parts = line.split()
            # word2vec and fastText begin with the number of words and of dimensions.
            if not parts or (number == 1 and len(parts) == 2 and "".join(parts).isdigit()):
                continue
            size = size or len(parts) - 1
            try:
                # From the right: in the largest of Stanford's files, some words hold spaces.
                numbers = np.array(parts[-size:], np.float64)
            except ValueError:
                numbers = np.empty(0)
            if len(numbers) != size or not size or not np.isfinite(numbers).all():
                raise InputError(
                    f"{path}, line {number}: expected a word and then its numbers, as many as on "
                    "the first line. Name a text file of vectors, such as glove.6B.100d.txt"
                )
            yield " ".join(parts[:-size]), numbers


def fit_vectors(texts: Sequence[Sequence[int]], features: Indexed) -> WordVectors:
    """Minimises GloVe's cost by alternating least squares, which needs no learning rate."""
    present = np.fromiter(chain.from_iterable(map(set, texts)), np.intp)
    known = Vocabulary.fit(features, present, len(texts))
    counts = _cooccurrences(texts, known, features.glove.window)
    size = features.glove.size
    # The last column is the bias.
    words = np.random.default_rng(0).normal(0, size**-0.5, (len(known.keys), size + 1))
    for _ in range(_SWEEPS):
        contexts = _solve(counts, words)
        words = _solve(counts, contexts)
    return WordVectors.of(known.keys, (words + contexts)[:, :size])


def _cooccurrences(
    texts: Sequence[Sequence[int]], known: Vocabulary, window: int
) -> sparse.csr_array:
    # Unknown words between the texts keep each window inside its own.
    spaced = chain.from_iterable(chain(text, [-1] * window) for text in texts)
    places = known.places(np.fromiter(spaced, np.intp))
    counts = sparse.csr_array((known.width, known.width))
    for distance in range(1, window + 1):
        pairs = places[:-distance], places[distance:]
        counts += sparse.csr_array((np.full(len(pairs[0]), 1 / distance), pairs), counts.shape)
    counts = (counts + counts.T)[:-1, :-1].tocsr()
    counts.data[counts.data < _LEAST_COOCCURRENCE] = 0
    counts.eliminate_zeros()
    return counts


def _solve(counts: sparse.csr_array, fixed: Floats) -> Floats:
    """For each word, the vector and bias that best give its log counts with those of `fixed`."""
    design = np.column_stack([fixed[:, :-1], np.ones(len(fixed))])
    weights = np.minimum(counts.data / _FULL_WEIGHT_AT, 1) ** _POWER
    targets = np.log(counts.data) - fixed[counts.indices, -1]
    ridge = _RIDGE * np.eye(design.shape[1])
    solved = np.empty_like(fixed)
    for word in range(len(fixed)):
        own = slice(*counts.indptr[word : word + 2])
        others = design[counts.indices[own]]
        weighted = others.T * weights[own]
        solved[word] = np.linalg.solve(weighted @ others + ridge, weighted @ targets[own])
    return solved
