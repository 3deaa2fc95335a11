"""py3langid's model of languages, for many texts at once.

Its own code walks each text a byte at a time in Python, which would be most of the cost of a stream
in several languages.
"""

import os
import tempfile
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.arrays import Floats, Indices, Mask

# Of the chance of the likeliest language.
_LEAST_CHANCE = 0.3
# Its name for much informal English.
_ALIASES = {"pcm": "en"}
# Its weights are half-precision logs from -15 to -2. As integers they are exact, and widen quickly.
_STEPS_PER_UNIT = 1024
# In the name of the cached file. Raise it with any change to what `_arrays` gives.
_LAYOUT = 1


class Detector(NamedTuple):
    """Naive Bayes over the byte n-grams that an automaton finds.

    A language has a column of `weights` for each of its scripts, from its place in `columns`.
    """

    languages: NDArray[np.str_]
    columns: Indices
    priors: NDArray[np.float32]
    weights: NDArray[np.int16]
    # For each state: where its 256 `moves` start, and the n-gram that it has found, or -1.
    rows: NDArray[np.int32]
    ngrams: NDArray[np.int32]
    moves: NDArray[np.uint32]

    def may_be_in(self, languages: Collection[str], texts: Sequence[str]) -> Mask:
        chances = self.chances(texts)
        own = [_ALIASES.get(code, code) in languages for code in self.languages.tolist()]
        return np.asarray(chances[:, own].sum(axis=1) >= _LEAST_CHANCE * chances.max(axis=1))

    def chances(self, texts: Sequence[str]) -> Floats:
        """[text, language], beside that of each text's likeliest column. No text may be empty."""
        encoded = [unicodedata.normalize("NFC", text).encode() for text in texts]
        sizes = np.array([len(text) for text in encoded])
        found = self._found(np.frombuffer(b"".join(encoded), np.uint8), sizes.cumsum() - sizes)
        known = len(self.weights)
        keys = (np.arange(len(texts)) * known).repeat(sizes) + found
        keys, counts = np.unique(keys[found >= 0], return_counts=True)
        ngrams, amounts = keys % known, np.log1p(counts, dtype=np.float32) / _STEPS_PER_UNIT
        bounds = keys.searchsorted(np.arange(len(texts) + 1) * known).tolist()
        logs = np.zeros((len(texts), len(self.priors)))
        for at, (start, end) in enumerate(pairwise(bounds)):
            if start < end:
                weights = self.weights.take(ngrams[start:end], axis=0).astype(np.float32)
                logs[at] = amounts[start:end] @ weights + self.priors
        # Without this, its chances for a long text are far too sure.
        logs /= np.sqrt(sizes)[:, None]
        chances = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.add.reduceat(chances, self.columns, axis=1)

    def _found(self, letters: NDArray[np.uint8], starts: Indices) -> NDArray[np.int32]:
        """All bytes step at once. A state depends on its last few bytes alone, so that settles."""
        before = np.zeros(len(letters), np.uint32)
        while True:
            states = self.moves.take(self.rows.take(before) + letters)
            shifted = np.concatenate([states[-1:], states[:-1]])
            shifted[starts] = 0
            if (shifted == before).all():
                return np.asarray(self.ngrams.take(states))
            before = shifted


@cache
def detector() -> Detector:
    """Loaded on first use, since most English never needs it."""
    import py3langid  # noqa: PLC0415
    from platformdirs import user_cache_path  # noqa: PLC0415

    packed = py3langid.langid.MODEL_DIR / py3langid.langid.MODEL_FILE
    name = f"languages-{_LAYOUT}-{py3langid.__version__}-{packed.stat().st_size}.npy"
    [model] = _unpacked(packed, user_cache_path("assay", appauthor=False) / name)
    return Detector(*(model[field] for field in Detector._fields))


def _arrays(packed: Path) -> Sequence[NDArray[Any]]:
    from py3langid.modelio import load_model  # noqa: PLC0415

    weights, priors, codes, moves, rows, ngrams = map(np.asarray, load_model(packed))
    order = np.argsort(codes)
    languages, columns = np.unique(codes[order], return_index=True)
    steps = (weights * _STEPS_PER_UNIT).astype(np.int16).take(order, axis=1)
    starts, ngrams = rows.astype(np.int32) << 8, ngrams.astype(np.int32)
    return Detector(languages, columns, priors[order], steps, starts, ngrams, moves)


def _unpacked(packed: Path, kept: Path) -> NDArray[np.void]:
    """Unpacking takes half a second and 70 MB. Processes share a mapped file, and wait for none."""
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(kept, mmap_mode="r"))
    parts = tuple(_arrays(packed))
    fields = [(name, a.dtype, a.shape) for name, a in zip(Detector._fields, parts, strict=True)]
    model = np.array([parts], np.dtype(fields, align=True))
    # Where nothing can be written, each process unpacks its own.
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            with (draft := Path(folder, kept.name)).open("wb") as file:
                np.save(file, model)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(kept)
        return np.asarray(np.load(kept, mmap_mode="r"))
    return model
