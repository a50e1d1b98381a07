"""Resolving files: here, in several processes, or on a cluster."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from hybridcoref.batch.outputs import write_outputs
from hybridcoref.batch.tasks import Runner, in_turn
from hybridcoref.batch.workers import kept_log
from hybridcoref.characters.cast_file import casts_beside, warn_of_stray_casts
from hybridcoref.core.errors import HybridcorefError, InputError, ModelError
from hybridcoref.core.hashes import digest, files_digest
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.text_file import STANDARD_INPUT
from hybridcoref.formats.yaml_file import read_yaml
from hybridcoref.parsing.stanza_models import BUNDLED, OFFICIAL
from hybridcoref.pipeline.domain import BUILT_IN
from hybridcoref.pipeline.resolving import Pipeline
from hybridcoref.sieves.rule_file import FILE_KEYS

Options = Mapping[str, Any]
# The options that may name a file or folder, with the names that they take for something else.
_PLACES: Mapping[str, Sequence[str]] = {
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
    choices: Options,
    options: Options,
    style: Options,
    jobs: int = 1,
    scheduler: str | None = None,
) -> None:
    """`choices` are for `Pipeline`, `options` for its `resolve_file`, and `style` for `render`."""
    pipeline = Pipeline(**choices)
    places = _places({**choices, **options})
    results_of = partial(_resolve, pipeline, options, [*places.values()])
    runner: Runner = in_turn
    if scheduler or (jobs > 1 and (len(inputs) > 1 or inputs[0].is_dir())):
        runner = _runner(inputs, output, jobs, scheduler)
        # A cluster's workers stand in a folder of their own.
        places = {key: place.absolute() if scheduler else place for key, place in places.items()}
        results_of = partial(
            _resolve_in_worker,
            tuple((key, places.get(key, value)) for key, value in choices.items()),
            digest(pipeline.provenance),
            {key: places.get(key, value) for key, value in options.items()},
            [*places.values()],
        )
    if not options["cast"]:
        uncast = (path for path in inputs if path != STANDARD_INPUT and not casts_beside(path))
        warn_of_stray_casts(sorted({path if path.is_dir() else path.parent for path in uncast}))
    hash_of = cache(lambda place: place and files_digest(place))

    def recipe(file: Path) -> object:
        casts = [*map(hash_of, [options["cast"]] if options["cast"] else casts_beside(file))]
        return pipeline.provenance, {**options, "cast": casts}, hash_of(places.get("encoder"))

    others = [file for key, place in places.items() for file in _files_of(key, place)]
    write_outputs(inputs, results_of, output, others=others, recipe=recipe, runner=runner, **style)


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
        from hybridcoref.batch.cluster import on_cluster

        return partial(on_cluster, scheduler)
    from hybridcoref.batch.processes import in_processes

    return partial(in_processes, jobs)


def _resolve(
    pipeline: Pipeline, options: Options, shared: Sequence[Path], file: Path
) -> list[Resolution]:
    try:
        return pipeline.resolve_file(file, **options)
    except InputError as error:
        culprit = Path(error.file)
        if culprit != file and (culprit in shared or culprit.parent in shared):
            raise HybridcorefError(error) from error  # it would strike every file
        raise


def _resolve_in_worker(
    choices: tuple[tuple[str, Any], ...],
    expected: str,
    options: Options,
    shared: Sequence[Path],
    file: Path,
) -> list[Resolution]:
    return _resolve(_workers_pipeline(choices, expected), options, shared, file)


@lru_cache(maxsize=1)
def _workers_pipeline(choices: tuple[tuple[str, Any], ...], expected: str) -> Pipeline:
    """Loaded once a worker. On a cluster, it stays for the next run with the same provenance."""
    try:
        with kept_log():  # the parent has made the same pipeline, and given its warnings
            pipeline = Pipeline(**dict(choices))
    except HybridcorefError as error:
        raise ModelError(f"on a worker: {error}") from error
    if digest(pipeline.provenance) != expected:
        raise ModelError("a worker has another version of hybridcoref, or other rules or models")
    return pipeline


def _places(options: Options) -> dict[str, Path]:
    given = ((key, options.get(key), names) for key, names in _PLACES.items())
    return {key: Path(value) for key, value, names in given if value and str(value) not in names}


def _files_of(key: str, place: Path) -> Iterator[Path]:
    """A folder's files, or a file with all that it extends."""
    yield from place.iterdir() if place.is_dir() else [place]
    seen = set()
    while key in ("domain", "rules") and place.is_file() and place.resolve() not in seen:
        seen.add(place.resolve())
        if extends := read_yaml(place).mapping(FILE_KEYS).get("extends"):
            yield (place := place.parent / extends.text())
