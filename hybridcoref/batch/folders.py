"""An output folder that takes up where an earlier run has stopped, by the records that it keeps."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from hybridcoref.batch.replacing import (
    HIDDEN,
    ProtectedFiles,
    back_up,
    back_up_if_edited,
    portable_path,
    text_hash,
)
from hybridcoref.batch.workers import Outcome, Task
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import read_bytes, write_whole
from hybridcoref.core.hashes import digest, sha256_of
from hybridcoref.format_table import OUTPUT_FORMATS
from hybridcoref.formats.input_file import stem_of

logger = logging.getLogger(__name__)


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
                back_up_if_edited(self.folder / name, found, earlier.get(name), hashes.get(name))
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
                copies.append(back_up(file))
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


# For an input, all else that decides its result, as plain values.
Dependencies = Callable[[Path], object]


class OutputFolder:
    """An output for each input. Without `dependencies`, every file is done anew."""

    def __init__(
        self,
        records: Records,
        task: Task,
        inputs: ProtectedFiles,
        dependencies: Dependencies | None,
    ) -> None:
        self._records, self._task = records, task
        self._inputs, self._dependencies = inputs, dependencies
        self._place = records.folder
        self._wanted: dict[Path, Record] = {}
        self._claims: dict[str, Path] = {}
        self._owners = {
            portable_path(self._place / name): record
            for record in records.by_name.values()
            for name in record.files
            if not name.startswith(HIDDEN) and (self._place / name).exists()
        }

    def plan(self, files: Sequence[Path]) -> None:
        """Refuse now, and not an hour into the run, what cannot go side by side."""
        for file in files:
            self._claim(file, self._name(file))
            text = text_hash(file)
            key = (
                digest(text, file.name, self._settings(), self._dependencies(file))
                if self._dependencies and text
                else None
            )
            self._wanted[file] = Record(self._name(file), self._records.source_of(file), text, key)

    def needs(self, file: Path) -> bool:
        """Whether this file is still to be done. An error concerns this file alone."""
        wanted = self._wanted[file]
        earlier = self._records.by_name.get(wanted.name, wanted)
        self._check(file, [wanted.name, *earlier.files])
        if not self._records.is_done(wanted):
            return True
        self._records.save(replace(earlier, source=wanted.source))
        return False

    def store(self, outcome: Outcome) -> InputError | None:
        """Write a file's outputs, or say why it cannot have any."""
        file = outcome.file
        contents = {self._name(file, part): data for part, data in outcome.parts.items()}
        try:
            self._check(file, contents)
        except InputError as error:
            return error
        self._records.write(self._wanted[file], contents)
        return None

    def finish(self, files: Sequence[Path]) -> None:
        """`files` are those that have a result, from this run or an earlier one."""
        texts = {self._wanted[file].text: file for file in files}
        for record in list(self._records.by_name.values()):
            names = [
                name for name in record.files if portable_path(self._place / name) in self._owners
            ]
            source = self._records.input_of(record)
            if not names or not record.text or source.exists():
                continue
            if record.text in texts and record.name == self._name(source):
                self._withdraw(record, f"{source} is now {texts[record.text]}")
            else:
                kept = ", ".join(map(self._shown, names))
                logger.warning("%s is gone, and its earlier result stays: %s", source, kept)

    def withdraw_stale(self, failed: Collection[Path]) -> None:
        """After a run, however it has ended: results that would pass for current ones."""
        for file, record in self._stale(failed):
            self._withdraw(record, f"{file} has {'failed' if file in failed else 'changed'}")

    def _stale(self, failed: Collection[Path]) -> list[tuple[Path, Record]]:
        """A run that has stopped early may have had a wrong option, so only its texts count."""
        stale = []
        for file, wanted in self._wanted.items():
            record = self._records.by_name.get(wanted.name)
            if record is None or not record.has_input_of(wanted) or wanted.text is None:
                continue
            if record.text != wanted.text or (file in failed and record.key != wanted.key):
                stale.append((file, record))
        return stale

    def _withdraw(self, record: Record, reason: str) -> None:
        if copies := ", ".join(map(str, self._records.withdraw(record))):
            logger.warning("%s, so its earlier result is moved to %s", reason, copies)

    def _name(self, file: Path, part: str = "") -> str:
        return stem_of(file) + part + OUTPUT_FORMATS[self._task.format].suffix

    def _settings(self) -> object:
        return self._task.format, self._task.style

    def _check(self, file: Path, names: Iterable[str]) -> None:
        for name in names:
            self._claim(file, name)
            owner = self._owners.get(portable_path(self._place / name))
            if owner and not owner.has_input_of(self._wanted[file]):
                cause = f"{self._place / name} is the result of {self._records.input_of(owner)}"
                raise InputError(file, f"{cause}; delete it, or choose another -o")

    def _claim(self, file: Path, name: str) -> None:
        self._inputs.protect(self._place / name)
        if (other := self._claims.setdefault(portable_path(self._place / name), file)) != file:
            raise InputError(
                file, f"its result and that of {other} would both be {self._shown(name)}"
            )

    def _shown(self, name: str) -> str:
        return str(self._place / name)


class OutputTable(OutputFolder):
    """One table for all inputs. Each one's rows are kept, so that none is made twice.

    A table whose `name` the user has not chosen must not lose the rows of other inputs.
    """

    def __init__(
        self,
        records: Records,
        task: Task,
        inputs: ProtectedFiles,
        dependencies: Dependencies | None,
        name: str | None,
    ) -> None:
        super().__init__(records, task, inputs, dependencies)
        self._is_named = name is not None
        self._table = name or f"{OUTPUT_FORMATS[task.format].stem}.csv"
        self._rows = f"{HIDDEN}/rows/{self._table}.d/"

    def plan(self, files: Sequence[Path]) -> None:
        table = self._place / self._table
        self._inputs.protect(table)
        super().plan(files)
        if self._is_named or not table.exists():
            return
        ours = {record.name: record for record in self._wanted.values()}
        for record in self._stored_rows():
            if record.name in ours and record.has_input_of(ours[record.name]):
                continue
            if (source := self._records.input_of(record)).exists():
                cause = f"holds the result of {source}; name that too, or choose another -o"
                raise InputError(table, cause)
            logger.warning("%s: %s is gone, and its rows are left out", table, source)

    def finish(self, files: Sequence[Path]) -> None:
        if not files:
            return
        header = self._task.render([])
        rows = (read_bytes(self._place / self._name(file)).removeprefix(header) for file in files)
        self._records.write(Record(self._table), {self._table: b"".join([header, *rows])})
        ours = set(map(self._name, files))
        for record in self._stored_rows():
            if record.name not in ours:
                self._records.remove(record)

    def withdraw_stale(self, failed: Collection[Path]) -> None:
        """A run that has got to write the table has left no stale rows."""
        stale = self._stale(failed)
        if stale and (table := self._records.by_name.get(self._table)):
            self._withdraw(table, f"{stale[0][0]} has no current rows")
        super().withdraw_stale(failed)

    def _stored_rows(self) -> list[Record]:
        return [each for each in self._records.by_name.values() if each.name.startswith(self._rows)]

    def _name(self, file: Path, part: str = "") -> str:
        return f"{self._rows}{stem_of(file)}.rows"

    def _settings(self) -> object:
        style = self._task.style if OUTPUT_FORMATS[self._task.format].is_network else None
        return self._task.format, self._task.has_several_files, style

    def _shown(self, name: str) -> str:
        return f"the document {Path(name).stem} in {self._place / self._table}"
