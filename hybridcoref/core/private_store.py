"""A folder of entries that only its owner can read, and that does not grow for ever."""

import hashlib
import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hybridcoref.core.errors import InputError
from hybridcoref.core.files import write_whole
from hybridcoref.core.limits import MEGABYTE

logger = logging.getLogger(__name__)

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
