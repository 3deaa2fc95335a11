"""A queue for one kind of work, which refuses what it could not start soon.

There is no timer. A job that finds the lane idle starts at once, and those that arrive meanwhile
form the next step.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from assay import AssayError, limits

# During a step, its thread and the loop take turns at the interpreter. The next starts only once
# the loop has caught up, so this is about as far as a flood can put other requests behind.
_STEP_SECONDS = 0.025
# A step has a cost of its own, which smaller ones would only multiply. About a hundred posts.
_LEAST_STEP = 32_000
# Steps follow each other on the loop for this long, or a flood of refusals would take all its time.
_SECONDS_ON_LOOP = 0.02
# The pace is that of the latest work. From less than the first figure, one hiccup would set it.
_LEAST_SECONDS_TIMED = 0.25
_MOST_SECONDS_TIMED = 2


class OverloadedError(AssayError):
    """More work is waiting than the limits allow."""


class Lane[T, R]:
    """`work` gives an answer or an error for each job. It runs in the lane's own thread, or on the
    loop while `room_on_loop` gives the size of a step that may run there."""

    def __init__(
        self,
        work: Callable[[Sequence[T]], Sequence[R | Exception]],
        room_on_loop: Callable[[], int] = lambda: 0,
        least_step: int = _LEAST_STEP,
    ) -> None:
        self._work, self._room_on_loop, self._least_step = work, room_on_loop, least_step
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="assay-lane")
        self._waiting: deque[tuple[T, int, asyncio.Future[R]]] = deque()
        self._task: asyncio.Task[None] | None = None
        # The size of the jobs that wait, and of the step under way.
        self._backlog = 0
        self._timed_seconds = self._timed_size = 0.0
        self._is_cold = True

    def check_room(self) -> None:
        if (
            len(self._waiting) >= limits.MAX_WAITING_REQUESTS
            or self._seconds_for(self._backlog) > limits.MAX_WAIT_SECONDS
        ):
            raise OverloadedError

    def join(self, job: T, size: int) -> asyncio.Future[R]:
        """A job takes time in proportion to its `size`. Cancelling its answer drops it."""
        self.check_room()
        loop = asyncio.get_running_loop()
        self._waiting.append((job, size, answer := loop.create_future()))
        self._backlog += size
        # Whoever counted its memory stops when its client leaves.
        if size > _LEAST_STEP:
            answer.add_done_callback(self._drop_cancelled)
        if self._task is None:
            self._task = loop.create_task(self._drain())
        return answer

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._thread.shutdown()

    async def _drain(self) -> None:
        try:
            pause_at = perf_counter() + _SECONDS_ON_LOOP
            while self._waiting:
                if perf_counter() > pause_at:
                    await asyncio.sleep(0)
                    pause_at = perf_counter() + _SECONDS_ON_LOOP
                await self._step()
        finally:
            self._task = None

    async def _step(self) -> None:
        room = self._room_on_loop()
        jobs, size, answers = self._take(room or self._step_size())
        if not jobs:
            return
        started = perf_counter()
        try:
            if room:
                results = self._work(jobs)
            else:
                loop = asyncio.get_running_loop()
                results = await loop.run_in_executor(self._thread, self._work, jobs)
        except Exception as error:
            results = [error] * len(jobs)
        self._backlog -= size
        self._learn(perf_counter() - started, size)
        for answer, result in zip(answers, results, strict=True):
            if answer.cancelled():
                continue
            if isinstance(result, Exception):
                answer.set_exception(result)
            else:
                answer.set_result(result)
        self._shed()

    def _take(self, most: float) -> tuple[list[T], int, list[asyncio.Future[R]]]:
        jobs: list[T] = []
        answers, taken = [], 0
        while self._waiting and (not jobs or taken + self._waiting[0][1] <= most):
            job, size, answer = self._waiting.popleft()
            if answer.cancelled():
                self._backlog -= size
            else:
                jobs.append(job)
                answers.append(answer)
                taken += size
        return jobs, taken, answers

    def _drop_cancelled(self, answer: asyncio.Future[R]) -> None:
        if answer.cancelled():
            self._backlog -= sum(size for _, size, own in self._waiting if own is answer)
            self._waiting = deque(entry for entry in self._waiting if entry[2] is not answer)

    def _shed(self) -> None:
        """Those that were let in while the work seemed quicker learn it now, and not much later."""
        while self._waiting:
            _, size, answer = self._waiting[-1]
            if self._seconds_for(self._backlog - size) <= 2 * limits.MAX_WAIT_SECONDS:
                return
            self._waiting.pop()
            self._backlog -= size
            if not answer.cancelled():
                answer.set_exception(OverloadedError())

    def _learn(self, seconds: float, size: int) -> None:
        # A first step may load a library.
        if self._is_cold:
            self._is_cold = False
            return
        self._timed_seconds += seconds
        self._timed_size += size
        if self._timed_seconds > _MOST_SECONDS_TIMED:
            self._timed_size *= _MOST_SECONDS_TIMED / self._timed_seconds
            self._timed_seconds = _MOST_SECONDS_TIMED

    def _seconds_for(self, size: int) -> float:
        if self._timed_seconds < _LEAST_SECONDS_TIMED:
            return 0
        return size * self._timed_seconds / self._timed_size

    def _step_size(self) -> float:
        fitting = self._timed_seconds and _STEP_SECONDS * self._timed_size / self._timed_seconds
        return max(self._least_step, min(fitting, limits.BATCH_CHARS))
