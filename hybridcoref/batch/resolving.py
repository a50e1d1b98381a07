"""Resolving files: here, in several processes, or on a cluster."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from hybridcoref.batch.outputs import write_outputs
from hybridcoref.batch.tasks import Runner, run_serially
from hybridcoref.batch.workers import captured_log, in_processes, on_cluster
from hybridcoref.characters.cast_file import casts_beside, warn_of_stray_casts
from hybridcoref.core.errors import HybridcorefError, InputError, ModelError
from hybridcoref.core.hashes import digest, files_digest
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.text_file import STANDARD_INPUT
from hybridcoref.formats.yaml_file import read_yaml
from hybridcoref.parsing.stanza_models import BUNDLED, OFFICIAL
from hybridcoref.pipeline.api import Pipeline
from hybridcoref.pipeline.domain import BUILT_IN
from hybridcoref.pipeline.options import FileOptions, Options
from hybridcoref.sieves.rule_file import FILE_KEYS

AnyOptions = TypeVar("AnyOptions", Options, FileOptions)
# The options that may name a file or folder, with the names that they take for something else.
_PATH_OPTIONS: Mapping[str, Sequence[str]] = {
    "domain": [*BUILT_IN],
    "rules": [*BUILT_IN],
    "parser": [BUNDLED, OFFICIAL],
    "model": [],
    "encoder": [],
    "merger": [],
    "cast": [],
}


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
    shared = [*_paths_in(options).values(), *_paths_in(how).values()]
    results_of = partial(_resolve, pipeline, how, shared)
    runner: Runner = run_serially
    if scheduler or (jobs > 1 and (len(inputs) > 1 or inputs[0].is_dir())):
        runner = _runner(inputs, output, jobs, scheduler)
        sent_options, sent_how = options, how
        if scheduler:  # a cluster's workers stand in a folder of their own
            sent_options, sent_how = _with_absolute_paths(options), _with_absolute_paths(how)
            shared = [path.absolute() for path in shared]
        expected = digest(pipeline.provenance)
        results_of = partial(_resolve_in_worker, system, sent_options, expected, sent_how, shared)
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
    system: str,
    options: Options,
    expected: str,
    how: FileOptions,
    shared: Sequence[Path],
    file: Path,
) -> list[Resolution]:
    return _resolve(_workers_pipeline(system, options, expected), how, shared, file)


@lru_cache(maxsize=1)
def _workers_pipeline(system: str, options: Options, expected: str) -> Pipeline:
    """Loaded once a worker. On a cluster, it stays for the next run with the same provenance."""
    try:
        with captured_log():  # the parent has made the same pipeline, and given its warnings
            pipeline = Pipeline(system=system, **vars(options))
    except HybridcorefError as error:
        raise ModelError(f"on a worker: {error}") from error
    if digest(pipeline.provenance) != expected:
        raise ModelError("a worker has another version of hybridcoref, or other rules or models")
    return pipeline


def files_named_in(options: Options | FileOptions) -> list[Path]:
    """The files that a run reads because of these options, and so must not overwrite."""
    return [file for key, path in _paths_in(options).items() for file in _files_of(key, path)]


def _paths_in(options: Options | FileOptions) -> dict[str, Path]:
    return {
        key: Path(value)
        for key, value in vars(options).items()
        if key in _PATH_OPTIONS and value and str(value) not in _PATH_OPTIONS[key]
    }


def _with_absolute_paths(options: AnyOptions) -> AnyOptions:
    paths: dict[str, Any] = {key: path.absolute() for key, path in _paths_in(options).items()}
    return replace(options, **paths)


def _files_of(key: str, place: Path) -> Iterator[Path]:
    """A folder's files, or a file with all that it extends."""
    yield from place.iterdir() if place.is_dir() else [place]
    seen = set()
    while key in ("domain", "rules") and place.is_file() and place.resolve() not in seen:
        seen.add(place.resolve())
        if extends := read_yaml(place).mapping(FILE_KEYS).get("extends"):
            yield (place := place.parent / extends.text())
