"""Scores altered copies of one item."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.arrays import Floats, Tensors
from assay.batches import batches
from assay.combiners import Combiner
from assay.expert import Expert, logits_of
from assay.features.tokens import Tokens
from assay.item import Item
from assay.limits import STEP_CHARS


class Rereading(NamedTuple):
    """What some experts say of `size` copies."""

    size: int
    opinions: dict[str, Floats]

    def falls(self, opinions: Mapping[str, float], combiner: Combiner) -> Floats:
        """How much lower each copy's logit is than that of the item which got `opinions`.

        The experts that read no copy keep their opinions.
        """
        before = combiner.combine({name: np.array([logit]) for name, logit in opinions.items()})
        kept = {name: np.full(self.size, logit) for name, logit in opinions.items()}
        return before - combiner.combine(kept | self.opinions)


def reread(copies: Iterable[Item], experts: Mapping[str, Expert]) -> Rereading:
    experts = {name: _sparing(expert) for name, expert in experts.items()}
    size, parts = 0, []
    for batch in batches(copies, STEP_CHARS):
        size += len(batch)
        parts.append(logits_of(experts, batch))
    opinions = {name: np.concatenate([[], *(part[name] for part in parts)]) for name in experts}
    return Rereading(size, opinions)


def _sparing(expert: Expert) -> Expert:
    """Copies of an article share passages, above all the first and the last. Each is read once."""

    def predict(tensors: Tensors) -> NDArray[Any]:
        passages = np.hstack([*tensors.values()])
        _, firsts, places = np.unique(passages, return_index=True, return_inverse=True, axis=0)
        return expert.predict({name: tensor[firsts] for name, tensor in tensors.items()})[places]

    return replace(expert, predict=predict) if isinstance(expert.spec.features, Tokens) else expert


def listed(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(phrases[:-1]), phrases[-1])))
