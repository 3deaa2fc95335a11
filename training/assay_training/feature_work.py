"""The files and saved work of one set of features, which all members that read it share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from assay import Item
from assay.bundle import file_hash
from assay.errors import InputError
from assay.features import Features
from assay.features.base import Extractor
from assay.features.embedding import Embedding
from assay.features.stems import Lexicon, StemSequence, Terms
from assay_training.checkpoints import digest, once
from assay_training.embeddings import SavedEmbeddings, write_embedder
from assay_training.glove import WordVectors, fit_vectors, read_vectors
from assay_training.lexicon import write_lexicon
from assay_training.pretrained import model_identity
from assay_training.progress import Progress


@dataclass
class FeatureWork:
    features: Features
    folder: Path
    progress: Progress

    @property
    def assets(self) -> Path:
        """What goes into the bundle."""
        return self.folder / "assets"

    @cached_property
    def extract(self) -> Extractor:
        extract = self.features.extractor(self.assets)
        if isinstance(self.features, Embedding):
            return SavedEmbeddings(extract, self.folder, self.progress)
        return extract

    def write_assets(self, items: Sequence[Item]) -> None:
        self.assets.mkdir(parents=True, exist_ok=True)
        if isinstance(self.features, Embedding):
            self.progress("exporting the embedder", 0, 1)
            write_embedder(self.features, self.assets, items)
        elif isinstance(self.features, Terms | StemSequence):
            write_lexicon(self.features, self.assets)

    def glove(self, items: Sequence[Item]) -> WordVectors | None:
        """None unless the features ask for it. Fitting reads the items, but not their labels."""
        features = self.features
        if not isinstance(features, Terms | StemSequence) or features.weighting != "glove":
            return None
        lexicon = Lexicon.read(self.assets)
        if features.glove.file:
            return read_vectors(Path(features.glove.file), lexicon, features.max_terms)
        texts = lexicon.stems(features.cleaning, items)
        # Beside the features' own folder, since a bag and a sequence can use the same vectors.
        key = digest(texts, features.glove, features.min_rows, features.max_terms)
        self.progress("fitting GloVe", 0, 1)
        saved = self.folder.parent / f"glove-{key}.pickle"
        return once(saved, lambda: fit_vectors(texts, features))


def identity(features: Features) -> Features:
    """The settings, with a digest in place of each path: for saved work, and for the manifest."""
    if isinstance(features, Embedding):
        return replace(features, pretrained=model_identity(features.pretrained))
    if not isinstance(features, Terms | StemSequence) or not features.glove.file:
        return features
    if not (path := Path(features.glove.file)).is_file():
        raise InputError(f"the recipe's file of word vectors, {path}, does not exist")
    return replace(features, glove=replace(features.glove, file=file_hash(path)))
