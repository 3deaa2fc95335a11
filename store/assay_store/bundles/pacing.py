"""Scoring that can wait, and must leave the processor to scoring that cannot."""

import threading
import time
from collections.abc import Sequence

from assay import Item, Scorer, Verdict

# Few, so that a step holds the interpreter's lock and the encoder's threads only briefly.
STEP_ITEMS = 32
_REST_PER_WORK = 3


def score_and_rest(
    scorer: Scorer, items: Sequence[Item], closing: threading.Event
) -> list[Verdict]:
    """It works a quarter of the time."""
    started = time.monotonic()
    verdicts = scorer.score(items)
    closing.wait(_REST_PER_WORK * (time.monotonic() - started))
    return verdicts
