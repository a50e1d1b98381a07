"""Reading and writing whole files, with errors that name the file."""

import json
import os
import shutil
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


def write_whole(path: Path, content: str | bytes) -> None:
    """Write through a temporary file, so that an interrupted run leaves no half of one."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a pipe or device cannot be replaced
            path.write_bytes(data)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        # Threads and machines may write the same file, and its own name may be as long as any.
        unfinished = target.with_name(f".{os.urandom(8).hex()}.part")
        try:
            unfinished.write_bytes(data)
            if target.exists():
                shutil.copymode(target, unfinished)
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
