"""Those who score posts with no server, and the targets that Assay has against each peer."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from assay.bundle import MANIFEST_FILE, read_manifest
from assay.combiners.gate import Gate
from benchmarks.speed.peers.fitting import fast_text_for, minilm_for, tfidf_for
from benchmarks.speed.results import Measured, Target, faster, provided
from benchmarks.speed.workloads import Workload

WHOLE, CHEAP = "Assay", "Assay, cheap experts only"
TFIDF, MINILM, FAST_TEXT = "scikit-learn", "MiniLM, int8", "fastText"
# Each round has that many items of its own.
ROUND_ITEMS = 64_000


class Contender(NamedTuple):
    """`peer` is a module of `peers`, or None for Assay. It scores the first `items` of a round."""

    peer: str | None
    model: Path
    items: int


def contenders(workload: Workload, scratch: Path) -> dict[str, Contender]:
    return {
        WHOLE: Contender(None, workload.bundle, ROUND_ITEMS),
        TFIDF: Contender("tfidf", tfidf_for(workload), 10_000),
        MINILM: Contender("minilm", minilm_for(workload), 512),
        CHEAP: Contender(None, _without_encoder(workload.bundle, scratch / "cheap"), ROUND_ITEMS),
        FAST_TEXT: Contender("fast_text", fast_text_for(workload), ROUND_ITEMS),
    }


def targets(interface: str, found: Mapping[str, Measured]) -> Iterator[Target]:
    for ours, theirs, times in ((WHOLE, TFIDF, 3), (WHOLE, MINILM, 25), (CHEAP, FAST_TEXT, 2)):
        subject = f"{interface}{', cheap experts' * (ours == CHEAP)}, against {theirs}"
        own, other = found[ours].accuracy, found[theirs].accuracy
        assert own is not None
        assert other is not None
        may_tie = theirs == MINILM
        yield provided(
            faster(subject, found[ours], found[theirs], times),
            "no less accurate" if may_tie else "more accurate",
            f"{own:.2%} against {other:.2%}",
            own >= other if may_tie else own > other,
        )


def _without_encoder(bundle: Path, folder: Path) -> Path:
    """The gate's first stage then decides every item."""
    manifest = read_manifest(shutil.copytree(bundle, folder))
    experts = {name: spec for name, spec in manifest.experts.items() if not spec.deferred}
    dropped = manifest.experts.keys() - experts.keys()
    files = {k: v for k, v in manifest.files.items() if k.partition("/")[0] not in dropped}
    policies = {}
    for kind, policy in manifest.policies.items():
        assert isinstance(policy.combiner, Gate)
        policies[kind] = replace(policy, combiner=Gate(policy.combiner.cheap))
    cheap = replace(manifest, experts=experts, files=files, policies=policies)
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(cheap))
    return folder
