"""Hashes of what a run depends on. They go by content, so files may be moved or touched."""

import hashlib
import json
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from hybridcoref.core.resources import RESOURCES

_PACKAGE = RESOURCES.parent
_BASICS = ("core/document.py", "core/grouping.py", "core/resolution.py", "german")
# For each job: this package's files and folders, and the libraries, that decide its result.
_DEPENDENCIES = {
    "network": (
        (
            *_BASICS,
            *("neural", "syntax/quotes.py", "syntax/turns.py"),
            *("workflows/train_neural.py", "workflows/training_data.py"),
        ),
        ("torch", "transformers"),
    ),
    "sieves": (
        (*_BASICS, "syntax", "sieves", "parts.py", "resources/salience.json", "resources/words"),
        ("stanza", "torch"),
    ),
    "merger": (("ensemble", "workflows/train_merger.py"), ("scikit-learn", "scipy")),
    "scores": ([f"metrics/{name}.py" for name in ("counts", "kinds", "matching", "scores")], ()),
}
# Where a rule stands changes nothing.
_PLACES = ("file", "line")


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=_plain).encode()).hexdigest()[:16]


@cache
def code_digest(job: str) -> str:
    own, libraries = _DEPENDENCIES[job]
    return digest([files_digest(_PACKAGE / name) for name in own], [*map(version, libraries)])


def files_digest(path: Path) -> str:
    """Of a file, or of all in a folder but hidden ones, prose and bytecode."""
    hashes = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if file.is_file() and file.suffix not in (".pyc", ".md") and not is_hidden:
            with file.open("rb") as content:
                hashes.append(hashlib.file_digest(content, "sha256").hexdigest())
    return digest(hashes)


def _plain(value: object) -> object:
    if is_dataclass(value):
        kept = (field for field in fields(value) if field.compare and field.name not in _PLACES)
        return {field.name: getattr(value, field.name) for field in kept}
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"cannot hash {type(value).__name__}")
