"""Where results go: to standard output, one file, or a folder."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from hybridcoref.batch.folders import Dependencies, OutputFolder, OutputTable, Records
from hybridcoref.batch.replacing import (
    ProtectedFiles,
    check_writable,
    withdraw_if_stale,
    write_output,
)
from hybridcoref.batch.workers import Runner, Task, run_serially
from hybridcoref.characters.cast_file import casts_beside
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.escaping import printable
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Resolution
from hybridcoref.format_table import DEFAULT_FORMAT, OUTPUT_FORMATS, format_of
from hybridcoref.io import expand_folders

logger = logging.getLogger(__name__)


def write_outputs(
    inputs: Sequence[Path],
    results_of: Callable[[Path], list[Resolution]],
    output: str | None,
    format: str | None = None,
    *,
    others: Iterable[Path] = (),
    dependencies: Dependencies | None = None,
    runner: Runner = run_serially,
    **style: Any,
) -> None:
    """Put the results of each file, of those given and those in folders, where `-o` says.

    Without a format, the suffix of `output` chooses one, and else it is readable text. `others`
    are further files that are read, and so must not be overwritten. With `dependencies`, a folder's
    outputs are made only if something has changed. `style` holds further arguments of `render`.
    A bad file does not stop the others; all are named in one error at the end.
    """
    files = list(dict.fromkeys(expand_folders(inputs)))
    several = len(files) > 1 or inputs[0].is_dir()
    if output is None or output == "-":
        shown = OUTPUT_FORMATS[format or DEFAULT_FORMAT]
        if len(files) > 1:
            shown.check_joinable(files)
        if shown.is_binary and sys.stdout.isatty():
            raise HybridcorefError(f"a terminal cannot show {format}; name a file with -o")
        task = Task(results_of, shown.name, style, several)
        _report(_print_results(task, files), len(files))
        return
    check_writable(place := Path(output))
    is_folder = place.is_dir() or output.endswith(("/", os.sep))
    format = format or format_of(place, is_folder or several)
    chosen = OUTPUT_FORMATS[format]
    extension = chosen.suffix.rpartition(".")[2]
    is_table = not is_folder and chosen.is_table and place.suffix.lower() == f".{extension}"
    task = Task(results_of, format, style, several)
    read = [*others, *(cast for file in files for cast in casts_beside(file))]
    if not (is_folder or several):
        ProtectedFiles([*files, *read]).protect(place)
        _write_file(place, task, files, runner)
        return
    if not is_table and place.exists() and not place.is_dir():
        raise InputError(place, "is a file, but with several inputs -o names a folder")
    records = Records(place.parent if is_table else place)
    files = _without_their_results(files, inputs, records)
    setting = (records, task, ProtectedFiles([*files, *read]), dependencies)
    table_name = place.name if is_table else None
    folder = (
        OutputTable(*setting, table_name)
        if OUTPUT_FORMATS[format].is_table
        else OutputFolder(*setting)
    )
    _fill(folder, task, files, runner)


def _write_file(place: Path, task: Task, files: Sequence[Path], runner: Runner) -> None:
    (outcome,) = runner(task, files)
    if outcome.error:
        withdraw_if_stale(place, outcome.file)
        raise outcome.error
    if "" not in outcome.parts:
        raise InputError(outcome.file, OUTPUT_FORMATS[task.format].needs_a_folder)
    write_output(place, outcome.parts[""], outcome.file)


def _fill(folder: OutputFolder, task: Task, files: Sequence[Path], runner: Runner) -> None:
    folder.plan(files)
    failures: dict[Path, InputError] = {}
    to_do = []
    for file in files:
        try:
            if folder.needs(file):
                to_do.append(file)
        except InputError as error:
            failures[file] = error
    if done := len(files) - len(to_do) - len(failures):
        logger.info("Up to date: %d/%d files", done, len(files))
    try:
        if to_do:
            with closing(runner(task, to_do)) as outcomes:
                for outcome in with_progress(outcomes, "Done", len(to_do), "files"):
                    if failure := outcome.error or folder.store(outcome):
                        failures[outcome.file] = failure
        folder.finish([file for file in files if file not in failures])
    finally:
        folder.withdraw_stale(failures)
    _report([failures[file] for file in files if file in failures], len(files))


def _without_their_results(
    files: Sequence[Path], named: Sequence[Path], records: Records
) -> list[Path]:
    """Results that went into the folder of their texts are no texts on the next run."""
    sources = set(map(records.source_of, files))
    ours = (record for record in records.by_name.values() if record.source in sources)
    results = {name for record in ours for name in record.files}
    return [file for file in files if records.source_of(file) not in results or file in named]


def _report(failures: Sequence[InputError], count: int) -> None:
    if failures and count == 1:
        raise failures[0]
    if failures:
        listed = "".join(f"\n  {failure}" for failure in failures)
        raise HybridcorefError(f"{len(failures)} of {count} files failed:{listed}")


def _print_results(task: Task, files: Sequence[Path]) -> list[InputError]:
    """Gives the errors of the files that were passed over."""
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    task = replace(task, style={**task.style, "colour": colour})
    failures: list[InputError] = []
    format = OUTPUT_FORMATS[task.format]
    pieces = _one_by_one if format.is_appendable or format.is_table else _all_at_once
    is_shown = format.is_prose or (sys.stdout.isatty() and not format.masks_controls)
    for piece in pieces(task, files, failures):
        if is_shown:
            piece = printable(piece.decode(errors="replace")).encode()
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()
    return failures


def _one_by_one(task: Task, files: Sequence[Path], failures: list[InputError]) -> Iterator[bytes]:
    header = task.render([]) if OUTPUT_FORMATS[task.format].is_table else b""
    gap = OUTPUT_FORMATS[task.format].separator
    is_first = True
    for outcome in map(task, files):
        if outcome.error:
            failures.append(outcome.error)
        else:
            yield outcome.parts[""] if is_first else gap + outcome.parts[""].removeprefix(header)
            is_first = False


def _all_at_once(task: Task, files: Sequence[Path], failures: list[InputError]) -> Iterator[bytes]:
    """CoNLL-U numbers its entities through the whole output, a cast is one list, and so on."""
    results = []
    for file in files:
        try:
            results += task.results_of(file)
        except Exception as error:
            failures.append(task.failure(file, error))
    if len(failures) < len(files):
        yield task.render(results)
