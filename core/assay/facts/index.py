"""Finds the fact-checks of a text, and changes its verdict by them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from assay.facts.comparison import measures_of
from assay.facts.embedder import Embedder
from assay.facts.reasons import reasons_of
from assay.facts.remarks import Remarks
from assay.facts.retrieval import Found, Retriever
from assay.facts.screening import Screen
from assay.facts.sentences import READ_CHARS
from assay.facts.verification import Finding, Verifier
from assay.facts.wording import readable
from assay.item import Item
from assay.verdict import FactCheck, Verdict

SEARCH_DEPTH = 15
# Scoring verifies the nearest, and those that may be other publishers' checks of the same claim.
_SCORING_DEPTH = 6
_WITHIN = 0.15


class Match(NamedTuple):
    check: FactCheck
    score: float


class FactIndex:
    """It never changes, and threads may share it. `rows` pair a check with what `encode` gave."""

    def __init__(self, embedder: Embedder, rows: Iterable[tuple[FactCheck, bytes]]) -> None:
        self.embedder = embedder
        self.retriever = Retriever(embedder, rows)
        self.checks = self.retriever.checks
        self.screen = Screen(self.retriever.terms, self.checks)
        self._remarks = Remarks(embedder)

    def __len__(self) -> int:
        return len(self.checks)

    def search(self, texts: Sequence[str], top: int = 5) -> list[list[Match]]:
        """The best matches of each text, best first, however weak. Scores run from 0 to 1."""
        clean = [readable(text[:READ_CHARS]) for text in texts]
        found = self.retriever.find(clean, max(top, SEARCH_DEPTH))
        pairs = zip(clean, found, strict=True)
        return [self._ranked(one)[:top] if text else [] for text, one in pairs]

    def _ranked(self, found: Found) -> list[Match]:
        readings = self.retriever.readings([one.check for one in found.candidates])
        matches = [
            Match(one.check, 1.0 if one.is_copy else measures_of(found.reading, reading).score)
            for one, reading in zip(found.candidates, readings, strict=True)
        ]
        return sorted(matches, key=lambda match: -match.score)

    def apply(self, items: Sequence[Item], verdicts: Sequence[Verdict]) -> list[Verdict]:
        """Puts its reasons first. It may set a label to `flagged`, and never changes a score."""
        if not (passages := self.screen.passages(items)):
            return list(verdicts)
        texts = [passage.text for _, passage in passages]
        found = self.retriever.find(texts, _SCORING_DEPTH, _WITHIN)
        findings: dict[int, list[list[Finding]]] = defaultdict(list)
        for (at, passage), (reading, candidates) in zip(passages, found, strict=True):
            is_judged = verdicts[at].label != "unscored"
            verifier = Verifier(
                self.retriever, self._remarks, items[at], passage, reading, is_judged
            )
            findings[at].append(list(filter(None, map(verifier.finding, candidates))))
        changed = list(verdicts)
        for at, by_passage in findings.items():
            if reasons := reasons_of(by_passage):
                verdict = verdicts[at]
                label = "flagged" if reasons[0].sets_label else verdict.label
                changed[at] = replace(verdict, label=label, reasons=(*reasons, *verdict.reasons))
        return changed
