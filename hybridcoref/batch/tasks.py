"""The work on one file, in a shape that can be sent to another process and back."""

import re
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hybridcoref.core.errors import HybridcorefError, InputError, first_line
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.text_file import stem_of
from hybridcoref.io.format_table import OUTPUT_FORMATS
from hybridcoref.io.rendering import render_bytes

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
