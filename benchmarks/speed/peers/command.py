"""A peer's counterpart of `assay score`: PEER MODEL CORES FILE, from JSON Lines to JSON Lines."""

import multiprocessing
import sys
from itertools import batched
from pathlib import Path

import msgspec

from benchmarks.speed import peers

# Small enough for the processes to finish together, and large enough that passing it costs little.
_CHUNK_LINES = {"tfidf": 500, "minilm": 64, "fast_text": 2_000}
_DECODER, _ENCODER = msgspec.json.Decoder(peers.Text), msgspec.json.Encoder()
_loaded: list[peers.Predict] = []


def main(name: str, model: str, cores: str, file: str) -> None:
    """The processes are forked once the model is loaded, and share it."""
    _loaded.append(peers.load(name, Path(model)))
    with (
        multiprocessing.get_context("fork").Pool(int(cores)) as pool,
        Path(file).open("rb") as lines,
    ):
        chunks = map(b"".join, batched(lines, _CHUNK_LINES[name], strict=False))
        sys.stdout.buffer.writelines(pool.imap(_score, chunks))


def _score(chunk: bytes) -> bytes:
    return _ENCODER.encode_lines(peers.verdicts(_loaded[0], _DECODER.decode_lines(chunk)))


if __name__ == "__main__":
    main(*sys.argv[1:])
