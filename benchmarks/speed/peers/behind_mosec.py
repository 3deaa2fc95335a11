"""The scikit-learn pipeline behind mosec. Its settings are in the environment, for the workers."""

import os
from pathlib import Path
from typing import Any

import msgspec
from mosec import Server, Worker

from benchmarks.speed import peers

_DECODER = msgspec.json.Decoder(peers.Text)


class Inference(Worker):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._predict = peers.load("tfidf", Path(os.environ["PEER_MODEL"]))

    def deserialize(self, data: bytes) -> peers.Text:
        return _DECODER.decode(data)

    def serialize(self, data: Any) -> bytes:
        return msgspec.json.encode(data)

    def forward(self, data: peers.Text | list[peers.Text]) -> Any:
        if isinstance(data, list):
            return peers.verdicts(self._predict, data)
        return peers.verdicts(self._predict, [data])[0]


if __name__ == "__main__":
    server = Server()
    server.append_worker(
        Inference,
        num=int(os.environ["PEER_WORKERS"]),
        max_batch_size=int(os.environ["PEER_BATCH"]),
        max_wait_time=int(os.environ["PEER_WAIT_MS"]),
    )
    server.run()
