"""Where results go: to standard output, one file, or a folder."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from hybridcoref.batch.folders import Folder, Recipe, Table
from hybridcoref.batch.guards import Inputs, check_writable
from hybridcoref.batch.printing import print_results
from hybridcoref.batch.records import Records
from hybridcoref.batch.replacing import withdraw_if_stale, write_output
from hybridcoref.batch.tasks import Runner, Task, in_turn
from hybridcoref.characters.cast_file import casts_beside
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.tei.tei_writer import NEEDS_ITS_OWN_OUTPUT
from hybridcoref.io.format_table import OUTPUT_FORMATS, format_of
from hybridcoref.io.loading import expand_folders, is_tei

logger = logging.getLogger(__name__)


def write_outputs(
    inputs: Sequence[Path],
    results_of: Callable[[Path], list[Resolution]],
    output: str | None,
    format: str | None = None,
    *,
    others: Iterable[Path] = (),
    recipe: Recipe | None = None,
    runner: Runner = in_turn,
    **style: Any,
) -> None:
    """Put the results of each file, of those given and those in folders, where `-o` says.

    Without a format, the suffix of `output` chooses one, and else it is readable text. `others`
    are further files that are read, and so must not be overwritten. With a `recipe`, a folder's
    outputs are made only if something has changed. `style` holds further arguments of `render`.
    A bad file does not stop the others; all are named in one error at the end.
    """
    files = list(dict.fromkeys(expand_folders(inputs)))
    several = len(files) > 1 or inputs[0].is_dir()
    if output is None or output == "-":
        if len(files) > 1 and format and OUTPUT_FORMATS[format].holds_one_document:
            raise HybridcorefError(_needs_a_folder(format))
        if len(files) > 1 and format == "tei" and (edition := next(filter(is_tei, files), None)):
            raise InputError(edition, NEEDS_ITS_OWN_OUTPUT)
        task = Task(results_of, format or "text", style, several)
        _report(print_results(task, files), len(files))
        return
    check_writable(place := Path(output))
    is_folder = place.is_dir() or output.endswith(("/", os.sep))
    format = format or format_of(place, is_folder or several)
    is_table = not is_folder and place.suffix.lower() == ".csv" and OUTPUT_FORMATS[format].is_table
    task = Task(results_of, format, style, several)
    read = [*others, *(cast for file in files for cast in casts_beside(file))]
    if not (is_folder or several):
        Inputs([*files, *read]).protect(place)
        _write_file(place, task, files, runner)
        return
    if not is_table and place.exists() and not place.is_dir():
        raise InputError(place, "is a file, but with several inputs -o names a folder")
    records = Records(place.parent if is_table else place)
    files = _without_their_results(files, inputs, records)
    setting = (records, task, Inputs([*files, *read]), recipe)
    table_name = place.name if is_table else None
    folder = Table(*setting, table_name) if OUTPUT_FORMATS[format].is_table else Folder(*setting)
    _fill(folder, task, files, runner)


def _write_file(place: Path, task: Task, files: Sequence[Path], runner: Runner) -> None:
    (outcome,) = runner(task, files)
    if outcome.error:
        withdraw_if_stale(place, outcome.file)
        raise outcome.error
    if "" not in outcome.parts:
        raise InputError(outcome.file, _needs_a_folder(task.format))
    write_output(place, outcome.parts[""], outcome.file)


def _fill(folder: Folder, task: Task, files: Sequence[Path], runner: Runner) -> None:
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


def _needs_a_folder(format: str) -> str:
    return f"{format} holds one document, and there are several; give a folder, as in -o out/"
