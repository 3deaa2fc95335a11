"""The pretrained model that turns a sentence into a vector, and where it comes from."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from assay.arrays import Indices
from assay.copies import digest
from assay.errors import BundleError
from assay.facts.examples import REMARKS
from assay.features.tokens import TOKENIZER_FILE
from assay.graphs import Graph
from assay.machine import usable_cores

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
GRAPH_FILE = "model.onnx"
# Where publishers put a graph, the quickest first.
_GRAPH_PLACES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", GRAPH_FILE)
_MOST_TOKENS = 128
MOST_CHARS = 1_000
_MOST_WORDS = 32_000
# A text's token vectors take up to 200 kB.
_TEXTS_AT_ONCE = 256

type Vectors = NDArray[np.float32]


class Embedded(NamedTuple):
    """`ends` say where each token ends in the text, and are 0 for those that the tokenizer adds."""

    vector: Vectors
    tokens: Vectors
    ends: Indices


class Embedder:
    """`files` are all that it needs, by name: `Embedder(other.files)` is the same model."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = dict(files)
        self._pool = ThreadPoolExecutor(usable_cores(), thread_name_prefix="assay-embedder")
        try:
            self._tokenizer = Tokenizer.from_buffer(files[TOKENIZER_FILE])
            self._tokenizer.enable_truncation(_MOST_TOKENS)
            self._tokenizer.no_padding()
            self._graph = Graph(files[GRAPH_FILE], output=0)
            self.dimensions = len(self.embed("A sentence to try it on.").vector)
        except Exception as error:  # Neither library has a class for its errors.
            raise BundleError(
                f"cannot run the embedding model: {error}. It needs a {TOKENIZER_FILE}, and an "
                f"ONNX graph that gives a vector for each token, as {DEFAULT_MODEL} has"
            ) from error

    @classmethod
    def fetch(cls, source: str | os.PathLike[str] = DEFAULT_MODEL) -> Self:
        """From a folder, or else by its name on the Hugging Face hub. Scoring never calls this."""
        find = _in_folder(Path(source)) if Path(source).is_dir() else _on_hub(str(source))
        tokenizer = find(TOKENIZER_FILE)
        graph = next(filter(None, map(find, _GRAPH_PLACES)), None)
        if not tokenizer or not graph:
            raise BundleError(
                f"{source} has no {'ONNX graph' if tokenizer else TOKENIZER_FILE}. Name a "
                f"sentence-embedding model in ONNX form, such as {DEFAULT_MODEL}"
            )
        embedder = cls({TOKENIZER_FILE: tokenizer.read_bytes(), GRAPH_FILE: graph.read_bytes()})
        # Kept with the model, so that no run of the scorer spends half a second on them.
        embedder.files |= {_name(kind): embedder.vectors(kind).tobytes() for kind in REMARKS}
        return embedder

    @property
    def digest(self) -> str:
        """Vectors can be compared only if models with the same digest made them."""
        return hashlib.sha256(self.files[TOKENIZER_FILE] + self.files[GRAPH_FILE]).hexdigest()[:16]

    def vocabulary(self) -> list[str]:
        """The tokenizer's whole words. Tokenizers number the commonest first."""
        tokens = filter(None, map(self._tokenizer.id_to_token, range(_MOST_WORDS)))
        words = (token.lstrip("\u2581\u0120").lower() for token in tokens)
        return [word for word in words if len(word) > 1 and word.isalpha()]

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """From its files, if they have those of just these texts."""
        if kept := self.files.get(_name(texts)):
            return np.frombuffer(kept, np.float32).reshape(len(texts), -1)
        return np.array([one.vector for one in self.each(texts)])

    def each(self, texts: Sequence[str]) -> Iterator[Embedded]:
        """With a thread for each core."""
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = texts[start : start + _TEXTS_AT_ONCE]
            yield from (self._pool.map if len(part) > 1 else map)(self.embed, part)

    def embed(self, text: str) -> Embedded:
        """One unpadded row a call, or dynamic int8 would make it depend on its batch mates."""
        encoding = self._tokenizer.encode(text[:MOST_CHARS])
        ids = np.array([encoding.ids or [0]], np.int64)
        known = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        [tokens] = self._graph({name: known[name] for name in self._graph.inputs})
        if tokens.ndim != 2:
            raise ValueError("its first output is not a vector for each token")
        ends = np.array([end for _, end in encoding.offsets] or [0])
        return Embedded(unit(tokens.sum(axis=0)), tokens, ends)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def _name(texts: Sequence[str]) -> str:
    return digest("\n".join(texts)).hex() + ".vectors"


def _in_folder(folder: Path) -> Callable[[str], Path | None]:
    return lambda file: folder / file if (folder / file).is_file() else None


def _on_hub(name: str) -> Callable[[str], Path | None]:
    from huggingface_hub import errors, hf_hub_download  # noqa: PLC0415

    def find(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file))
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # Those of its HTTP client come through too.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise BundleError(
                f"{name} is not a folder, and the Hugging Face hub did not give it: {cause}. "
                "Check the name and the network, or download the model and name its folder"
            ) from error

    return find
