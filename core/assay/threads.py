"""Works on several batches at once. NumPy and ONNX Runtime let other threads run meanwhile."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice


def in_order[T, R](work: Callable[[T], R], tasks: Iterator[T], threads: int) -> Iterator[R]:
    """Like `map`, and never far ahead of its reader. One task alone starts no thread."""
    first = list(islice(tasks, min(threads, 2)))
    if len(first) < 2:
        yield from map(work, chain(first, tasks))
        return
    with ThreadPoolExecutor(threads, thread_name_prefix="assay-scorer") as pool:
        yield from pool.map(work, chain(first, tasks), buffersize=2 * threads)
