"""Replacing an output without losing what a user has put into it."""

import hashlib
import logging
import os
import stat
from pathlib import Path

from platformdirs import user_state_path

from hybridcoref.batch.guards import text_hash
from hybridcoref.core.choices import cast_stem
from hybridcoref.core.files import PrivateStore, read_bytes, write_whole
from hybridcoref.core.hashes import digest, sha256_of

logger = logging.getLogger(__name__)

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
        keep_unless_ours(real, sha256_of(real), _note_on(real)[0], new)
    write_whole(file, data)
    _notes().put(str(real), " ".join([new, *_identity_of(text)]).encode())


def withdraw_if_stale(file: Path, text: Path) -> None:
    """After `text` has failed: our result of its earlier version would pass for a current one."""
    real = Path(os.path.realpath(file))
    (written, *then), now = _note_on(real), _identity_of(text)
    is_same_file_changed = bool(now) and then[:1] == now[:1] and then != now
    if is_same_file_changed and real.is_file() and sha256_of(real) == written:
        logger.warning("%s has failed, so its earlier result is moved to %s", text, keep_copy(real))
        real.unlink()


def keep_unless_ours(file: Path, present: str, written: str | None, new: str | None) -> None:
    """The hashes are of what the file holds, what we last wrote into it, and what it is to hold."""
    if present == new:
        return
    if cast_stem(file) is not None:
        logger.warning("The cast %s is replaced, and kept as %s", file, keep_copy(file))
    elif present != written:  # damage cannot be told from a correction by hand
        cause = "was changed or put there since the last run; it is replaced, and kept as"
        logger.warning("%s %s %s", file, cause, keep_copy(file))


def keep_copy(file: Path) -> Path:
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
