"""How far a long phase has come and how long it will take."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
_SECONDS_BETWEEN_LINES = 30
_SECONDS_OF_A_SHORT_PHASE = 10


class Progress:
    """Logs the time left, by this run's own pace. A run that resumes gives its share `done`."""

    def __init__(self, label: str, done: float = 0.0) -> None:
        self._label, self._done_before = label, done
        self._start = time.monotonic()
        self._next_line = self._start + _SECONDS_OF_A_SHORT_PHASE

    def report(self, done: float, detail: str = "") -> bool:
        """Log this share if a line is due, and say whether one was."""
        now = time.monotonic()
        if now < self._next_line or not self._done_before < done < 1:
            return False
        left = (now - self._start) * (1 - done) / (done - self._done_before)
        duration = f"{left / 60:.0f} min" if left > 90 else f"{left:.0f} s"
        logger.info("%s: %d%%, about %s left%s", self._label, 100 * done, duration, detail)
        self._next_line = now + _SECONDS_BETWEEN_LINES
        return True


def with_progress(
    items: Iterable[Item], label: str, count: int | None = None, unit: str | None = None
) -> Iterator[Item]:
    """The items, with a bar if standard error is a terminal, and else with lines in the log.

    Args:
        items: Pieces of work, of which each takes about as long as any other.
        label: What the work is called.
        count: How many there are, if `items` has no length.
        unit: What they are, such as "files". With it, the log also counts each tenth of them.
    """
    if count is None:
        count = len(items := list(items))
    if count < 2:
        yield from items
    elif sys.stderr.isatty():
        with click.progressbar(items, count, label, file=sys.stderr, show_pos=True) as bar:
            yield from bar
    else:
        progress = Progress(label)
        for done, item in enumerate(items, start=1):
            yield item
            if unit and 10 * done // count > 10 * (done - 1) // count:
                logger.info("%s: %d/%d %s", label, done, count, unit)
            else:
                progress.report(done / count)
