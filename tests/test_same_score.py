"""An item gets the same score alone, in any batch, and through all four interfaces."""

import gzip
import json
import random
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from assay import Item
from tests.programs import assay, json_lines, post
from tests.samples import PARAGRAPHS, POST, labelled_rows, write_rows
from tests.topics import Topics


@pytest.fixture(scope="module", params=["made-up", "real"])
def rows(request):
    if request.param == "real":
        folder = request.getfixturevalue("data")
        sizes = {"posts/monkeypox": 150, "posts/constraint_val": 100, "articles/recovery": 60}
        found = [
            json.loads(line)
            for name, size in sizes.items()
            for line in gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes()).splitlines()[
                :size
            ]
        ]
    else:
        articles = [{"text": " ".join(PARAGRAPHS * 2 + [POST["text"]] * n)} for n in range(20)]
        found = [*labelled_rows(100), *labelled_rows(50, seed=1, authors=False), *articles, POST]
    random.Random(0).shuffle(found)
    return [row | {"id": str(number)} for number, row in enumerate(found)]


@pytest.fixture(scope="module")
def alone(scorer, rows):
    verdicts = [scorer.score([msgspec.convert(row, Item)])[0] for row in rows]
    for name in scorer.ensemble.experts:
        assert sum(verdict.experts[name] is not None for verdict in verdicts) >= 10
    return msgspec.to_builtins(verdicts)


def assert_same(verdicts, alone):
    in_order = sorted(verdicts, key=lambda verdict: int(verdict["id"]))
    for found, expected in zip(in_order, alone, strict=True):
        assert (found["id"], found["label"]) == (expected["id"], expected["label"])
        assert found["score"] == pytest.approx(expected["score"], abs=1e-5)
        assert found["experts"] == pytest.approx(expected["experts"], abs=1e-5)


@pytest.mark.parametrize("size", [2, 7, 64, 1_000])
def test_in_any_batch(scorer, rows, alone, size):
    items = random.Random(size).sample(msgspec.convert(rows, list[Item]), len(rows))
    verdicts = [v for i in range(0, len(items), size) for v in scorer.score(items[i : i + size])]
    assert_same(msgspec.to_builtins(verdicts), alone)


def test_through_the_command(rows, alone, tmp_path):
    result = assay("score", write_rows(tmp_path / "rows.jsonl", rows), "--device", "cpu")
    assert_same(json_lines(result.stdout), alone)


def test_through_concurrent_http_requests_and_a_batch(server, rows, alone):
    with ThreadPoolExecutor(16) as clients:
        assert_same(clients.map(lambda row: post(f"{server}/v1/score", row), rows), alone)
    assert_same(post(f"{server}/v1/score/batch", {"items": rows})["verdicts"], alone)


def test_through_kafka(kafka, rows, alone):
    topics = Topics(kafka, partitions=2)
    topics.send(json.dumps(row).encode() for row in rows)
    with topics.job("--device", "cpu"):
        assert_same(topics.verdicts(len(rows)), alone)
