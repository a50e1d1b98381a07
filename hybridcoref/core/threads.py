"""Small networks side by side, each call on one thread."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from hybridcoref.core.progress import PARSING, in_stage

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Workers:
    def __init__(self, pool: ThreadPoolExecutor | None, count: int) -> None:
        self._pool, self._count = pool, count

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """The answers in order. Only a few are made ahead of their use, to bound the memory."""
        if self._pool is None:
            yield from map(work, items)
            return
        waiting = (self._pool.submit(work, item) for item in items)
        running: deque[Future[Answer]] = deque(islice(waiting, 2 * self._count))
        while running:
            running.extend(islice(waiting, 1))
            yield running.popleft().result()


@contextmanager
def workers(most: int | None = None) -> Iterator[Workers]:
    """As many workers as PyTorch has threads. Meanwhile the caller computes on one thread too.

    Whole calls share out better than the small steps within them. Sums are then always taken in
    one order, so that a result does not depend on the number of cores. With `most` at 1, the caller
    does the work in its own thread.
    """
    import torch

    threads = torch.get_num_threads()
    count = min(threads, most or threads)
    pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,))
    torch.set_num_threads(1)
    try:
        yield Workers(None if most == 1 else pool, count)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def map_in_batches(
    work: Callable[[list[Any]], list[Any]], items: Sequence[Sized], size: int, stage: str = PARSING
) -> list[Any]:
    """One result for each item. A batch of about `size` holds like items, the longest first.

    Stanza's documents are too heavy to hold a novel at once, and like lengths need no padding.
    Its small networks gain nothing from several threads, but much of its time is Python, during
    which a second batch can run its networks.
    """
    order = sorted(range(len(items)), key=lambda index: -len(items[index]))
    batches: list[list[Any]] = []
    filled = size
    for index in order:
        if filled >= size:
            batches.append([])
            filled = 0
        batches[-1].append(items[index])
        filled += len(items[index])
    with workers(2) as pool:
        answers = in_stage(stage, pool.map(work, batches), len(batches))
        results = [result for batch in answers for result in batch]
    by_index = dict(zip(order, results, strict=True))
    return [by_index[index] for index in range(len(items))]
