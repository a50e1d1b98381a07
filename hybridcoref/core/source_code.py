"""Hashes of this package's own files. They change with the code, which its version may not."""

import ast
from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from hybridcoref.core.hashes import digest, files_digest, files_in, sha256_of
from hybridcoref.core.resources import RESOURCES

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
