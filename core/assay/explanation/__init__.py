"""Says what moved a score, by measuring what happens without it."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from assay.bundle import Policy
from assay.ensemble import Ensemble, Judgement
from assay.explanation.author import author_reason
from assay.explanation.wording import wording_reason
from assay.item import Item
from assay.verdict import Reason

_NOTABLE_SHIFT = 0.02


def reasons_for(
    items: Sequence[Item], judgement: Judgement, ensemble: Ensemble, policy: Policy
) -> list[tuple[Reason, ...]]:
    of_text = ensemble.reading("text")
    without_authors = judgement.scores.copy()
    if of_text.experts and (authored := [index for index, item in enumerate(items) if item.author]):
        without_authors[authored] = of_text.judge([items[i] for i in authored], policy).scores
    reasons = []
    for index, (score, alone) in enumerate(zip(judgement.scores, without_authors, strict=True)):
        # A shorter text must not turn from an article into a post.
        item = replace(items[index], kind=items[index].inferred_kind)
        opinions = {
            name: float(logits[index])
            for name, logits in judgement.opinions.items()
            if not np.isnan(logits[index])
        }
        found = []
        if max(score, alone) >= policy.thresholds.uncertain:
            found.append(wording_reason(item, opinions, of_text, policy.combiner))
        if abs(score - alone) >= _NOTABLE_SHIFT:
            of_author = ensemble.reading("author")
            found.append(author_reason(item, opinions, of_author, policy.combiner, alone, score))
        reasons.append(tuple(filter(None, found)))
    return reasons
