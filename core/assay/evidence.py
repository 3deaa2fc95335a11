"""What people have established, and how it changes a verdict."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace

from assay.arrays import logit, sigmoid
from assay.bundle import Thresholds
from assay.copies import copy_key, digest
from assay.ensemble import held_back
from assay.item import Item
from assay.verdict import Label, Reason, Verdict

Ruling: TypeAlias = Literal["misinformation", "not_misinformation", "satire"]

# Of the log of one more than each count, in the logit of a score. docs/learning.md has the
# measurement: the model mostly knows what a confirmed case tells, and not what a cleared one does.
CONFIRMED_WEIGHT = 0.5
CLEARED_WEIGHT = 0.8
_LARGEST_SHIFT = 1.5
_RULED: dict[Ruling, tuple[Label, Reason]] = {
    "misinformation": (
        "flagged",
        Reason("moderator", "A moderator decided that this text is misinformation."),
    ),
    "not_misinformation": (
        "clear",
        Reason("moderator", "A moderator decided that this text is not misinformation."),
    ),
    "satire": ("clear", Reason("moderator", "A moderator decided that this text is satire.")),
}


class Record(NamedTuple):
    """Of an author's cases, how many moderators found to be misinformation, and how many not."""

    confirmed: int
    cleared: int

    @property
    def shift(self) -> float:
        up = CONFIRMED_WEIGHT * math.log1p(self.confirmed)
        down = CLEARED_WEIGHT * math.log1p(self.cleared)
        return max(-_LARGEST_SHIFT, min(up - down, _LARGEST_SHIFT))


def author_key(item: Item) -> bytes | None:
    """By id, since a handle can pass to someone else. Each platform numbers its own accounts."""
    if item.author is None or item.author.id in (None, ""):
        return None
    return digest(f"{item.platform or 'item'}:{item.author.id}")


@dataclass(frozen=True)
class Evidence:
    """`rulings` are by `copy_key`, and `records` by `author_key`. Neither holds any text."""

    version: str
    rulings: Mapping[bytes, Ruling]
    records: Mapping[bytes, Record]

    def apply(self, item: Item, verdict: Verdict, thresholds: Thresholds) -> Verdict:
        """A record is an input to the score. A ruling sets the label, and leaves the score."""
        verdict = replace(verdict, evidence=self.version)
        if self.records and (record := self.records.get(author_key(item) or b"")):
            verdict = _with_record(verdict, record, thresholds)
        if self.rulings and (ruling := self.rulings.get(copy_key(item))):
            label, reason = _RULED[ruling]
            verdict = replace(verdict, label=label, reasons=(reason, *verdict.reasons))
        return verdict


def is_ruled(verdict: Verdict) -> bool:
    """Whether a moderator's ruling set its label."""
    return bool(verdict.reasons) and verdict.reasons[0].type == "moderator"


def _with_record(verdict: Verdict, record: Record, thresholds: Thresholds) -> Verdict:
    if verdict.score is None or not record.shift:
        return verdict
    before = np.array([verdict.score])
    after = held_back(sigmoid(logit(before) + record.shift), before, thresholds)
    reason = Reason(
        "author",
        f"Moderators found misinformation in {record.confirmed} of the {sum(record)} cases of this "
        f"author that they decided. That {'raises' if record.shift > 0 else 'lowers'} the score.",
    )
    [label] = thresholds.labels(after)
    return replace(verdict, score=float(after[0]), label=label, reasons=(*verdict.reasons, reason))
