"""Scores concurrent requests together, with a lane for each kind, so that none starves another."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial

from aiohttp import web

from assay import Item, Verdict
from assay.errors import DeviceError, InputError
from assay.limits import MAX_SHORT_CHARS
from assay_server.lanes import Lane
from assay_server.loop_room import LoopRoom, size_of
from assay_store.live import LiveScorer

# The items, or what reads them from a body that is too large to read on the loop.
type Job = Sequence[Item] | Callable[[], Sequence[Item]]
type ScoringLane = Lane[Job, list[Verdict]]

# About ten posts, since to explain one can take a dozen runs of the encoder.
_EXPLAINED_STEP = 3_000


class Batcher:
    def __init__(self, live: LiveScorer, observe: Callable[[Sequence[Verdict]], None]) -> None:
        self._live, self._observe = live, observe
        self._room = LoopRoom()
        self.posts: ScoringLane = Lane(self._score_posts, lambda: self._room.of(live.current))
        self.articles, self.batches, self.pages = (self._lane() for _ in range(3))
        self.explanations = self._lane(explain=True)
        self._uncounted = {way: self._lane(explain=way, is_counted=False) for way in (False, True)}

    def score(
        self, items: Sequence[Item], *, explain: bool = False, is_counted: bool = True
    ) -> Awaitable[list[Verdict]]:
        """An example, or a stored item scored again, is not traffic for the dashboard to count."""
        size = size_of(items)
        if not is_counted:
            lane = self._uncounted[explain]
        elif explain:
            lane = self.explanations
        else:
            lane = self.posts if size <= MAX_SHORT_CHARS else self.articles
        return lane.join(items, size)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await asyncio.to_thread(self._live.current.warm_up)
        await asyncio.to_thread(self._room.measure, self._live.current)
        try:
            yield
        finally:
            lanes = self.posts, self.articles, self.batches, self.pages, self.explanations
            for lane in (*lanes, *self._uncounted.values()):
                lane.close()

    def _lane(self, *, explain: bool = False, is_counted: bool = True) -> ScoringLane:
        work = partial(self._score_jobs, explain=explain, is_counted=is_counted)
        return Lane(work, least_step=_EXPLAINED_STEP) if explain else Lane(work)

    def _score_posts(self, jobs: Sequence[Job]) -> list[list[Verdict] | Exception]:
        # A bundle that was just promoted has no room on the loop, so this is then in a thread.
        self._room.measure(self._live.current)
        return self._score_jobs(jobs)

    def _score_jobs(
        self, jobs: Sequence[Job], explain: bool = False, is_counted: bool = True
    ) -> list[list[Verdict] | Exception]:
        read = [_attempt(job) if callable(job) else job for job in jobs]
        items = [item for group in read if not isinstance(group, Exception) for item in group]
        scorer = self._live if is_counted else self._live.current
        try:
            verdicts = scorer.score(items, explain=explain)
        except Exception as error:
            if len(jobs) == 1 or isinstance(error, DeviceError):
                return [group if isinstance(group, Exception) else error for group in read]
            # Alone, each request fails only by its own fault.
            alone = partial(self._score_jobs, explain=explain, is_counted=is_counted)
            return [group if isinstance(group, Exception) else alone([group])[0] for group in read]
        self._observe(verdicts)
        end = 0
        return [
            group if isinstance(group, Exception) else verdicts[end : (end := end + len(group))]
            for group in read
        ]


def _attempt(read: Callable[[], Sequence[Item]]) -> Sequence[Item] | Exception:
    try:
        return read()
    except InputError as error:
        # Its frames would form a cycle with it, and hold the body until the next collection.
        error.__cause__ = error.__context__ = None
        return error.with_traceback(None)
    except Exception as error:
        return error


BATCHER = web.AppKey("batcher", Batcher)
