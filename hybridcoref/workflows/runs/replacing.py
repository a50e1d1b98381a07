"""Replacing an output without losing what a user has put into it."""

import hashlib
import logging
import os
import stat
from pathlib import Path

from platformdirs import user_state_path

from hybridcoref.core.choices import cast_stem
from hybridcoref.core.files import read_bytes, write_whole
from hybridcoref.core.hashes import sha256_of
from hybridcoref.core.private_store import PrivateStore

logger = logging.getLogger(__name__)

# No file in it has the suffix of an output, so that a search for results finds none of them.
HIDDEN = ".hybridcoref"
_LONGEST_NAME = 200  # bytes, which leaves room for the hash


def write_output(file: Path, content: str | bytes) -> None:
    """Write one file. What is there is kept, unless it is an untouched result of ours.

    The hash of each output goes to the user's state folder, so that nothing lies beside the file.
    """
    data = content.encode() if isinstance(content, str) else content
    written = PrivateStore(user_state_path("hybridcoref", appauthor=False) / "outputs")
    real, new = Path(os.path.realpath(file)), hashlib.sha256(data).hexdigest()
    if real.is_file() and real.stat().st_size:
        known = (written.get(str(real)) or b"").decode(errors="replace")
        keep_unless_ours(real, sha256_of(real), known, new)
    write_whole(file, data)
    written.put(str(real), new.encode())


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
