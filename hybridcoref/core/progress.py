"""How far a long phase has come and how long it will take, as lines in the log."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
_SECONDS_TO_THE_FIRST_LINE, _SECONDS_BETWEEN_LINES = 5, 30


class Progress:
    """The estimate rests on this run's own pace, so one that resumes gives the share `done`."""

    def __init__(self, label: str, done: float = 0.0) -> None:
        self._label, self._done_before = label, done
        self._start = time.monotonic()
        self._next_line = self._start + _SECONDS_TO_THE_FIRST_LINE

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


def with_time_left(items: Iterable[Item], count: int, label: str) -> Iterator[Item]:
    """The items, of which each takes about as long as any other."""
    progress = Progress(label)
    for done, item in enumerate(items, start=1):
        yield item
        progress.report(done / count)
