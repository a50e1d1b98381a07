"""The share of short texts with one right reading that each system gets right, by kind.

python benchmarks/plain_sentences.py [FILE] [--system NAME] [--failures]

A text is right if every marked word ends a mention, and the marked words are grouped exactly as
they are numbered. Unmarked words are free. The head of plain_sentences.txt explains the notation.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from hybridcoref.core.choices import AUTO, PRECISIONS, SYSTEMS
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.input_file import read_text
from hybridcoref.formats.plain import read_plain
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.pipeline.parts import Parts

SUITE = Path(__file__).with_suffix(".txt")
_MARK = re.compile(r"\[([^][]+)\](\d+)")
_PARAGRAPH = re.compile(r" *¶ *")


@dataclass(frozen=True)
class Case:
    """A text, and its line in the file. `labels` has the entity of each mark, by its end offset."""

    kind: str
    line: str
    text: str
    labels: Mapping[int, int]


@dataclass(frozen=True)
class Answer:
    """A system's entity for each mark of a case, or None where it found no mention."""

    case: Case
    entities: Sequence[int | None]

    @property
    def is_right(self) -> bool:
        labels = self.case.labels.values()
        pairs = set(zip(labels, self.entities, strict=True))
        is_one_to_one = len(pairs) == len(set(labels)) == len(set(self.entities))
        return is_one_to_one and None not in self.entities

    @property
    def reading(self) -> str:
        """The case's line with the system's numbers, and `?` for a missed mention."""
        found = dict.fromkeys(entity for entity in self.entities if entity is not None)
        numbers = {entity: number for number, entity in enumerate(found, start=1)}
        marks = ("?" if entity is None else numbers[entity] for entity in self.entities)
        return _MARK.sub(lambda mark: f"[{mark[1]}]{next(marks)}", self.case.line)


def read_cases(file: Path = SUITE) -> list[Case]:
    cases, kind = [], file.stem
    for number, line in enumerate(map(str.strip, read_text(file).splitlines()), start=1):
        if line.startswith("#"):
            kind = line.lstrip("# ")
        elif line:
            marked = _PARAGRAPH.sub("\n\n", line)
            text = _unmarked(marked)
            labels = {
                len(_unmarked(marked[: mark.end()])): int(mark[2])
                for mark in _MARK.finditer(marked)
            }
            if not labels or "[" in text or "]" in text:
                raise InputError(file, "a text needs marks, each written as [word]1", number)
            cases.append(Case(kind, line, text, labels))
    if not cases:
        raise InputError(file, "holds no text")
    return cases


def _unmarked(marked: str) -> str:
    return _MARK.sub(r"\1", marked)


def answer_of(case: Case, result: Resolution) -> Answer:
    # Of the mentions that end in one word, the shortest comes last, and counts.
    entity_at = {mention.end: result.entity_of[mention].id for mention in result.mentions}
    return Answer(case, [entity_at.get(end) for end in case.labels])


def resolve_cases(
    cases: Iterable[Case], parts: Parts, systems: Sequence[str] = ()
) -> dict[str, list[Answer]]:
    """The answers of the given systems, or of all. Each text is parsed and encoded once."""
    answers: dict[str, list[Answer]] = {
        system: [] for system in parts.models.checked_systems(systems)
    }
    for case in cases:
        analysis = Analysis(parts, read_plain(case.text, case.kind, case.kind))
        for system, so_far in answers.items():
            so_far.append(answer_of(case, analysis.resolve(system)))
    return answers


def share_right(answers: Sequence[Answer]) -> float:
    return sum(answer.is_right for answer in answers) / len(answers)


def table_of(answers: Mapping[str, Sequence[Answer]]) -> str:
    """A row for each kind and one for all texts, with a column for each system."""
    kinds = [answer.case.kind for answer in next(iter(answers.values()))]
    rows = {kind: [at for at, each in enumerate(kinds) if each == kind] for kind in kinds}
    rows["All texts"] = list(range(len(kinds)))
    width = max(map(len, rows))
    lines = [f"{'':{width}}  texts" + "".join(f"{system:>13}" for system in answers)]
    for kind, places in rows.items():
        shares = [share_right([each[at] for at in places]) for each in answers.values()]
        lines.append(f"{kind:{width}}{len(places):7}" + "".join(f"{s:13.1%}" for s in shares))
    return "\n".join(lines)


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path), default=SUITE)
@click.option("--model", type=click.Path(exists=True, path_type=Path))
@click.option("--fast", is_flag=True)
@click.option("--large", is_flag=True)
@click.option("--precision", type=click.Choice(PRECISIONS), default=AUTO)
@click.option("--system", "systems", type=click.Choice(SYSTEMS), multiple=True, help="Default: all")
@click.option("--failures", is_flag=True, help="Print each wrong text with the system's reading.")
def main(
    file: Path,
    model: Path | None,
    fast: bool,
    large: bool,
    precision: str,
    systems: Sequence[str],
    failures: bool,
) -> None:
    try:
        options = Options(model=model, fast=fast, large=large, precision=precision, cache=False)
        parts = Driver(options).parts
        answers = resolve_cases(read_cases(file), parts, systems)
    except HybridcorefError as error:
        raise click.ClickException(str(error)) from error
    if failures:
        for of_one_text in zip(*answers.values(), strict=True):
            by_system = zip(answers, of_one_text, strict=True)
            wrong = {system: answer for system, answer in by_system if not answer.is_right}
            if wrong:
                click.echo(f"{'right':<12}{of_one_text[0].case.line}")
                for system, answer in wrong.items():
                    click.echo(f"{system:<12}{answer.reading}")
                click.echo()
    click.echo(table_of(answers))


if __name__ == "__main__":
    main()
