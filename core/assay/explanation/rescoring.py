"""Scores altered copies of one item."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from assay.arrays import Floats
from assay.batches import batches
from assay.combiners import Combiner
from assay.expert import Expert, logits_of
from assay.item import Item


def falls(
    copies: Iterable[Item],
    opinions: Mapping[str, float],
    experts: Mapping[str, Expert],
    combiner: Combiner,
) -> Floats:
    """How much lower each copy's logit is than that of the item on which `opinions` were given.

    Only `experts` read the copies. The others keep their opinions.
    """
    before = combiner.combine({name: np.array([logit]) for name, logit in opinions.items()})
    parts = []
    for batch in batches(copies):
        after = {name: np.full(len(batch), logit) for name, logit in opinions.items()}
        after |= logits_of({name: experts[name] for name in opinions if name in experts}, batch)
        parts.append(before - combiner.combine(after))
    return np.concatenate(parts) if parts else np.empty(0)


def listed(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(phrases[:-1]), phrases[-1])))
