"""Two bundles' figures on the same held-out decisions."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from assay import Verdict
from assay.arrays import Floats, Indices
from assay.figures import Figures, classification, share
from assay.intervals import Figure, paired_differences

# Of each label. With fewer, resampling gives intervals that are too narrow.
FEWEST_CASES = 20
FIGURE_NAMES = {
    "fake_flagged": "Confirmed cases flagged",
    "real_flagged": "Rejected cases flagged",
    "auc": "AUC",
    "accuracy": "Accuracy at 0.5",
    "precision": "Precision at 0.5",
    "recall": "Recall at 0.5",
    "f1": "F1 at 0.5",
}
CAVEAT = (
    "Moderators decide only what was flagged or reported. These figures favour the live bundle on "
    "confirmed cases and any other bundle on rejected ones, and say nothing of the items that were "
    "never flagged. Run the candidate in shadow to see those."
)


class Compared(Struct, frozen=True):
    """`difference` is the candidate's figure less the live one's, with its 95% interval."""

    live: float | None
    candidate: float | None
    difference: Figure | None


class Findings(Struct, frozen=True):
    """With too few cases, `is_enough` is false and there are no differences."""

    confirmed: int
    rejected: int
    is_enough: bool
    statement: str
    figures: dict[str, Compared]


def findings(labels: Indices, live: Sequence[Verdict], candidate: Sequence[Verdict]) -> Findings:
    """`labels` has 1 for a confirmed case, and 0 for a rejected one."""
    confirmed, rejected = int(labels.sum()), int((labels == 0).sum())
    is_enough = min(confirmed, rejected) >= FEWEST_CASES
    found: dict[str, Compared] = {}
    for measure, read in (_flag_rates, _flags), (classification, _scores):
        old, new = read(live), read(candidate)
        gaps = paired_differences(measure, [new], old, labels)[0] if is_enough else {}
        before, after = measure(old, labels), measure(new, labels)
        found |= {name: Compared(before[name], after[name], gaps.get(name)) for name in before}
    statement = _statement(found["auc"].difference, confirmed, rejected)
    return Findings(confirmed, rejected, is_enough, statement, {n: found[n] for n in FIGURE_NAMES})


def _flags(verdicts: Sequence[Verdict]) -> Floats:
    return np.array([verdict.label == "flagged" for verdict in verdicts], np.float64)


def _scores(verdicts: Sequence[Verdict]) -> Floats:
    """An unscored item counts as one that was called real, as in `assay evaluate`."""
    return np.array([verdict.score or 0.0 for verdict in verdicts], np.float64)


def _flag_rates(flags: Floats, labels: Indices) -> Figures:
    return {
        "fake_flagged": share(flags[labels == 1] > 0),
        "real_flagged": share(flags[labels == 0] > 0),
    }


def _statement(gap: Figure | None, confirmed: int, rejected: int) -> str:
    cases = f"{confirmed:,} confirmed and {rejected:,} rejected"
    if gap is None:
        return (
            f"Too few held-out cases to tell the bundles apart: {cases}. "
            f"It takes {FEWEST_CASES} of each, and one case in five is held out."
        )
    if gap.within_noise:
        return f"On {cases} cases, the difference in AUC is within noise."
    which = "better" if gap.value > 0 else "worse"
    return f"On {cases} cases, the candidate ranks them {which} than the live bundle, by AUC."
