"""Resolving files, and putting each result where it belongs."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from hybridcoref.characters.cast_file import read_cast
from hybridcoref.core.choices import FORMATS
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import write_whole
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.reading import cast_beside, expand_folders, read_file, stem_of
from hybridcoref.pipeline import Pipeline
from hybridcoref.report.rendering import render
from hybridcoref.workflows.progress import with_progress


def resolve_files(
    pipeline: Pipeline,
    inputs: Sequence[Path],
    mode: str,
    format: str | None,
    output: str | None,
    others: Iterable[Path] = (),
    cast: Path | None = None,
) -> None:
    """Without a format, the suffix of `output` chooses one, and else it is readable text.

    `others` are further files that were read, and so must not be overwritten.
    """
    files = expand_folders(inputs)
    # A bad file should stop the run now, and not an hour into it.
    for file in files[1:]:
        read_file(file)
    casts = {found for file in files if (found := cast or cast_beside(file))}
    for file in casts:
        read_cast(file)
    resolve = partial(pipeline.resolve_file, mode=mode, cast=cast)
    if output is None or output == "-":
        _print(resolve, files, format or "text")
        return
    place = Path(output)
    if len(files) > 1 or inputs[0].is_dir() or place.is_dir() or output.endswith(("/", os.sep)):
        format = format or "text"
        if place.exists() and not place.is_dir():
            raise InputError(place, "is a file, but with several inputs -o names a folder")
        targets = [place / (stem_of(file) + FORMATS[format]) for file in files]
    else:
        by_suffix = {suffix: name for name, suffix in FORMATS.items()}
        format, targets = (
            format or (by_suffix | {"": "text", ".yaml": "cast"}).get(place.suffix.lower()),
            [place],
        )
        if format is None:
            raise InputError(
                place, f"the suffix names no format; give --format, or use {', '.join(by_suffix)}"
            )
    _check_targets(files, targets, [*others, *casts])
    for file, target in with_progress(list(zip(files, targets, strict=True)), "Resolving"):
        write_whole(target, render(resolve(file), format))


def _print(resolve: Callable[[Path], list[Resolution]], files: Sequence[Path], format: str) -> None:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    # CoNLL-U numbers its entities through the whole output, and a cast is one list.
    for group in [files] if format in ("conllu", "cast") else [[file] for file in files]:
        results = [result for file in group for result in resolve(file)]
        gap = "\n" if format == "text" and group[0] is not files[0] else ""
        sys.stdout.write(gap + render(results, format, colour=colour))
        sys.stdout.flush()


def _check_targets(files: Sequence[Path], targets: Sequence[Path], others: Iterable[Path]) -> None:
    inputs = {file.resolve() for file in (*files, *others)}
    made_from: dict[Path, Path] = {}
    for file, target in zip(files, targets, strict=True):
        if target.resolve() in inputs:
            raise InputError(target, "is an input, and would be overwritten; choose another -o")
        if (other := made_from.setdefault(target, file)) != file:
            raise InputError(file, f"its result and that of {other} would both be {target}")
