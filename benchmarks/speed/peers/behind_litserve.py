"""The scikit-learn pipeline behind LitServe. Its settings are in the environment, as mosec's."""

import os
import sys
from pathlib import Path
from typing import Any

from litserve import LitAPI, LitServer

from benchmarks.speed import peers


class Inference(LitAPI):  # type: ignore[misc]
    def setup(self, device: str) -> None:
        self._predict = peers.load("tfidf", Path(os.environ["PEER_MODEL"]))

    def decode_request(self, request: dict[str, Any]) -> peers.Text:
        return peers.Text(request["text"], request.get("id"), request.get("title"))

    def predict(self, data: peers.Text | list[peers.Text]) -> Any:
        if isinstance(data, list):
            return peers.verdicts(self._predict, data)
        return peers.verdicts(self._predict, [data])[0]


if __name__ == "__main__":
    api = Inference(int(os.environ["PEER_BATCH"]), int(os.environ["PEER_WAIT_MS"]) / 1000)
    workers = int(os.environ["PEER_WORKERS"])
    server = LitServer(api, accelerator="cpu", workers_per_device=workers, fast_queue=True)
    server.run("127.0.0.1", sys.argv[-1], log_level="warning", generate_client_file=False)
