"""Whether an output may go where it is meant to."""

import os
import stat
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from hybridcoref.core.errors import InputError
from hybridcoref.core.hashes import sha256_of
from hybridcoref.formats.text_file import STANDARD_INPUT


class Inputs:
    """The files that a run reads, known under any link and any spelling of their names."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._identities = {*map(_identity, files)} - {None}

    def __contains__(self, file: Path) -> bool:
        return _identity(file) in self._identities

    def protect(self, target: Path) -> None:
        if target in self:
            raise InputError(target, "is an input, and would be overwritten; choose another -o")


def check_writable(target: Path) -> None:
    """A slip in `-o` must show before a novel is resolved, and not after."""
    if target.exists() and not target.is_file():
        return
    real = Path(os.path.realpath(target))
    folder = next(filter(Path.exists, real.parents))
    if not folder.is_dir():
        raise InputError(target, f"cannot be written: {folder} is no folder")
    if not os.access(folder, os.W_OK):
        raise InputError(target, f"cannot be written: {folder} is read-only")


def folded(target: Path) -> str:
    """The same for all names that are one file on some system, as results get copied around."""
    return unicodedata.normalize("NFC", os.path.realpath(target)).casefold()


def text_hash(file: Path) -> str | None:
    """None for a pipe, which can be read only once, and for what the reader will complain of."""
    try:
        return sha256_of(file) if file != STANDARD_INPUT and file.is_file() else None
    except OSError:
        return None


def _identity(file: Path) -> tuple[int, int] | None:
    try:
        status = os.fstat(sys.stdin.fileno()) if file == STANDARD_INPUT else file.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
