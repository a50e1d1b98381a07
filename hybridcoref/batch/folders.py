"""An output folder that takes up where an earlier run has stopped."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hybridcoref.batch.guards import Inputs, folded, text_hash
from hybridcoref.batch.records import Record, Records
from hybridcoref.batch.replacing import HIDDEN
from hybridcoref.batch.tasks import Outcome, Task
from hybridcoref.core.errors import InputError
from hybridcoref.core.files import read_bytes
from hybridcoref.core.hashes import digest
from hybridcoref.formats.text_file import stem_of
from hybridcoref.io.format_table import OUTPUT_FORMATS

logger = logging.getLogger(__name__)

# For an input, all else that decides its result, as plain values.
Recipe = Callable[[Path], object]


class Folder:
    """An output for each input. Without a recipe, every file is done anew."""

    def __init__(self, records: Records, task: Task, inputs: Inputs, recipe: Recipe | None) -> None:
        self._records, self._task, self._inputs, self._recipe = records, task, inputs, recipe
        self._place = records.folder
        self._wanted: dict[Path, Record] = {}
        self._claims: dict[str, Path] = {}
        self._owners = {
            folded(self._place / name): record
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
                digest(text, file.name, self._settings(), self._recipe(file))
                if self._recipe and text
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
            names = [name for name in record.files if folded(self._place / name) in self._owners]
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
            owner = self._owners.get(folded(self._place / name))
            if owner and not owner.has_input_of(self._wanted[file]):
                cause = f"{self._place / name} is the result of {self._records.input_of(owner)}"
                raise InputError(file, f"{cause}; delete it, or choose another -o")

    def _claim(self, file: Path, name: str) -> None:
        self._inputs.protect(self._place / name)
        if (other := self._claims.setdefault(folded(self._place / name), file)) != file:
            raise InputError(
                file, f"its result and that of {other} would both be {self._shown(name)}"
            )

    def _shown(self, name: str) -> str:
        return str(self._place / name)


class Table(Folder):
    """One table for all inputs. Each one's rows are kept, so that none is made twice.

    A table whose `name` the user has not chosen must not lose the rows of other inputs.
    """

    def __init__(
        self, records: Records, task: Task, inputs: Inputs, recipe: Recipe | None, name: str | None
    ) -> None:
        super().__init__(records, task, inputs, recipe)
        self._is_named = name is not None
        self._table = name or f"{task.format.replace('csv', 'characters')}.csv"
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
        return self._task.format, self._task.among_others

    def _shown(self, name: str) -> str:
        return f"the document {Path(name).stem} in {self._place / self._table}"
