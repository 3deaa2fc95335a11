import asyncio
import threading

import pytest

from assay import Item
from assay_server.batching import Batcher


class HeldScorer:
    """A live scorer that is held inside its first call until it is released."""

    def __init__(self, scorer):
        self.current = scorer
        self.batches = []
        self.entered, self.released = threading.Event(), threading.Event()

    def score(self, items, explain):
        self.batches.append([item.id for item in items])
        self.entered.set()
        assert self.released.wait(30)
        if any(item.id == "fatal" for item in items):
            raise RuntimeError("the model failed")
        return self.current.score(items, explain=explain)


@pytest.fixture
def while_busy(scorer):
    async def run(ids, cancel=()):
        held = HeldScorer(scorer)
        batcher = Batcher(held, lambda verdicts: None)

        def submit(item_id):
            items = [Item(id=item_id, text="a post")]
            return asyncio.create_task(batcher.score(items, explain=item_id == "why"))

        async with batcher.running():
            first = submit("first")
            await asyncio.to_thread(held.entered.wait, 30)
            tasks = {item_id: submit(item_id) for item_id in ids}
            await asyncio.sleep(0)
            for item_id in cancel:
                tasks.pop(item_id).cancel()
            held.released.set()
            results = await asyncio.gather(first, *tasks.values(), return_exceptions=True)
        return held.batches, [r if isinstance(r, Exception) else r[0].id for r in results]

    return run


async def test_a_lone_request_starts_at_once_and_those_behind_it_share_a_batch(while_busy):
    batches, answers = await while_busy(["a", "b", "c"])
    assert batches == [["first"], ["a", "b", "c"]]
    assert answers == ["first", "a", "b", "c"]


async def test_a_request_whose_client_left_is_not_scored(while_busy):
    batches, _ = await while_busy(["a", "gone", "c"], cancel=["gone"])
    assert batches == [["first"], ["a", "c"]]


async def test_only_the_requests_that_ask_are_explained(while_busy):
    batches, _ = await while_busy(["a", "why"])
    assert batches == [["first"], ["a"], ["why"]]


async def test_a_request_that_fails_takes_no_other_with_it(while_busy):
    _, (first, before, failure, after) = await while_busy(["a", "fatal", "c"])
    assert (first, before, str(failure), after) == ("first", "a", "the model failed", "c")
