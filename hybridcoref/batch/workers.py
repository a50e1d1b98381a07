"""The work on one file, and where it runs: here, in processes of our own, or on a Dask cluster.

Workers read the inputs and send the outputs back. The standard library's pools break, or wait for
ever, when the system kills one worker for its memory. Here each process has its own pipe and one
file at a time, so only that file is lost.
"""

import logging
import multiprocessing
import os
import re
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from logging.handlers import BufferingHandler
from multiprocessing.connection import Connection, wait
from pathlib import Path
from sys import maxsize
from typing import Any

from hybridcoref.core.errors import HybridcorefError, InputError, first_line
from hybridcoref.core.resolution import Resolution
from hybridcoref.format_table import OUTPUT_FORMATS
from hybridcoref.formats.input_file import stem_of
from hybridcoref.io import render_bytes

logger = logging.getLogger(__name__)


_PACKAGE_LOGGER = logging.getLogger("hybridcoref")
# The log is the whole process's, and Dask's workers have threads.
_ONE_FILE_AT_A_TIME = threading.Lock()
# PyTorch lets the second win over the first, which is the one that we tell users to set.
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_LONGEST_TITLE = 40


@dataclass(frozen=True)
class Outcome:
    """A file's output, or why it has none.

    `parts` has one item, under "", unless each document needs a file. Then a key is what that
    file's name has after the input's.
    """

    file: Path
    parts: Mapping[str, bytes] = field(default_factory=dict)
    error: InputError | None = None


@dataclass(frozen=True)
class Task:
    """Makes one file's output. `style` holds further arguments of `render`."""

    results_of: Callable[[Path], list[Resolution]]
    format: str
    style: Mapping[str, Any]
    has_several_files: bool

    def __call__(self, file: Path) -> Outcome:
        """An error that would strike every file is raised."""
        try:
            return Outcome(file, self._parts(file, self.results_of(file)))
        except Exception as error:
            return Outcome(file, error=self.failure(file, error))

    def failure(self, file: Path, error: Exception) -> InputError:
        """The error as one of this file, or raised if it is not that."""
        if isinstance(error, InputError):
            return error
        if isinstance(error, HybridcorefError) or not self.has_several_files:
            raise error
        # One text that trips us up must not end a night's run.
        cause = f"{type(error).__name__}: {first_line(error)}; run it alone for the details"
        return InputError(file, cause)

    def render(self, results: Sequence[Resolution]) -> bytes:
        return render_bytes(results, self.format, **self.style)

    def _parts(self, file: Path, results: list[Resolution]) -> dict[str, bytes]:
        if OUTPUT_FORMATS[self.format].is_table and self.has_several_files:
            results = [_keyed_by_file(result, stem_of(file)) for result in results]
        groups = {"": results}
        if OUTPUT_FORMATS[self.format].holds_one_document and len(results) > 1:
            groups = {
                f"-{number:0{len(str(len(results)))}}-{_title(result)}": [result]
                for number, result in enumerate(results, start=1)
            }
        try:
            return {part: self.render(group) for part, group in groups.items()}
        except InputError:
            raise
        except HybridcorefError as error:
            raise InputError(file, str(error)) from error


# Gives each file's outcome, in any order. Closing it stops the work.
Runner = Callable[[Task, Sequence[Path]], Generator[Outcome, None, None]]


def run_serially(task: Task, files: Sequence[Path]) -> Generator[Outcome, None, None]:
    yield from map(task, files)


def _keyed_by_file(result: Resolution, stem: str) -> Resolution:
    """Two collections may both have a tale of one name, and a table must keep them apart."""
    name = result.document.name
    if name == stem:
        return result
    return replace(result, document=replace(result.document, name=f"{stem}/{name}"))


def _title(result: Resolution) -> str:
    return "_".join(re.findall(r"\w+", result.document.name))[:_LONGEST_TITLE]


@dataclass(frozen=True)
class Reply:
    """A file's outcome or an error that ends the run, with the messages on the way to it."""

    result: Outcome | HybridcorefError
    messages: tuple[tuple[int, str], ...] = ()


def _allowed_threads() -> int | None:
    """By `OMP_NUM_THREADS` or, where that is not set, by `MKL_NUM_THREADS`."""
    values = (os.environ.get(name, "").strip() for name in _THREAD_SETTINGS[:2])
    return next((int(value) for value in values if value.isdecimal() and int(value)), None)


def run_task(task: Task, file: Path) -> Reply:
    with _ONE_FILE_AT_A_TIME, captured_log() as records:
        try:
            result: Outcome | HybridcorefError = task(file)
        except HybridcorefError as error:
            result = error
        return Reply(result, tuple((record.levelno, record.getMessage()) for record in records))


