"""The one thread pool. GDAL and numpy release Python's lock while they work."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QThread

Item = TypeVar("Item")
Result = TypeVar("Result")

# What the threads of one run may hold between them. Two threads are allowed regardless.
MEMORY_BUDGET = 2**29


def thread_count(bytes_each: int, most: int = 0) -> int:
    """As many threads as fit in the memory budget, QGIS's setting, and `most` if positive."""
    limits = (QThread.idealThreadCount(), QgsApplication.maxThreads(), most)
    return min(max(MEMORY_BUDGET // bytes_each, 2), *(limit for limit in limits if limit > 0))


@contextmanager
def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Iterator[Result]]:
    """Give the results of `work` in order, holding only a few at a time.

    However the `with` block ends, no thread is still working after it.
    """
    pool = ThreadPoolExecutor(threads)

    def results() -> Iterator[Result]:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    try:
        yield results()
    finally:
        pool.shutdown(cancel_futures=True)
