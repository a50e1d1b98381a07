"""Hashes that go by content, so that files may be moved or touched."""

import hashlib
import json
import os
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from pathlib import Path

# Where a rule stands changes nothing.
_PLACES = ("file", "line")


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=_plain).encode()).hexdigest()[:16]


def files_digest(path: Path) -> str:
    """Of a file, or of all in a folder but hidden ones, prose and bytecode."""
    if not path.is_dir():
        return digest([sha256_of(path)] if path.is_file() else [])
    return digest([sha256_of(file) for file in files_in(path)])


def files_in(folder: Path) -> list[Path]:
    """At any depth, but for hidden ones, prose and bytecode."""
    files = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        files += [Path(place, name) for name in names if not name.startswith(".")]
    return sorted(file for file in files if file.suffix not in (".pyc", ".md") and file.is_file())


def sha256_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _plain(value: object) -> object:
    if is_dataclass(value):
        kept = (field for field in fields(value) if field.compare and field.name not in _PLACES)
        return {field.name: getattr(value, field.name) for field in kept}
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"cannot hash {type(value).__name__}")
