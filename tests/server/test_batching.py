import asyncio
import threading
from types import SimpleNamespace

import pytest

from assay import Item
from assay.errors import DeviceError
from assay.evidence import Evidence
from assay_server import loop_room
from assay_server.batching import Batcher


class WatchedScorer:
    """A live scorer that notes each batch, and whether it was scored on the loop."""

    def __init__(self, scorer):
        self.current = scorer
        self.batches, self.on_loop = [], []
        self._loop_thread = threading.current_thread()

    def score(self, items, explain):
        self.batches.append(ids := [item.id for item in items])
        self.on_loop.append(threading.current_thread() is self._loop_thread)
        if "fatal" in ids:
            raise RuntimeError("the model failed")
        if "huge" in ids:
            raise DeviceError("the GPU is full")
        return self.current.score(items)


@pytest.fixture
def experts_take(monkeypatch):
    def choose(seconds):
        monkeypatch.setattr(loop_room, "_seconds_for_all_experts", lambda scorer: seconds)

    choose(0.001)
    return choose


@pytest.fixture
async def served(scorer, experts_take):
    live = WatchedScorer(scorer)
    batcher = Batcher(live, lambda verdicts: None)

    async def together(*ids, cancel=(), text="a post"):
        answers = {
            name: batcher.score([Item(id=name, text=text)], explain=name == "why") for name in ids
        }
        for name in cancel:
            answers.pop(name).cancel()
        results = await asyncio.gather(*answers.values(), return_exceptions=True)
        return [str(found) if isinstance(found, Exception) else found[0].id for found in results]

    async with batcher.running():
        yield live, together


def promote(live):
    live.current = live.current.with_evidence(None)
    live.current.model = "another"


async def test_posts_that_arrive_together_share_a_batch_on_the_loop(served):
    live, together = served
    assert await together("a", "b", "c") == ["a", "b", "c"]
    assert (live.batches, live.on_loop) == ([["a", "b", "c"]], [True])


async def test_a_request_whose_client_left_is_not_scored(served):
    live, together = served
    await together("a", "gone", "c", cancel=["gone"])
    assert live.batches == [["a", "c"]]


async def test_only_the_requests_that_ask_are_explained(served):
    live, together = served
    await together("a", "why")
    assert sorted(live.batches) == [["a"], ["why"]]


async def test_a_request_that_fails_takes_no_other_with_it(served):
    _, together = served
    assert await together("a", "fatal", "c") == ["a", "the model failed", "c"]


async def test_a_failure_of_the_gpu_is_not_tried_again_for_each_request(served):
    live, together = served
    assert await together("a", "huge") == ["the GPU is full"] * 2
    assert len(live.batches) == 1


async def test_long_texts_explanations_and_fact_checks_stay_off_the_loop(served):
    live, together = served
    await together("long", text="many words " * 100)
    await together("why")
    facts = SimpleNamespace(apply=lambda items, verdicts: verdicts)
    live.current = live.current.with_evidence(Evidence("1", facts=facts))
    await together("a")
    assert live.on_loop == [False] * 3


@pytest.mark.parametrize(("seconds", "on_loop"), [(0.001, True), (0.05, False)])
async def test_a_promoted_bundle_comes_to_the_loop_only_if_it_is_quick(
    served, experts_take, seconds, on_loop
):
    live, together = served
    experts_take(seconds)
    promote(live)
    await together("a")
    await together("b")
    assert live.on_loop == [False, on_loop]


async def test_a_step_on_the_loop_is_short_even_if_every_post_needs_the_encoder(
    served, experts_take
):
    live, together = served
    experts_take(0.005)
    promote(live)
    await together("first")
    await together(*map(str, range(50)), text=loop_room._SAMPLE.text)
    assert [len(batch) for batch in live.batches[1:]] == [20, 20, 10]
