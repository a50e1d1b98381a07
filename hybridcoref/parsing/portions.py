"""Stanza's work in portions, two at a time."""

from collections.abc import Callable, Sequence, Sized
from typing import Any

from hybridcoref.parsing.threads import workers


def in_portions(
    work: Callable[[list[Any]], list[Any]], items: Sequence[Sized], size: int
) -> list[Any]:
    """One result for each item. A portion of about `size` holds like items, the longest first.

    Stanza's documents are too heavy to hold a novel at once, and like lengths need no padding.
    Its small networks gain nothing from several threads, but much of its time is Python, during
    which a second portion can run its networks.
    """
    order = sorted(range(len(items)), key=lambda index: -len(items[index]))
    portions: list[list[Any]] = []
    filled = size
    for index in order:
        if filled >= size:
            portions.append([])
            filled = 0
        portions[-1].append(items[index])
        filled += len(items[index])
    with workers(2) as pool:
        results = [result for portion in pool.map(work, portions) for result in portion]
    by_index = dict(zip(order, results, strict=True))
    return [by_index[index] for index in range(len(items))]
