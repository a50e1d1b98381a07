"""Files side by side, in processes of our own.

The standard library's pools break, or wait for ever, when the system kills one worker for its
memory. Here each has its own pipe and one file at a time, so that is all that it takes along.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from hybridcoref.batch.tasks import Outcome, Task
from hybridcoref.batch.workers import (
    THREAD_SETTINGS,
    Answer,
    allowed_threads,
    answer,
    outcomes_of,
)
from hybridcoref.core.errors import InputError


def in_processes(jobs: int, task: Task, files: Sequence[Path]) -> Generator[Outcome, None, None]:
    with closing(_answers(min(jobs, len(files)), task, files)) as answers:
        yield from outcomes_of(answers)


def threads_for_each_of(jobs: int) -> int:
    """Its share of the cores, but no more than the user allows a process."""
    share = max(1, _cores() // jobs)
    return min(share, allowed_threads() or share)


def _answers(jobs: int, task: Task, files: Sequence[Path]) -> Generator[Answer, None, None]:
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
                result = worker.answer()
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
        with suppress(OSError):  # that it is dead shows in its answer
            self.pipe.send((task, file))

    def answer(self) -> Answer:
        try:
            result: Answer = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            cause = (
                "its worker was killed, perhaps for lack of memory; run again, with fewer --jobs"
            )
            return Answer(Outcome(self._file, error=InputError(self._file, cause)))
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
    earlier = {name: os.environ[name] for name in THREAD_SETTINGS if name in os.environ}
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, str(threads)))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        for name in THREAD_SETTINGS:
            del os.environ[name]
        os.environ.update(earlier)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows passes nothing on
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(answer(*pipe.recv()))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _cores() -> int:
    """Those that this process may use, where the system says so, as it does under SLURM."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
