"""Messages to verdicts, deletions and dead letters. It knows nothing of brokers."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from assay import AssayError, Scorer, Verdict
from assay.errors import InputError
from assay.formats.events import Deletion, Event, Notice, Platform, Post, key_of
from assay.formats.messages import read_events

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
    """With no verdict, the post was deleted."""

    origin: str
    key: str
    verdict: Verdict | None


@dataclass
class Outcome:
    """`results` keep the order of the messages, so that a deletion stays behind its post."""

    results: list[Result] = field(default_factory=list)
    dead_letters: list[tuple[Incoming, InputError]] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[stage] = time.perf_counter() - started


class ModelError(AssayError):
    """The model failed on items that were read well, so they are not to blame."""


def process(scorer: Scorer, messages: Sequence[Incoming]) -> Outcome:
    outcome = Outcome()
    keyed: list[tuple[str, Post | Deletion]] = []
    with outcome.timing("read"):
        for message in messages:
            try:
                events = _events(message)
            except InputError as error:
                outcome.dead_letters.append((message, error))
                continue
            for event in events:
                if isinstance(event, Notice):
                    outcome.skipped[event.kind] += 1
                else:
                    keyed.append((message.origin, event))
    with outcome.timing("score"):
        try:
            verdicts = iter(scorer.score(e.item for _, e in keyed if isinstance(e, Post)))
        except Exception as error:
            raise ModelError(
                f"the model failed on a batch that starts at {messages[0].origin} "
                f"({type(error).__name__}: {error})"
            ) from error
    outcome.results = [
        Result(origin, event.key or origin, next(verdicts) if isinstance(event, Post) else None)
        for origin, event in keyed
    ]
    return outcome


def _events(message: Incoming) -> Sequence[Event]:
    if message.value is None:
        key = (message.key or b"").decode(errors="replace")
        return [Deletion(key) if key.startswith(_KEY_STARTS) else Notice("tombstone")]
    try:
        return read_events(message.value)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # It would fail the same way on every retry, and stall its partition.
        raise InputError(f"a fault in Assay's reader ({type(error).__name__})") from error
