"""Finds the words or paragraphs without which a score falls most."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from msgspec.structs import replace

from assay.combiners import Combiner
from assay.ensemble import Ensemble
from assay.explanation.pieces import Pieces, Span, pieces_of, without
from assay.explanation.rescoring import listed, reread
from assay.features.disguises import encodable
from assay.item import Item
from assay.verdict import Reason

_MOST_MARKED = 5
# The cheap experts name candidates, and only those cost a run of the encoder.
_MOST_CANDIDATES = 12
# A piece is marked only if it matters this much, beside the one that matters most.
_LEAST_SHARE = 0.2
_LONGEST_QUOTE = 40


def wording_reason(
    item: Item, opinions: Mapping[str, float], of_text: Ensemble, combiner: Combiner
) -> Reason | None:
    readers = {name: expert for name, expert in of_text.experts.items() if name in opinions}
    if not readers:
        return None
    cheap = {name: expert for name, expert in readers.items() if not expert.spec.deferred}
    pieces = pieces_of(item)
    candidates = np.arange(len(pieces.spans))
    again = reread(_without_each(item, pieces.spans), cheap)
    fallen = again.falls(opinions, combiner)
    if deferred := {name: expert for name, expert in readers.items() if name not in cheap}:
        candidates = np.argsort(-fallen, kind="stable")[:_MOST_CANDIDATES]
        closer = reread(_without_each(item, [pieces.spans[at] for at in candidates]), deferred)
        closer.opinions.update({name: own[candidates] for name, own in again.opinions.items()})
        fallen = closer.falls(opinions, combiner)
    by_title = 0.0
    if item.title:
        [by_title] = reread([replace(item, title=None)], readers).falls(opinions, combiner)

    least = _LEAST_SHARE * max(fallen.max(initial=0), by_title)
    best = np.argsort(-fallen, kind="stable")[: min(_MOST_MARKED, math.ceil(len(pieces.spans) / 3))]
    marked = sorted(int(candidates[index]) for index in best if fallen[index] > least)
    named = ["the title"] * bool(by_title > least) + _names(item.text, pieces, marked)
    if not named:
        return Reason("wording", "The wording as a whole raised the score, and no one part of it.")
    message = f"The score was raised most by {listed(named)}."
    return Reason("wording", message, tuple(pieces.spans[index] for index in marked))


def _without_each(item: Item, spans: Iterable[Span]) -> Iterator[Item]:
    return (without(item, [span]) for span in spans)


def _names(text: str, pieces: Pieces, marked: list[int]) -> list[str]:
    if pieces.unit == "word":
        return [_quoted(text[slice(*pieces.spans[index])]) for index in marked]
    ranges = [pieces.numbers[index] for index in marked]
    names = [str(first) if first == last else f"{first} to {last}" for first, last in ranges]
    if not names:
        return []
    plural = "s" * (ranges[0][0] < ranges[-1][1])
    return [f"{pieces.unit}{plural} {names[0]}", *names[1:]]


def _quoted(words: str) -> str:
    words = " ".join(words[: _LONGEST_QUOTE + 1].split()).strip("\"'.,;:!?()") or words[:1]
    shown = words if len(words) <= _LONGEST_QUOTE else f"{words[:_LONGEST_QUOTE]}\u2026"
    return f"\u201c{encodable(shown)}\u201d"
