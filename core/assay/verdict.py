"""What Assay says of an item."""

from typing import Literal, TypeAlias

from msgspec import Struct

Label: TypeAlias = Literal["flagged", "uncertain", "clear", "unscored"]
ReasonType: TypeAlias = Literal[
    "wording", "author", "source", "fact_check", "moderator", "out_of_scope"
]


class Reason(Struct, frozen=True):
    """Why an item got its label. Spans count code points in the text as it was sent."""

    type: ReasonType
    message: str
    spans: tuple[tuple[int, int], ...] = ()


class Verdict(Struct, frozen=True, gc=False):
    """Triage, never a ruling on truth. `score` is the calibrated probability of misinformation."""

    id: str | None
    label: Label
    score: float | None
    model: str
    evidence: str | None
    experts: dict[str, float | None]
    reasons: tuple[Reason, ...]
