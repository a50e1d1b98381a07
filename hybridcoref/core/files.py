"""Files: the bundled ones, whole reads and writes with clear errors, and a private store."""

import hashlib
import json
import logging
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hybridcoref.core.choices import SCHEMES
from hybridcoref.core.errors import MEGABYTE, InputError, ModelError

logger = logging.getLogger(__name__)


RESOURCES = Path(__file__).parent.parent / "resources"
FAST, LARGE = "fast", "large"
BUNDLED_MODELS = {name: RESOURCES / "models" / name for name in (*SCHEMES, FAST, LARGE)}


def is_bundled(file: Path) -> bool:
    return file.is_relative_to(RESOURCES)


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


_PRIVATE_FOLDER, _PRIVATE_FILE = 0o700, 0o600


@dataclass(frozen=True)
class PrivateStore:
    """Past a limit, the entries that were used longest ago go. So any entry may be missing."""

    folder: Path
    most_bytes: int = 250 * MEGABYTE
    most_entries: int = 10_000

    def get(self, key: str) -> bytes | None:
        file = self._file(key)
        try:
            data = file.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(file)
        return data

    def put(self, key: str, data: bytes) -> None:
        """A run does without a store that cannot be written."""
        try:
            for folder in (*reversed(self.folder.parents), self.folder):
                if not folder.exists():
                    folder.mkdir(_PRIVATE_FOLDER, exist_ok=True)
            if self.folder.is_dir():
                self.folder.chmod(_PRIVATE_FOLDER)  # it may be there already, and open to all
            write_whole(self._file(key), data, _PRIVATE_FILE)
            self._prune()
        except (OSError, InputError) as error:
            logger.debug("Nothing is stored in %s: %s", self.folder, error)

    def _file(self, key: str) -> Path:
        return self.folder / hashlib.sha256(os.fsencode(key)).hexdigest()

    def _prune(self) -> None:
        entries = []
        for entry in os.scandir(self.folder):
            with suppress(FileNotFoundError):  # another run may be pruning too
                if entry.is_file():
                    entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        total = 0
        for count, (_, size, path) in enumerate(sorted(entries, reverse=True), start=1):
            total += size
            if total > self.most_bytes or count > self.most_entries:
                Path(path).unlink(missing_ok=True)
