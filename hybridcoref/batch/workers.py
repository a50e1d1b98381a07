"""What a worker does, be it a process of ours or one of Dask's."""

import logging
import os
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path
from sys import maxsize

from hybridcoref.batch.tasks import Outcome, Task
from hybridcoref.core.errors import HybridcorefError

_PACKAGE_LOGGER = logging.getLogger("hybridcoref")
# The log is the whole process's, and Dask's workers have threads.
_ONE_FILE_AT_A_TIME = threading.Lock()
# PyTorch lets the second win over the first, which is the one that we tell users to set.
THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@dataclass(frozen=True)
class Answer:
    """A file's outcome or an error that ends the run, with the messages on the way to it."""

    result: Outcome | HybridcorefError
    messages: tuple[tuple[int, str], ...] = ()


def allowed_threads() -> int | None:
    """By `OMP_NUM_THREADS` or, where that is not set, by `MKL_NUM_THREADS`."""
    values = (os.environ.get(name, "").strip() for name in THREAD_SETTINGS[:2])
    return next((int(value) for value in values if value.isdecimal() and int(value)), None)


def answer(task: Task, file: Path) -> Answer:
    with _ONE_FILE_AT_A_TIME, kept_log() as records:
        try:
            result: Outcome | HybridcorefError = task(file)
        except HybridcorefError as error:
            result = error
        return Answer(result, tuple((record.levelno, record.getMessage()) for record in records))


def outcomes_of(answers: Iterable[Answer]) -> Generator[Outcome, None, None]:
    """Passes the messages on. Every worker may warn of the same model, and once is enough."""
    said = set()
    for each in answers:
        for message in each.messages:
            if message not in said:
                said.add(message)
                _PACKAGE_LOGGER.log(message[0], "%s", message[1])
        if isinstance(each.result, HybridcorefError):
            raise each.result
        yield each.result


@contextmanager
def kept_log() -> Iterator[list[logging.LogRecord]]:
    """Our messages go into this list, and nowhere else."""
    logger, handler = _PACKAGE_LOGGER, BufferingHandler(maxsize)
    handlers, level, propagate = logger.handlers, logger.level, logger.propagate
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
    try:
        yield handler.buffer
    finally:
        logger.handlers, logger.propagate = handlers, propagate
        logger.setLevel(level)
