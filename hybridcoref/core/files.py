"""Reading and writing whole files, with errors that name the file."""

import json
import os
import stat
from pathlib import Path
from typing import Any

from hybridcoref.core.errors import InputError, ModelError

# No release has written a model or a merger of version 1.
_OLDEST_MODEL_VERSION = 2


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}".lower()) from error


def write_whole(path: Path, content: str | bytes, mode: int | None = None) -> None:
    """Write through a temporary file, so that an interrupted run leaves no half of one.

    Without a `mode`, a file that is there keeps its permissions.
    """
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a pipe or device cannot be replaced
            path.write_bytes(data)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        # Threads and machines may write the same file, and its own name may be as long as any.
        unfinished = target.with_name(f".{os.urandom(8).hex()}.part")
        if mode is None and target.exists():
            mode = stat.S_IMODE(target.stat().st_mode)
        try:
            # What is to be private is so from its first byte.
            unfinished.touch(0o666 if mode is None else 0o600)
            unfinished.write_bytes(data)
            if mode is not None:
                unfinished.chmod(mode)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except BrokenPipeError:  # the reader has had enough, which is no error
        raise
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}".lower()) from error


def read_model_json(path: Path, version: int) -> dict[str, Any]:
    """A stored model's JSON file, in this format version or an earlier one."""
    try:
        content = json.loads(read_bytes(path))
    except ValueError as error:
        raise ModelError(f"{path}: damaged, not valid JSON ({error})") from error
    found = content.get("format_version") if isinstance(content, dict) else None
    if found not in range(_OLDEST_MODEL_VERSION, version + 1):
        known = " or ".join(map(str, range(_OLDEST_MODEL_VERSION, version + 1)))
        raise ModelError(f"{path}: has format_version {found}, and this release reads {known}")
    return dict(content)
