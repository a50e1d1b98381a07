"""Files side by side on a Dask cluster. Its workers read the inputs, and send the outputs back."""

import logging
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from hybridcoref.batch.tasks import Outcome, Task
from hybridcoref.batch.workers import Answer, allowed_threads, answer, outcomes_of
from hybridcoref.core.errors import HybridcorefError, InputError, first_line

logger = logging.getLogger(__name__)


def on_cluster(address: str, task: Task, files: Sequence[Path]) -> Generator[Outcome, None, None]:
    with _connected(address) as client:
        if not client.nthreads():
            logger.info("Waiting for workers to join %s", address)
        yield from outcomes_of(_answers(client, task, files))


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


def _answers(client: Any, task: Task, files: Sequence[Path]) -> Iterator[Answer]:
    """Dask gives the file of a lost worker to another one."""
    distributed = import_module("distributed")
    try:
        pending = {client.submit(_work, task, file.absolute(), pure=False): file for file in files}
        for future in distributed.as_completed(pending, loop=client.loop):
            yield _answer_of(future, pending.pop(future))  # popped, so that the cluster lets go
    except Exception as error:  # whatever went wrong on other machines, or on the way to them
        reason = getattr(error, "reason", None) or first_line(error)
        cause = f"the cluster gave up, and what is done is kept: {reason}"
        raise HybridcorefError(cause) from error


def _work(task: Task, file: Path) -> Answer:
    """Dask sets `MKL_NUM_THREADS` to 1 for its workers, whatever `OMP_NUM_THREADS` says."""
    if threads := allowed_threads():
        import torch

        torch.set_num_threads(threads)
    return answer(task, file)


def _answer_of(future: Any, file: Path) -> Answer:
    try:
        result: Answer = future.result()
    except import_module("distributed").KilledWorker:
        cause = "one worker after another died of it, perhaps for lack of memory"
        return Answer(Outcome(file, error=InputError(file, cause)))
    if isinstance(result.result, Outcome):
        return replace(result, result=replace(result.result, file=file))
    return result
