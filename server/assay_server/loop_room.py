"""How much may be scored on the event loop. A hand-over to a thread costs as much as a post."""

from collections.abc import Sequence
from time import perf_counter, process_time

from assay import Item, Scorer
from assay.item import Author
from assay.limits import MAX_SHORT_CHARS

# What a request costs beside its text, in characters.
_REQUEST_CHARS = 100
# The loop answers nothing for this long if every post of a step needs every expert.
_WORST_SECONDS = 0.1
# With room for fewer of the longest posts, a thread is little slower.
_FEWEST_POSTS = 3
_SAMPLE = Item(
    text="Officials said on Tuesday that the new figures, which cover the last three months, show "
    "fewer cases than many had feared, though doctors in several towns still report full wards.",
    kind="post",
    author=Author(screen_name="sample", followers=10, friends=10, statuses=10, verified=False),
)


def size_of(items: Sequence[Item]) -> int:
    size = _REQUEST_CHARS
    for item in items:
        size += item.size
    return size


class LoopRoom:
    def __init__(self) -> None:
        self._measured = "", 0

    def of(self, scorer: Scorer) -> int:
        """The size of a step. Matching fact-checks runs a model of its own, so it leaves none."""
        model, room = self._measured
        if model != scorer.model or (scorer.evidence and scorer.evidence.facts is not None):
            return 0
        return room

    def measure(self, scorer: Scorer) -> None:
        """Once for each bundle. The loop has better things to do than to wait for a GPU."""
        if self._measured[0] == scorer.model:
            return
        room = 0
        if scorer.placement.device == "cpu":
            seconds = min(_seconds_for_all_experts(scorer) for _ in range(3))
            room = int(size_of([_SAMPLE]) * _WORST_SECONDS / seconds)
        self._measured = scorer.model, room if room >= _FEWEST_POSTS * MAX_SHORT_CHARS else 0


def _seconds_for_all_experts(scorer: Scorer) -> float:
    started, spent = perf_counter(), process_time()
    for expert in scorer.ensemble.experts.values():
        expert.logits([_SAMPLE])
    seconds = perf_counter() - started
    # Other programs add to the one clock, and other threads to the other, which may be coarse.
    return min(seconds, process_time() - spent or seconds)
