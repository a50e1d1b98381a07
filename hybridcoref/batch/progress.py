"""Progress on standard error: a bar where that is a terminal."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import click

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
_STEPS, _SECONDS_OF_SILENCE = 10, 300


def with_progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    hidden = len(items) < 2 or not sys.stderr.isatty()
    with click.progressbar(
        items, label=label, file=sys.stderr, hidden=hidden, show_pos=True
    ) as bar:
        yield from bar


def with_logged_progress(items: Iterable[Item], count: int, label: str) -> Iterator[Item]:
    """Long runs often go to a log. It gets a line for each tenth, and one every few minutes."""
    if count < 2:
        yield from items
    elif sys.stderr.isatty():
        with click.progressbar(items, count, label, file=sys.stderr, show_pos=True) as bar:
            yield from bar
    else:
        last_line = time.monotonic()
        for done, item in enumerate(items, start=1):
            yield item
            is_step = done * _STEPS // count > (done - 1) * _STEPS // count
            if is_step or time.monotonic() - last_line > _SECONDS_OF_SILENCE:
                logger.info("%s: %d/%d files", label, done, count)
                last_line = time.monotonic()