def outcomes_of(replies: Iterable[Reply]) -> Generator[Outcome, None, None]:
    """Passes the messages on. Every worker may warn of the same model, and once is enough."""
    said = set()
    for each in replies:
        for message in each.messages:
            if message not in said:
                said.add(message)
                _PACKAGE_LOGGER.log(message[0], "%s", message[1])
        if isinstance(each.result, HybridcorefError):
            raise each.result
        yield each.result


@contextmanager
def captured_log() -> Iterator[list[logging.LogRecord]]:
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


def in_processes(jobs: int, task: Task, files: Sequence[Path]) -> Generator[Outcome, None, None]:
    with closing(_replies_of_processes(min(jobs, len(files)), task, files)) as replies:
        yield from outcomes_of(replies)


def threads_for_each_of(jobs: int) -> int:
    """Its share of the cores, but no more than the user allows a process."""
    share = max(1, _cores() // jobs)
    return min(share, _allowed_threads() or share)


def _replies_of_processes(
    jobs: int, task: Task, files: Sequence[Path]
) -> Generator[Reply, None, None]:
    waiting = list(reversed(files))
    threads = threads_for_each_of(jobs)
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while waiting and len(workers) < jobs:
                workers.append(_Worker(threads))
                workers[-1].begin(task, waiting.pop())
            ready = wait([worker.pipe for worker in workers])
            for worker in [each for each in workers if each.pipe in ready]:
                result = worker.receive()
                if waiting and not worker.pipe.closed:
                    worker.begin(task, waiting.pop())
                else:
                    worker.stop()
                    workers.remove(worker)
                yield result
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,))
        with _inherited_setting(threads):
            self._process.start()
        far_end.close()

    def begin(self, task: Task, file: Path) -> None:
        self._file = file
        with suppress(OSError):  # that it is dead shows in `receive`
            self.pipe.send((task, file))

    def receive(self) -> Reply:
        try:
            result: Reply = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            cause = (
                "its worker was killed, perhaps for lack of memory; run again, with fewer --jobs"
            )
            return Reply(Outcome(self._file, error=InputError(self._file, cause)))
        return result

    def stop(self) -> None:
        """A worker writes no output, so there is nothing for it to finish."""
        self._process.kill()
        self._process.join()
        self.pipe.close()


@contextmanager
def _inherited_setting(threads: int) -> Iterator[None]:
    """What must hold before a worker imports anything: its share of the cores, and no Ctrl-C."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    earlier = {name: os.environ[name] for name in _THREAD_SETTINGS if name in os.environ}
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, str(threads)))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        for name in _THREAD_SETTINGS:
            del os.environ[name]
        os.environ.update(earlier)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows passes nothing on
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(run_task(*pipe.recv()))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _cores() -> int:
    """Those that this process may use, where the system says so, as it does under SLURM."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_cluster(address: str, task: Task, files: Sequence[Path]) -> Generator[Outcome, None, None]:
    with _connected(address) as client:
        if not client.nthreads():
            logger.info("Waiting for workers to join %s", address)
        yield from outcomes_of(_replies_of_cluster(client, task, files))


def _connected(address: str) -> Any:
    try:
        distributed = import_module("distributed")
    except ImportError as error:
        cause = "--scheduler needs Dask; install hybridcoref with its extra `dask`, or run"
        raise HybridcorefError(f"{cause} pip install 'dask[distributed]'") from error
    # It logs a lost scheduler as pages of tracebacks, and we say it in a line.
    for part in ("client", "batched"):
        logging.getLogger(f"distributed.{part}").setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = f"no Dask scheduler answers at {address}: {first_line(error)}"
        raise HybridcorefError(cause) from error


def _replies_of_cluster(client: Any, task: Task, files: Sequence[Path]) -> Iterator[Reply]:
    """Dask gives the file of a lost worker to another one."""
    distributed = import_module("distributed")
    try:
        pending = {client.submit(_work, task, file.absolute(), pure=False): file for file in files}
        for future in distributed.as_completed(pending, loop=client.loop):
            yield _reply_of(future, pending.pop(future))  # popped, so that the cluster lets go
    except Exception as error:  # whatever went wrong on other machines, or on the way to them
        reason = getattr(error, "reason", None) or first_line(error)
        cause = f"the cluster gave up, and what is done is kept: {reason}"
        raise HybridcorefError(cause) from error


def _work(task: Task, file: Path) -> Reply:
    """Dask sets `MKL_NUM_THREADS` to 1 for its workers, whatever `OMP_NUM_THREADS` says."""
    if threads := _allowed_threads():
        import torch

        torch.set_num_threads(threads)
    return run_task(task, file)


def _reply_of(future: Any, file: Path) -> Reply:
    try:
        result: Reply = future.result()
    except import_module("distributed").KilledWorker:
        cause = "one worker after another died of it, perhaps for lack of memory"
        return Reply(Outcome(file, error=InputError(file, cause)))
    if isinstance(result.result, Outcome):
        return replace(result, result=replace(result.result, file=file))
    return result
