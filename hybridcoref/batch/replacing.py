"""Writing an output without harm: inputs are never overwritten, and a user's edits are kept."""

import hashlib
import logging
import os
import stat
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_state_path

from hybridcoref.core.choices import cast_stem
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import PrivateStore, read_bytes, write_whole
from hybridcoref.core.hashes import digest, sha256_of
from hybridcoref.formats.input_file import STANDARD_INPUT

logger = logging.getLogger(__name__)


class ProtectedFiles:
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


def portable_path(target: Path) -> str:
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


# No file in it has the suffix of an output, so that a search for results finds none of them.
HIDDEN = ".hybridcoref"
_LONGEST_NAME = 200  # bytes, which leaves room for the hash


def write_output(file: Path, content: str | bytes, text: Path | None = None) -> None:
    """Write one file, the result of `text`. What is there is kept, unless it is ours and untouched.

    Hashes go to the user's state folder, so that nothing lies beside the file.
    """
    data = content.encode() if isinstance(content, str) else content
    real, new = Path(os.path.realpath(file)), hashlib.sha256(data).hexdigest()
    if real.is_file() and real.stat().st_size:
        back_up_if_edited(real, sha256_of(real), _note_on(real)[0], new)
    write_whole(file, data)
    _notes().put(str(real), " ".join([new, *_identity_of(text)]).encode())


def withdraw_if_stale(file: Path, text: Path) -> None:
    """After `text` has failed: our result of its earlier version would pass for a current one."""
    real = Path(os.path.realpath(file))
    (written, *then), now = _note_on(real), _identity_of(text)
    is_same_file_changed = bool(now) and then[:1] == now[:1] and then != now
    if is_same_file_changed and real.is_file() and sha256_of(real) == written:
        logger.warning("%s has failed, so its earlier result is moved to %s", text, back_up(real))
        real.unlink()


def back_up_if_edited(file: Path, present: str, written: str | None, new: str | None) -> None:
    """The hashes are of what the file holds, what we last wrote into it, and what it is to hold."""
    if present == new:
        return
    if cast_stem(file) is not None:
        logger.warning("The cast %s is replaced, and kept as %s", file, back_up(file))
    elif present != written:  # damage cannot be told from a correction by hand
        cause = "was changed or put there since the last run; it is replaced, and kept as"
        logger.warning("%s %s %s", file, cause, back_up(file))


def back_up(file: Path) -> Path:
    """Each version has a name of its own, and no more readers than the file had."""
    data = read_bytes(file)
    name = os.fsencode(file.name)[-_LONGEST_NAME:].decode(errors="ignore")
    copy = file.parent / HIDDEN / "replaced" / f"{name}.{hashlib.sha256(data).hexdigest()[:8]}"
    write_whole(copy, data, stat.S_IMODE(file.stat().st_mode))
    return copy


def _notes() -> PrivateStore:
    return PrivateStore(user_state_path("hybridcoref", appauthor=False) / "outputs")


def _note_on(output: Path) -> list[str]:
    """The hash of what was written there, and the identity of its text. `[""]` if unknown."""
    return (_notes().get(str(output)) or b"").decode(errors="replace").split(" ")


def _identity_of(text: Path | None) -> list[str]:
    """Hashes of its place and its content. A pipe has neither."""
    content = text and text_hash(text)
    return [digest(os.path.realpath(text)), content] if text and content else []
