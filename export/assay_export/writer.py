"""Writes a bundle. It appears whole and checked, or not at all."""

import logging
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import msgspec
from numpy.typing import NDArray

from assay import Item, Scorer
from assay.arrays import Tensors
from assay.bundle import CARD_FILE, MANIFEST_FILE, WORDS_FILE, Manifest, file_hash, read_manifest
from assay.ensemble import Ensemble
from assay.errors import BundleError
from assay.expert import assemble
from assay.graphs import graph_file
from assay.runtime import Placement
from assay.scope import Scope
from assay_export.card import Finding, model_card
from assay_export.parity import RoundingError, check_parity

log = logging.getLogger(__name__)


class FittedModel(Protocol):
    def predict(self, tensors: Tensors) -> NDArray[Any]: ...

    def write_graphs(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class FittedEnsemble:
    """All that a bundle is made from."""

    manifest: Manifest
    models: Mapping[str, FittedModel]
    # For each expert, the folder of files that its features need.
    assets: Mapping[str, Path]
    scope: Scope
    sample: Sequence[Item]
    notes: str
    findings: Sequence[Finding] = ()

    def scorer(self) -> Scorer:
        predictors = {name: model.predict for name, model in self.models.items()}
        experts = assemble(self.manifest, self.assets, predictors)
        placement = Placement("cpu", "fitted models")
        return Scorer(self.manifest, Ensemble(experts), self.scope, placement)


def check_destination(out: Path) -> None:
    """An earlier bundle may be replaced. Nothing else is."""
    if not out.exists():
        return
    present = {path.relative_to(out).as_posix() for path in out.rglob("*") if not path.is_dir()}
    if MANIFEST_FILE in present:
        present -= {MANIFEST_FILE, CARD_FILE, *read_manifest(out).files}
    if present or not out.is_dir():
        held = f"holds {min(present)}, which is not part of a bundle" if present else "is a file"
        raise BundleError(f"{out} {held}. Give --out a new or empty folder")


def write_bundle(fitted: FittedEnsemble, out: Path) -> Manifest:
    out = out.resolve()
    check_destination(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        draft = Path(scratch, "new")
        for name, model in fitted.models.items():
            (draft / name).mkdir(parents=True)
            if fitted.manifest.homes[name] == name:
                shutil.copytree(fitted.assets[name], draft / name, dirs_exist_ok=True)
            model.write_graphs(draft / name)
        if words := sorted(fitted.scope.common_words):
            (draft / WORDS_FILE).write_bytes("".join(f"{word}\n" for word in words).encode())
        manifest, parity = _seal(fitted, draft)
        card = model_card(manifest, fitted.notes, fitted.findings, parity, len(fitted.sample))
        (draft / CARD_FILE).write_text(card, encoding="utf-8")
        if out.exists():
            out.rename(Path(scratch, "old"))
        draft.rename(out)
    return manifest


def _seal(fitted: FittedEnsemble, draft: Path) -> tuple[Manifest, dict[str, float]]:
    """Write the manifest, and check the whole. An int8 or half graph that fails is left out."""
    (draft / MANIFEST_FILE).unlink(missing_ok=True)
    paths = sorted(path for path in draft.rglob("*") if path.is_file())
    files = {path.relative_to(draft).as_posix(): file_hash(path) for path in paths}
    manifest = msgspec.structs.replace(fitted.manifest, files=files)
    (draft / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    try:
        return manifest, check_parity(draft, fitted.scorer(), fitted.sample)
    except RoundingError as error:
        for name, form in error.graphs:
            log.info("In %s, `%s` changes too many labels. It will run in float.", form, name)
            graph_file(draft / name, form).unlink()
    return _seal(fitted, draft)
