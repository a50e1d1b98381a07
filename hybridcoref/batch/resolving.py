"""Resolving files: here, in several processes, or on a cluster."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from hybridcoref.batch.outputs import write_outputs
from hybridcoref.batch.workers import Runner, captured_log, in_processes, on_cluster, run_serially
from hybridcoref.characters.cast_file import casts_beside, warn_of_stray_casts
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.hashes import files_digest
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.text_file import STANDARD_INPUT
from hybridcoref.pipeline.api import Pipeline
from hybridcoref.pipeline.options import (
    FileOptions,
    Options,
    files_named_in,
    paths_in,
    with_absolute_paths,
)


def resolve_files(
    inputs: Sequence[Path],
    output: str | None,
    system: str,
    options: Options,
    how: FileOptions,
    style: Mapping[str, Any],
    jobs: int = 1,
    scheduler: str | None = None,
) -> None:
    """What `hybridcoref resolve` does. `style` holds the arguments of `render`."""
    pipeline = Pipeline(system=system, **vars(options))
    shared = [*paths_in(options).values(), *paths_in(how).values()]
    results_of = partial(_resolve, pipeline, how, shared)
    runner: Runner = run_serially
    if scheduler or (jobs > 1 and (len(inputs) > 1 or inputs[0].is_dir())):
        runner = _runner(inputs, output, jobs, scheduler)
        # A cluster's workers stand in a folder of their own.
        sent_how = with_absolute_paths(how) if scheduler else how
        shared = [*shared, *(path.absolute() for path in shared)]
        results_of = partial(_resolve_in_worker, pipeline, sent_how, shared)
    if not how.cast:
        uncast = (path for path in inputs if path != STANDARD_INPUT and not casts_beside(path))
        warn_of_stray_casts(sorted({path if path.is_dir() else path.parent for path in uncast}))
    hash_of = cache(files_digest)

    def dependencies(file: Path) -> object:
        casts = [hash_of(cast) for cast in ([Path(how.cast)] if how.cast else casts_beside(file))]
        encoder = hash_of(Path(options.encoder)) if options.encoder else None
        return pipeline.provenance, vars(how) | {"cast": casts}, encoder

    others = [*files_named_in(options), *files_named_in(how)]
    write_outputs(
        inputs, results_of, output, others=others, dependencies=dependencies, runner=runner, **style
    )


def _runner(inputs: Sequence[Path], output: str | None, jobs: int, scheduler: str | None) -> Runner:
    flag = "--scheduler" if scheduler else "--jobs"
    if scheduler and jobs > 1:
        raise HybridcorefError("a cluster has its own workers; give --scheduler or --jobs")
    if output in (None, "-"):
        raise HybridcorefError(f"{flag} needs a folder for the results; give -o")
    for path in inputs:
        if path == STANDARD_INPUT or path.is_fifo():
            raise InputError(path, f"{flag} takes files and folders, and this is a pipe")
    if scheduler:
        return partial(on_cluster, scheduler)
    return partial(in_processes, jobs)


def _resolve(
    pipeline: Pipeline, how: FileOptions, shared: Sequence[Path], file: Path
) -> list[Resolution]:
    try:
        return pipeline.resolve_file(file, **vars(how))
    except InputError as error:
        culprit = Path(error.file)
        if culprit != file and (culprit in shared or culprit.parent in shared):
            raise HybridcorefError(error) from error  # it would strike every file
        raise


def _resolve_in_worker(
    pipeline: Pipeline, how: FileOptions, shared: Sequence[Path], file: Path
) -> list[Resolution]:
    with captured_log():  # the parent has loaded the same rules, and given their warnings
        _ = pipeline.provenance
    return _resolve(pipeline, how, shared, file)
