"""Messages to verdicts, deletions and dead letters. It knows nothing of brokers."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from assay import AssayError, Item, Verdict
from assay.errors import InputError
from assay.formats.events import Deletion, Event, Notice, Platform, Post, key_of
from assay.formats.messages import read_events
from assay.limits import BATCH_CHARS, BATCH_ITEMS

type Score = Callable[[Sequence[Item]], list[Verdict]]

# With `BATCH_ITEMS`, this bounds a batch's memory and time whatever the backlog.
BATCH_BYTES = 8 * 1024 * 1024
_KEY_STARTS = tuple(key_of(platform, "") for platform in get_args(Platform))


class Incoming(NamedTuple):
    """`origin` is `topic:partition:offset`, or a place in a file."""

    origin: str
    value: bytes | None
    key: bytes | None = None
    headers: Sequence[tuple[str, bytes | None]] = ()


class Result(NamedTuple):
    """With no verdict and no post, it is a deletion."""

    origin: str
    key: str
    verdict: Verdict | None = None
    post: Post | None = None


@dataclass
class Outcome:
    """What a number of `messages` gave. `results` keep their order: a deletion follows its post."""

    messages: int = 0
    results: list[Result] = field(default_factory=list)
    dead_letters: list[tuple[Incoming, str]] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[stage] = time.perf_counter() - started


class ModelError(AssayError):
    """The model failed on items that were read well, so they are not to blame."""


def process(score: Score, messages: Sequence[Incoming]) -> Iterator[Outcome]:
    """Several outcomes where the messages are pages, so that each fits one short transaction."""
    while messages:
        outcome = _process_some(score, messages)
        messages = messages[outcome.messages :]
        yield outcome


def _process_some(score: Score, messages: Sequence[Incoming]) -> Outcome:
    outcome = Outcome()
    keyed: list[tuple[str, Post | Deletion]] = []
    chars = 0
    # Single posts are taken together, however many the caller has.
    most = max(BATCH_ITEMS, len(messages))
    most_chars = BATCH_CHARS * most // BATCH_ITEMS
    with outcome.timing("read"):
        for message in messages:
            if len(keyed) >= most or chars >= most_chars:
                break
            outcome.messages += 1
            try:
                events = _events(message)
            except InputError as error:
                outcome.dead_letters.append((message, str(error)))
                continue
            for event in events:
                if isinstance(event, Notice):
                    outcome.skipped[event.kind] += 1
                else:
                    keyed.append((message.origin, event))
                    chars += event.item.size if isinstance(event, Post) else 0
    with outcome.timing("score"):
        try:
            verdicts = iter(score([e.item for _, e in keyed if isinstance(e, Post)]))
        except Exception as error:
            raise ModelError(
                f"the model failed on a batch that starts at {messages[0].origin} "
                f"({type(error).__name__}: {error})"
            ) from error
    outcome.results = [
        Result(origin, event.key or origin, next(verdicts), event)
        if isinstance(event, Post)
        else Result(origin, event.key)
        for origin, event in keyed
    ]
    return outcome


def _events(message: Incoming) -> Sequence[Event]:
    if message.value is None:
        key = (message.key or b"").decode(errors="replace")
        return [Deletion(key) if key.startswith(_KEY_STARTS) else Notice("tombstone")]
    try:
        return read_events(message.value)
    except InputError, MemoryError:
        raise
    except Exception as error:
        # It would fail the same way on every retry, and stall its partition.
        raise InputError(f"a fault in Assay's reader ({type(error).__name__})") from error
