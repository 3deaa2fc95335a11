"""`assay stream` with its scoring taken out: what Kafka's side of the job costs by itself."""

from collections.abc import Iterable
from unittest import mock

from assay import Item, Scorer, Verdict
from assay_cli.main import main


def _unscored(scorer: Scorer, items: Iterable[Item], **_: object) -> list[Verdict]:
    model = scorer.model
    experts = dict.fromkeys(scorer.ensemble.experts, 0.1234)
    return [
        Verdict(str(item.id), "clear", 0.1234, model, None, dict(experts), ()) for item in items
    ]


if __name__ == "__main__":
    with mock.patch.object(Scorer, "score", _unscored):
        main()
