"""Results on standard output."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hybridcoref.batch.tasks import Task
from hybridcoref.core.errors import InputError
from hybridcoref.export.escaping import printable
from hybridcoref.formats.text_file import stem_of
from hybridcoref.io.format_table import OUTPUT_FORMATS


def print_results(task: Task, files: Sequence[Path]) -> list[InputError]:
    """Gives the errors of the files that were passed over."""
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    task = replace(task, style={**task.style, "colour": colour})
    if OUTPUT_FORMATS[task.format].is_table:
        _check_keys(files)
    failures: list[InputError] = []
    format = OUTPUT_FORMATS[task.format]
    pieces = _one_by_one if format.is_appendable or format.is_table else _all_at_once
    # Data in a pipe must stay exact, but prose goes on to a pager. `text` is printable as it is.
    is_shown = task.format == "resolved" or (sys.stdout.isatty() and task.format != "text")
    for piece in pieces(task, files, failures):
        if is_shown:
            piece = printable(piece.decode(errors="replace")).encode()
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()
    return failures


def _one_by_one(task: Task, files: Sequence[Path], failures: list[InputError]) -> Iterator[bytes]:
    header = task.render([]) if OUTPUT_FORMATS[task.format].is_table else b""
    gap = b"\n" if task.format == "text" else b""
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


def _check_keys(files: Sequence[Path]) -> None:
    counts = Counter(map(stem_of, files))
    for file in files:
        if counts[stem := stem_of(file)] > 1:
            raise InputError(file, f"several inputs would be the document {stem} in the table")
