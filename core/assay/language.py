"""py3langid's detector of languages, and a cache of its model that loads at once."""

import os
import tempfile
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Of the chance of the likeliest language.
_LEAST_CHANCE = 0.3
# Its name for much informal English.
_ALIASES = {"pcm": "en"}
# In the order in which py3langid's `load_model` gives them.
_PARTS = ("weights", "priors", "languages", "moves", "rows", "outputs")


def may_be_in(languages: Collection[str], text: str) -> bool:
    # Ranking takes as long again, and the best alone mostly settles it.
    best, share = detector().classify(text)
    if _ALIASES.get(best, best) in languages:
        return True
    if 1 - share < _LEAST_CHANCE * share:
        return False
    ranked = detector().rank(text)
    chance = sum(own for code, own in ranked if _ALIASES.get(code, code) in languages)
    return bool(chance >= _LEAST_CHANCE * share)


@cache
def detector() -> Any:
    """Loaded on first use, since most English never needs it."""
    import py3langid  # noqa: PLC0415
    from platformdirs import user_cache_path  # noqa: PLC0415

    packed = py3langid.langid.MODEL_DIR / py3langid.langid.MODEL_FILE
    name = f"py3langid-{py3langid.__version__}-{packed.stat().st_size}.npy"
    [model] = _unpacked(packed, user_cache_path("assay", appauthor=False) / name)
    weights, priors, languages, moves, rows, outputs = (model[part] for part in _PARTS)
    # It walks these two a number at a time, which is slow in an array.
    walked = memoryview(moves), memoryview(outputs)
    return py3langid.langid.LanguageIdentifier(
        weights, priors, languages.tolist(), *walked, norm_probs=True, tk_row=rows.tolist()
    )


def _unpacked(packed: Path, kept: Path) -> NDArray[np.void]:
    """Unpacking takes half a second and 70 MB. Processes share a mapped file, and wait for none."""
    from py3langid.modelio import load_model  # noqa: PLC0415

    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(kept, mmap_mode="r"))
    parts = tuple(map(np.asarray, load_model(packed)))
    fields = [(name, part.dtype, part.shape) for name, part in zip(_PARTS, parts, strict=True)]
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
    return model
