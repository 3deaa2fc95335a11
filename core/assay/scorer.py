"""Items to verdicts. Every interface scores through this class."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from assay.arrays import sigmoid
from assay.batches import batches
from assay.bundle import DEFAULT_BUNDLE, Manifest, Policy, read_manifest, verify_files
from assay.ensemble import Ensemble
from assay.explanation import reasons_for
from assay.features.cleaning import has_words
from assay.item import Item, Kind
from assay.runtime import Device, Placement, load_experts
from assay.verdict import Label, Reason, Verdict

_LABELS: tuple[Label, ...] = ("clear", "uncertain", "flagged")
_NO_WORDS = (Reason("out_of_scope", "There are no words to judge."),)


class Scorer:
    """A loaded bundle. It keeps nothing between calls, and threads may share it."""

    def __init__(self, manifest: Manifest, ensemble: Ensemble, placement: Placement) -> None:
        self.manifest = manifest
        self.ensemble = ensemble
        self.placement = placement
        self.model = manifest.model

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, device: Device = "auto") -> Self:
        """Load the bundle in the folder `path`, or else the one that ships with Assay."""
        folder = DEFAULT_BUNDLE if path is None else Path(path)
        manifest = read_manifest(folder)
        verify_files(folder, manifest)
        experts, placement = load_experts(folder, manifest, device)
        return cls(manifest, Ensemble(experts), placement)

    def score(self, items: Iterable[Item], *, explain: bool = False) -> list[Verdict]:
        """One verdict per item, in order. `explain` adds reasons, at some cost in time."""
        return [
            verdict for batch in batches(items) for verdict in self._score_batch(batch, explain)
        ]

    def _score_batch(self, items: Sequence[Item], explain: bool) -> list[Verdict]:
        verdicts: dict[int, Verdict] = {}
        by_kind: dict[Kind, list[int]] = {}
        for index, item in enumerate(items):
            if has_words(item.wording):
                by_kind.setdefault(item.inferred_kind, []).append(index)
            else:
                silent = dict.fromkeys(self.ensemble.experts)
                verdicts[index] = Verdict(
                    _id(item), "unscored", None, self.model, None, silent, _NO_WORDS
                )
        for kind, indices in by_kind.items():
            alike = [items[index] for index in indices]
            judged = self._judge(alike, self.manifest.policy(kind), explain)
            verdicts.update(zip(indices, judged, strict=True))
        return [verdicts[index] for index in range(len(items))]

    def _judge(self, items: Sequence[Item], policy: Policy, explain: bool) -> list[Verdict]:
        judgement = self.ensemble.judge(items, policy)
        starts = policy.thresholds.uncertain, policy.thresholds.flagged
        levels = np.searchsorted(starts, judgement.scores, side="right").tolist()
        names = list(judgement.opinions)
        probabilities = sigmoid(np.column_stack(list(judgement.opinions.values())))
        by_expert = probabilities.astype(object)
        by_expert[np.isnan(probabilities)] = None
        reasons = (
            reasons_for(items, judgement.scores, self.ensemble, policy)
            if explain
            else [()] * len(items)
        )
        return [
            Verdict(_id(item), _LABELS[level], score, self.model, None, dict(zip(names, row)), why)  # noqa: B905
            for item, level, score, row, why in zip(
                items, levels, judgement.scores.tolist(), by_expert.tolist(), reasons, strict=True
            )
        ]


def _id(item: Item) -> str | None:
    return None if item.id is None else str(item.id)
