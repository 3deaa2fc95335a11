"""Works on several tasks at once, and gives their results in order."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import chain, islice


def map_in_order[T, R](
    work: Callable[[T], R],
    tasks: Iterator[T],
    workers: int,
    pool_of: Callable[[int], Executor] = ThreadPoolExecutor,
) -> Iterator[R]:
    """Like `map`, and never far ahead of its reader. One task alone starts no pool."""
    first = list(islice(tasks, workers))
    if len(first) < 2:
        yield from map(work, chain(first, tasks))
        return
    with pool_of(len(first)) as pool:
        # Enough waits that no worker is idle behind one slow task.
        yield from pool.map(work, chain(first, tasks), buffersize=3 * workers)
