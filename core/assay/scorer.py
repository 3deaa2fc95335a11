"""Items to verdicts. Every interface scores through this class."""

import copy
import os
from collections.abc import Iterable
from itertools import chain, repeat
from math import isnan
from pathlib import Path
from typing import NamedTuple, Self

from assay.arrays import sigmoid
from assay.batches import batches
from assay.bundle import DEFAULT_BUNDLE, Manifest, Policy, read_manifest, read_scope, verify_files
from assay.combiners.base import Opinions
from assay.ensemble import Ensemble
from assay.errors import InputError
from assay.evidence import Evidence
from assay.explanation import reasons_for
from assay.features.batch import Batch
from assay.item import KINDS, Author, Item
from assay.language import detector
from assay.limits import STEP_CHARS
from assay.machine import usable_cores
from assay.parallel import map_in_order
from assay.runtime import Device, Placement, load_experts
from assay.scope import Scope
from assay.verdict import Reason, Verdict


class LoadOptions(NamedTuple):
    """What `Scorer.load` was asked for, so that a bundle which replaces this one gets the same."""

    device: Device = "auto"
    false_alarms: float | None = None
    threads: int | None = None


class Scorer:
    """A loaded bundle. It keeps nothing between calls, and threads may share it."""

    def __init__(
        self,
        manifest: Manifest,
        ensemble: Ensemble,
        scope: Scope,
        placement: Placement,
        evidence: Evidence | None = None,
    ) -> None:
        self.manifest = manifest
        self.ensemble = ensemble
        self.scope = scope
        self.placement = placement
        self.evidence = evidence
        self.model = manifest.model
        self.options = LoadOptions()
        self._threads = 1

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str] | None = None,
        device: Device = "auto",
        *,
        false_alarms: float | None = None,
        threads: int | None = None,
    ) -> Self:
        """Load the bundle in the folder `path`, or else the one that ships with Assay.

        `false_alarms` is the share of harmless items that may be flagged, in place of the bundle's.
        `threads` is how many cores one call shares its work among. The default is all of them.
        """
        if threads is not None and threads < 1:
            raise InputError(f"expected 1 or more, got {threads}", "threads")
        if threads == 1:
            # The library has no other switch for its own pool, which has a thread for each core.
            os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        folder = DEFAULT_BUNDLE if path is None else Path(path)
        manifest = read_manifest(folder)
        if false_alarms is not None:
            manifest = manifest.within(false_alarms)
        verify_files(folder, manifest)
        experts, placement = load_experts(folder, manifest, device, threads)
        scorer = cls(manifest, Ensemble(experts), read_scope(folder, manifest), placement)
        scorer.options = LoadOptions(device, false_alarms, threads)
        scorer._threads = threads or usable_cores()
        return scorer

    def with_evidence(self, evidence: Evidence | None) -> Self:
        """A scorer that shares this one's model."""
        other = copy.copy(self)
        other.evidence = evidence
        return other

    def warm_up(self) -> None:
        """Run every part once, since a first run is slow."""
        author = Author(followers=1, verified=False)
        items = [Item(text="This is a text to warm up on.", kind=k, author=author) for k in KINDS]
        for expert in self.ensemble.experts.values():
            expert.logits(items)
        if self.scope.languages:
            detector()
        self.score(items)

    def score(self, items: Iterable[Item], *, explain: bool = False) -> list[Verdict]:
        """One verdict per item, in order. `explain` adds reasons, at some cost in time."""
        steps = map(Batch, batches(items, STEP_CHARS))
        # NumPy and ONNX Runtime let other threads run while they work.
        scored = map_in_order(lambda batch: self._score_batch(batch, explain), steps, self._threads)
        return list(chain.from_iterable(scored))

    def _score_batch(self, batch: Batch, explain: bool) -> list[Verdict]:
        refusals = self.scope.refusals(batch.wordings, batch.cleaner("plain"))
        verdicts: dict[int, Verdict] = {}
        if refusals:
            refused = self._refuse(batch.take(list(refusals)), refusals.values())
            verdicts.update(zip(refusals, refused, strict=True))
        for kind in set(batch.kinds):
            if own := [i for i, its in enumerate(batch.kinds) if its == kind and i not in refusals]:
                judged = self._judge(batch.take(own), self.manifest.policy(kind), explain)
                verdicts.update(zip(own, judged, strict=True))
        ordered = [verdicts[index] for index in range(len(batch))]
        if self.evidence is None:
            return ordered
        thresholds = {kind: self.manifest.policy(kind).thresholds for kind in KINDS}
        return self.evidence.apply(batch, ordered, thresholds)

    def _refuse(self, batch: Batch, reasons: Iterable[Reason]) -> list[Verdict]:
        """The author experts still give their opinions: an account has no language."""
        by_item = self._by_item(self.ensemble.reading("author").opinions(batch), len(batch))
        return [
            Verdict(id_, "unscored", None, self.model, None, experts, (reason,))
            for id_, experts, reason in zip(_ids(batch), by_item, reasons, strict=True)
        ]

    def _judge(self, batch: Batch, policy: Policy, explain: bool) -> list[Verdict]:
        judgement = self.ensemble.judge(batch, policy)
        scores = judgement.scores.tolist()
        labels = policy.thresholds.labels(scores)
        by_item = self._by_item(judgement.opinions, len(batch))
        reasons = reasons_for(batch, judgement, self.ensemble, policy) if explain else repeat(())
        columns = _ids(batch), labels, scores, repeat(self.model), repeat(None), by_item, reasons
        return list(map(Verdict, *columns, strict=False))

    def _by_item(self, opinions: Opinions, count: int) -> list[dict[str, float | None]]:
        silent: dict[str, float | None] = dict.fromkeys(self.ensemble.experts)
        by_item = [silent.copy() for _ in range(count)]
        for name, shares in zip(opinions, sigmoid([*opinions.values()]).tolist(), strict=True):
            for experts, share in zip(by_item, shares, strict=True):
                if not isnan(share):
                    experts[name] = share
        return by_item


def _ids(items: Iterable[Item]) -> list[str | None]:
    return [None if item.id is None else str(item.id) for item in items]
