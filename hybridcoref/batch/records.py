"""What an output folder remembers of its files, in a hidden folder inside it."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from hybridcoref.batch.replacing import HIDDEN, keep_copy, keep_unless_ours
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import read_bytes, write_whole
from hybridcoref.core.hashes import digest, sha256_of

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Record:
    """How the output `name` came about. It may stand for several files, one for each document.

    `source` is the input's path from the folder, and `text` its hash. `key` is a hash of all that
    decides the result, None where it is always made anew. `files` has the hash of each output.
    """

    name: str
    source: str = ""
    text: str | None = None
    key: str | None = None
    files: Mapping[str, str] = field(default_factory=dict)

    def has_input_of(self, other: "Record") -> bool:
        """A text may be edited or moved."""
        return self.source == other.source or (self.text is not None and self.text == other.text)


class Records:
    """Each record is a file of its own, so that a kill or a second run spoils no other."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._place = folder, folder / HIDDEN / "records"
        found = (self._read(file) for file in sorted(self._place.glob("*.record")))
        self.by_name = {record.name: record for record in found if record}

    def source_of(self, file: Path) -> str:
        """Relative, so that texts and results may move together."""
        place, folder = Path(os.path.realpath(file.parent), file.name), self.folder.resolve()
        if place.drive == folder.drive:
            place = Path(os.path.relpath(place, folder))
        return place.as_posix()

    def input_of(self, record: Record) -> Path:
        return Path(os.path.normpath(self.folder.resolve() / record.source))

    def is_done(self, wanted: Record) -> bool:
        record = self.by_name.get(wanted.name)
        if record is None or wanted.key is None or record.key != wanted.key:
            return False
        return all(_hash(self.folder / name) == known for name, known in record.files.items())

    def write(self, record: Record, contents: Mapping[str, bytes]) -> None:
        """Put these files in the place of those that the record had."""
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
        earlier = self.by_name.get(record.name, record).files
        present = {name: _hash(self.folder / name) for name in {**earlier, **hashes}}
        for name, found in present.items():
            if found and not name.startswith(HIDDEN):
                keep_unless_ours(self.folder / name, found, earlier.get(name), hashes.get(name))
            if found and name not in hashes:
                (self.folder / name).unlink()
        # The record goes first: a missing output is made again, but a stray one has no owner.
        self.save(replace(record, files=hashes))
        for name, data in contents.items():
            if present[name] != hashes[name]:
                write_whole(self.folder / name, data)

    def save(self, record: Record) -> None:
        if self.by_name.get(record.name) != record:
            stored = {"format_version": FORMAT_VERSION} | asdict(record)
            write_whole(self._file(record), json.dumps(stored, indent=1) + "\n")
            self.by_name[record.name] = record

    def remove(self, record: Record) -> None:
        self.write(record, {})
        self._file(record).unlink(missing_ok=True)
        del self.by_name[record.name]

    def withdraw(self, record: Record) -> list[Path]:
        """Take its outputs out of the folder, and give the places where they are kept."""
        copies = []
        for name in record.files:
            if not name.startswith(HIDDEN) and (file := self.folder / name).is_file():
                copies.append(keep_copy(file))
                file.unlink()
        self.remove(record)
        return copies

    def _file(self, record: Record) -> Path:
        return self._place / f"{digest(record.name)}.record"

    def _read(self, file: Path) -> Record | None:
        """None for a damaged record, whose outputs are then made again."""
        try:
            stored = json.loads(read_bytes(file))
            if (version := stored.pop("format_version")) > FORMAT_VERSION:
                cause = f"has format_version {version}, and this release reads {FORMAT_VERSION}"
                raise InputError(file, f"{cause}; choose another -o")
            record = Record(**stored | {"files": dict(stored["files"])})
            names = [Path(name) for name in record.files]
        except (ValueError, TypeError, KeyError, AttributeError):
            return None
        # Outputs get deleted by these names, and a folder may come from anyone.
        return None if any(name.anchor or ".." in name.parts for name in names) else record


def _hash(file: Path) -> str | None:
    return sha256_of(file) if file.is_file() else None
