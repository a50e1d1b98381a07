"""How far a long phase or a long text has come, and how long it will take."""

import logging
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing import parent_process
from typing import TypeVar

import click

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
_SECONDS_BETWEEN_LINES = 30
_SECONDS_OF_A_SHORT_PHASE = 10

# The stages of one text in their order, each with about its percentage of the hybrid's time.
_COSTS = {"tokenising": 2, "parsing": 12, "encoding": 52, "rules": 5, "linking": 17, "merging": 12}
TOKENISING, PARSING, ENCODING, RULES, LINKING, MERGING = _COSTS
_SECONDS_BETWEEN_DRAWINGS, _SECONDS_TO_KNOW_A_PACE = 0.2, 1
_BAR_WIDTH, _LONGEST_NAME = 16, 24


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
        logger.info("%s: %d%%, about %s left%s", self._label, 100 * done, _duration(left), detail)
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


class _TextBar:
    """One line on the terminal, for a text that goes through several stages."""

    def __init__(self, name: str, stages: Sequence[str]) -> None:
        self._name = "".join(filter(str.isprintable, name))[:_LONGEST_NAME]
        self._costs = {stage: cost for stage, cost in _COSTS.items() if stage in stages}
        self._paces: dict[str, float] = {}  # seconds for each unit of cost
        self._done = self._next_drawing = 0.0
        self._drawn = 0  # characters

    def follow(self, stage: str, items: Iterable[Item], count: int) -> Iterator[Item]:
        start = time.monotonic()
        self._draw(stage, 0, 0)
        for done, item in enumerate(items, start=1):
            yield item
            if (now := time.monotonic()) >= self._next_drawing:
                self._draw(stage, done / count, now - start)

    def clear(self, _record: logging.LogRecord | None = None) -> bool:
        """As a filter of the log, it makes room for each message."""
        if self._drawn:
            self._write("")
        return True

    def _draw(self, stage: str, share: float, seconds: float) -> None:
        stages = list(self._costs)
        later = sum(self._costs[each] for each in stages[stages.index(stage) + 1 :])
        rest = self._costs[stage] * (1 - share)
        self._done = max(self._done, 1 - (rest + later) / sum(self._costs.values()))
        if share and seconds >= _SECONDS_TO_KNOW_A_PACE:
            self._paces[stage] = seconds / (share * self._costs[stage])
        filled = round(self._done * _BAR_WIDTH)
        line = f"[{'#' * filled:-<{_BAR_WIDTH}}] {self._done:4.0%}  {stage}"
        if self._paces:
            # The encoder's pace varies with model and processor, and says least about the rest.
            others = [pace for each, pace in self._paces.items() if each != ENCODING]
            usual = others[-1] if others else self._paces[ENCODING]
            left = rest * self._paces.get(stage, usual) + later * usual
            line += f", about {_duration(max(1, left))} left"
        columns = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be redrawn
        self._write(f"{self._name}  {line}"[-columns:])
        self._next_drawing = time.monotonic() + _SECONDS_BETWEEN_DRAWINGS

    def _write(self, line: str) -> None:
        sys.stderr.write(f"\r{line:<{self._drawn}}\r")
        sys.stderr.flush()
        self._drawn = len(line)

    def __contains__(self, stage: str) -> bool:
        return stage in self._costs


_BAR: ContextVar[_TextBar | None] = ContextVar("bar", default=None)


@contextmanager
def showing_stages(name: str, stages: Sequence[str]) -> Iterator[None]:
    """Meanwhile `in_stage` draws a bar, if standard error is a terminal and notices are logged."""
    is_watched = sys.stderr and sys.stderr.isatty() and logger.isEnabledFor(logging.INFO)
    if not is_watched or parent_process():  # workers would draw over each other
        yield
        return
    bar = _TextBar(name, stages)
    handlers = [*logging.getLogger("hybridcoref").handlers, *logging.getLogger().handlers]
    for handler in handlers:
        handler.addFilter(bar.clear)
    token = _BAR.set(bar)
    try:
        yield
    finally:
        _BAR.reset(token)
        bar.clear()
        for handler in handlers:
            handler.removeFilter(bar.clear)


def in_stage(stage: str, items: Iterable[Item], count: int | None = None) -> Iterable[Item]:
    """The steps of a stage, which move the text's bar if there is one."""
    if (bar := _BAR.get()) is None or stage not in bar:
        return items
    if count is None:
        count = len(items := list(items))
    return bar.follow(stage, items, count)


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.0f} s"
