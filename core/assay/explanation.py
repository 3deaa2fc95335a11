"""Says what moved a score, by measuring what happens without it."""

import math
import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from assay.arrays import Floats
from assay.batches import batches
from assay.bundle import Policy
from assay.ensemble import Ensemble
from assay.expert import Expert
from assay.item import Item
from assay.verdict import Reason

Span: TypeAlias = tuple[int, int]

_WORD = re.compile(r"\S+")
_SENTENCE = re.compile(r"\S[^\n]*?(?:[.!?](?=\s)|$)", re.MULTILINE)
# The text is scored again without each piece, so pieces grow to keep the work linear.
_MOST_PIECES = 64
_MOST_CHARS_RESCORED = 8_000_000
_MOST_MARKED = 5
_NOTABLE_SHIFT = 0.02


def reasons_for(
    items: Sequence[Item], scores: Floats, ensemble: Ensemble, policy: Policy
) -> list[tuple[Reason, ...]]:
    of_text = ensemble.reading("text")
    readers = [expert for expert in of_text.experts.values() if not expert.spec.deferred]
    without_authors = scores.copy()
    if readers and (authored := [index for index, item in enumerate(items) if item.author]):
        without_authors[authored] = of_text.judge([items[i] for i in authored], policy).scores
    reasons = []
    for item, score, alone in zip(items, scores, without_authors, strict=True):
        found = []
        if readers and max(score, alone) >= policy.thresholds.uncertain:
            message = "This wording is most like the misinformation that the model learned from."
            found.append(Reason("wording", message, _telling_spans(item, readers)))
        if abs(score - alone) >= _NOTABLE_SHIFT:
            verb = "raised" if score > alone else "lowered"
            message = f"The author's account {verb} the score from {alone:.2f} to {score:.2f}."
            found.append(Reason("author", message))
        reasons.append(tuple(found))
    return reasons


def _telling_spans(item: Item, readers: Sequence[Expert]) -> tuple[Span, ...]:
    """The pieces whose removal lowers the cheap text experts' logits most."""
    pieces = _pieces(item)
    without = (
        replace(item, text=item.text[:start] + item.text[end:]) for start, end in [(0, 0), *pieces]
    )
    logits = np.concatenate(
        [np.sum([reader.logits(batch) for reader in readers], axis=0) for batch in batches(without)]
    )
    falls = logits[0] - logits[1:]
    marked = np.argsort(-falls, kind="stable")[: min(_MOST_MARKED, math.ceil(len(pieces) / 3))]
    return tuple(pieces[index] for index in sorted(marked) if falls[index] > 0)


def _pieces(item: Item) -> list[Span]:
    """A post's words or an article's sentences, joined with their neighbours if there are many."""
    unit = _WORD if item.inferred_kind == "post" else _SENTENCE
    spans = [match.span() for match in unit.finditer(item.text)]
    most = min(_MOST_PIECES, _MOST_CHARS_RESCORED // item.size)
    step = max(1, math.ceil(len(spans) / most))
    return [
        (spans[first][0], spans[min(first + step, len(spans)) - 1][1])
        for first in range(0, len(spans), step)
    ]
