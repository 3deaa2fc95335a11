"""A bundle: a folder with a manifest, and a subfolder of graphs and files for each expert."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from assay.combiners import Combiner
from assay.errors import BundleError, InputError
from assay.features import Features
from assay.item import KINDS, Kind
from assay.scope import Scope
from assay.verdict import Label

FORMAT_VERSION = 1
DEFAULT_BUNDLE = Path(__file__).parent / "default_bundle"
MANIFEST_FILE = "manifest.json"
CARD_FILE = "MODEL_CARD.md"
WORDS_FILE = "common_words.txt"

# Names become folders, JSON keys and column headers.
Name = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]*\Z", max_length=64)]
# A logit, or a probability for each of the classes real and fake.
Output = Literal["logit", "probabilities"]


class ExpertSpec(Struct, frozen=True, kw_only=True):
    """The expert's calibrated logit is `scale * raw logit + offset`."""

    features: Features
    output: Output
    deferred: bool = False
    kinds: tuple[Kind, ...] = KINDS
    scale: float = 1.0
    offset: float = 0.0


class Thresholds(Struct, frozen=True):
    """The scores at which each label starts."""

    uncertain: float
    flagged: float

    def labels(self, scores: Iterable[float]) -> list[Label]:
        uncertain, flagged = self.uncertain, self.flagged
        return [
            "clear" if score < uncertain else "uncertain" if score < flagged else "flagged"
            for score in scores
        ]


class Policy(Struct, frozen=True):
    """How one kind of item is judged."""

    combiner: Combiner
    thresholds: Thresholds
    # The thresholds that keep to each budget of false alarms, on the validation rows.
    by_budget: dict[float, Thresholds] = {}


class DataFile(Struct, frozen=True):
    """A file that training read, with how many of its rows were used."""

    name: str
    sha256: str
    train_rows: int
    validation_rows: int


class Manifest(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: Name
    experts: dict[Name, ExpertSpec]
    policies: Annotated[dict[Kind, Policy], Meta(min_length=1)]
    # The budget that the policies' thresholds keep to.
    false_alarms: float | None = None
    languages: tuple[str, ...] = ()
    files: dict[str, str] = {}
    training_data: tuple[DataFile, ...] = ()
    metrics: dict[str, dict[str, float | None]] = {}

    @property
    def model(self) -> str:
        """The name, with a digest of all that decides a verdict."""
        policies = {kind: (p.combiner, p.thresholds) for kind, p in self.policies.items()}
        decisive = self.experts, policies, self.languages, self.files
        digest = hashlib.sha256(msgspec.json.encode(decisive, order="sorted"))
        return f"{self.name}-{digest.hexdigest()[:8]}"

    @property
    def homes(self) -> dict[str, str]:
        """For each expert, the one whose folder has the files of its features. Often itself."""
        first: dict[Features, str] = {}
        return {
            name: first.setdefault(spec.features, name) if spec.features.shared else name
            for name, spec in self.experts.items()
        }

    def within(self, false_alarms: float) -> Self:
        """With the thresholds of the largest stored budget that does not exceed this one."""
        stored = sorted(self.policy("post").by_budget)
        if not stored:
            raise BundleError("this bundle stores no other budget of false alarms. Train it again")
        if not stored[0] <= false_alarms <= stored[-1]:
            raise InputError(
                f"the budget of false alarms must be a share from {stored[0]} to {stored[-1]}, "
                f"such as 0.01 for 1%. Got {false_alarms}"
            )
        budget = max(share for share in stored if share <= false_alarms)
        policies = {k: replace(p, thresholds=p.by_budget[budget]) for k, p in self.policies.items()}
        return replace(self, policies=policies, false_alarms=budget)

    def policy(self, kind: Kind) -> Policy:
        """A bundle trained on one kind of item judges the other kind the same way."""
        return self.policies.get(kind) or next(iter(self.policies.values()))


class _Versioned(Struct):
    format_version: int


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST_FILE).is_file():
        raise BundleError(
            f"{folder} is not a bundle: it has no {MANIFEST_FILE}. "
            "Name the folder that `assay train --out` wrote"
        )
    raw = (folder / MANIFEST_FILE).read_bytes()
    try:
        version = msgspec.json.decode(raw, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise BundleError(
                f"{folder} has bundle format {version}, and this version of Assay reads up to "
                f"{FORMAT_VERSION}. Upgrade Assay"
            )
        return msgspec.json.decode(raw, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _damaged(folder, f"{MANIFEST_FILE}: {error}") from error


def verify_files(folder: Path, manifest: Manifest) -> None:
    for name, expected in manifest.files.items():
        if not (folder / name).is_file():
            raise _damaged(folder, f"{name} is missing")
        if file_hash(folder / name) != expected:
            raise _damaged(folder, f"{name} does not match its hash")


def read_scope(folder: Path, manifest: Manifest) -> Scope:
    if WORDS_FILE not in manifest.files:
        return Scope(manifest.languages)
    return Scope(manifest.languages, frozenset((folder / WORDS_FILE).read_text("utf-8").split()))


def _damaged(folder: Path, cause: str) -> BundleError:
    return BundleError(f"the bundle {folder} is damaged ({cause}). Copy or export it again")
