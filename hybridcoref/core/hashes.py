"""Hashes of values, of files and of this package's own code.

They go by content, so files may be moved or touched.
"""

import ast
import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from hybridcoref.core.files import RESOURCES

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


_PACKAGE = RESOURCES.parent
# Large, and the hash of a neural model's weights stands in its `model.json`.
_WEIGHTS = ".safetensors"


@cache
def package_digest(without: Collection[str] = ()) -> str:
    """Of all code and resources, less the files and folders in `without`.

    Naming what to leave out lets a new file count by itself.
    """
    left_out = [_PACKAGE / name for name in without]
    for path in left_out:
        if not path.exists():
            raise FileNotFoundError(f"{path} is to be left out of a hash, but does not exist")
    files = [
        file
        for file in files_in(_PACKAGE)
        if file.suffix != _WEIGHTS and not any(map(file.is_relative_to, left_out))
    ]
    return digest({file.relative_to(_PACKAGE).as_posix(): sha256_of(file) for file in files})


@cache
def modules_digest(*modules: str) -> str:
    """Of these modules and of all in this package that they import, without importing any."""
    hashes, waiting = {}, list(modules)
    while waiting:
        module = waiting.pop()
        if module not in hashes:
            file = _file_of(module)
            hashes[module] = files_digest(file)
            waiting += _own_imports(file)
    return digest(sorted(hashes.items()))


def _file_of(module: str) -> Path:
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{module} is to be hashed, but does not exist")
    return Path(spec.origin)


def _own_imports(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(_PACKAGE.name):
            yield str(node.module)
            folder = _PACKAGE.parent.joinpath(*str(node.module).split("."))
            submodules = (each.name for each in node.names if (folder / f"{each.name}.py").exists())
            yield from (f"{node.module}.{name}" for name in submodules)
