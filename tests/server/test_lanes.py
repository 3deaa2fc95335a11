"""A lane, on a clock that only its work moves."""

import asyncio

import pytest

from assay import limits
from assay_server import lanes
from assay_server.lanes import Lane, OverloadedError


class Clocked:
    """A job is the seconds that it takes. Each has the same size, so the lane must learn them."""

    def __init__(self, monkeypatch):
        self.now = 0.0
        monkeypatch.setattr(lanes, "perf_counter", lambda: self.now)
        self.lane = Lane(self._work, lambda: 1)

    def _work(self, jobs):
        self.now += sum(jobs)
        return [self.now] * len(jobs)

    async def burst(self, count, seconds):
        """How long each one waited that was answered, how many were refused at once, and later."""
        started, answers = self.now, []
        for _ in range(count):
            try:
                answers.append(self.lane.join(seconds, 1))
            except OverloadedError:
                continue
        ends = await asyncio.gather(*answers, return_exceptions=True)
        waits = [end - started - seconds for end in ends if not isinstance(end, OverloadedError)]
        return waits, count - len(answers), len(answers) - len(waits)


@pytest.fixture
def clocked(monkeypatch):
    return Clocked(monkeypatch)


@pytest.mark.parametrize("seconds", [1 / 64, 1 / 4, 8])
async def test_it_takes_what_it_can_start_in_time_and_refuses_the_rest_at_once(clocked, seconds):
    for _ in range(20):
        await clocked.burst(1, seconds)
    fitting = int(limits.MAX_WAIT_SECONDS / seconds) + 1
    for _ in range(3):
        waits, at_once, later = await clocked.burst(4 * fitting, seconds)
        assert len(waits) == pytest.approx(fitting, abs=1)
        assert max(waits) <= limits.MAX_WAIT_SECONDS
        assert (at_once, later) == (4 * fitting - len(waits), 0)


async def test_work_that_proves_slow_is_refused_as_soon_as_that_is_known(clocked):
    waits, at_once, later = await clocked.burst(200, 0.5)
    assert (at_once, later) == (0, 200 - len(waits))
    assert 0 < max(waits) <= 3 * limits.MAX_WAIT_SECONDS


async def test_it_takes_more_again_once_the_work_is_quick(clocked):
    for _ in range(3):
        await clocked.burst(1, 60)
    assert (await clocked.burst(10, 0.01))[1] == 9
    for _ in range(10):
        await clocked.burst(100, 0.01)
    assert (await clocked.burst(100, 0.01))[1:] == (0, 0)


async def test_a_slow_first_step_and_one_hiccup_refuse_nothing(clocked):
    await clocked.burst(1, 5)
    await clocked.burst(1, 0.2)
    assert (await clocked.burst(500, 0.0005))[1:] == (0, 0)


async def test_quick_work_is_bounded_by_its_number(clocked):
    waits, at_once, _ = await clocked.burst(limits.MAX_WAITING_REQUESTS + 5, 0)
    assert (len(waits), at_once) == (limits.MAX_WAITING_REQUESTS, 5)


async def test_the_loop_gets_its_turn_between_steps(clocked):
    burst, seen = asyncio.create_task(clocked.burst(5, 0.1)), set()
    while not burst.done():
        seen.add(round(clocked.now, 1))
        await asyncio.sleep(0)
    assert seen >= {0.1, 0.2, 0.3, 0.4}


async def test_steps_that_are_slow_whatever_their_size_do_not_shrink_to_one_job(clocked):
    sizes = []

    def work(jobs):
        clocked.now += 0.05
        sizes.append(len(jobs))
        return jobs

    lane = Lane(work, least_step=10)
    for _ in range(5):
        await asyncio.gather(*(lane.join(0, 1) for _ in range(20)))
    lane.close()
    assert sizes == [10] * 10
