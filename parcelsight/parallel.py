"""Independent computations on all cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from parcelsight.cores import usable_cores

Task = TypeVar("Task")
Result = TypeVar("Result")


def side_by_side(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Results in order, one core for each task, so they are the same on any number of cores.

    NumPy, Pillow and LightGBM release the interpreter while they compute.
    """
    pool = ThreadPoolExecutor(usable_cores())
    try:
        with threadpool_limits(1):
            yield from pool.map(work, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Future[Result]]:
    """Computes on another core while this thread waits for the database."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work)


def batched(items: Iterable[Task], size: int) -> Iterator[list[Task]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
