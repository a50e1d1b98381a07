"""The report of `eval`: as tables, as JSON, or as a page that sets the answers side by side."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hybridcoref.batch.replacing import ProtectedFiles
from hybridcoref.core.choices import SIEVES
from hybridcoref.core.errors import InputError
from hybridcoref.evaluation.evaluating import (
    LENGTHS,
    SAMPLE,
    align_systems,
    read_inputs,
    systems_for,
    warn_of_pitfalls,
)
from hybridcoref.evaluation.rule_tools import score_passes
from hybridcoref.evaluation.scoring import details
from hybridcoref.export.sections import Answers, Section, lengths_section
from hybridcoref.export.terminal_tables import passes_table, systems_table
from hybridcoref.io.loading import expand_folders
from hybridcoref.metrics.scores import EXACT, Scores, score_alignments
from hybridcoref.pipeline.options import FileOptions, Options, files_named_in


@dataclass(frozen=True)
class Setting:
    """What has to be stated beside a score."""

    mode: str
    singletons: bool
    match: str
    gold_speakers: bool

    def __str__(self) -> str:
        words = [
            f"Mode {self.mode}",
            "with singletons" if self.singletons else "without singletons",
        ]
        if self.match != EXACT:
            words.append(f"{self.match} matching")
        if self.gold_speakers:
            words.append("gold speakers")
        return ", ".join(words)

    def as_dict(self) -> dict[str, object]:
        stated = {"mode": self.mode, "singletons": self.singletons, "match": self.match}
        return stated | ({"gold_speakers": True} if self.gold_speakers else {})


@dataclass(frozen=True)
class Report:
    """`sections` are what was asked for beyond the scores."""

    setting: Setting
    pitfalls: Mapping[str, Any]
    answers: Answers
    scores: Mapping[str, Scores]
    sections: Sequence[Section]

    def as_text(self) -> str:
        head = [f"{self.setting}\n", systems_table(self.scores)]
        return "\n".join(head + [section.text for section in self.sections])

    def as_json(self) -> str:
        head = {"format_version": 1, **self.setting.as_dict(), **self.pitfalls}
        head["systems"] = {system: found.as_dict() for system, found in self.scores.items()}
        return json.dumps(head | {each.key: each.data for each in self.sections}, indent=2) + "\n"

    def as_page(self, notes: Sequence[str]) -> str:
        """It repeats the warnings, since it is passed on without them."""
        from hybridcoref.export.page.comparison import write_comparison

        notes = [*self._warnings(), *notes]
        return write_comparison(self.answers, self.scores, str(self.setting), notes, self.sections)

    def _warnings(self) -> Iterator[str]:
        corpus, domain = self.pitfalls["schemes"]["corpus"], self.pitfalls["schemes"]["domain"]
        if corpus != domain:
            yield f"Too low: the corpus seems to mark {corpus}, and the domain {domain}."
        by_merger = self.pitfalls["seen_by_merger"] or []
        seen = self.pitfalls["seen_in_training"] or []
        if by_model := [name for name in seen if name not in by_merger]:
            yield f"Too high but for the sieves: the model has seen {', '.join(by_model)}."
        if by_merger:
            yield f"Too high for the hybrid: the merger has seen {', '.join(by_merger)}."


def compare(
    corpora: Sequence[Path],
    systems: Sequence[str],
    setting: Setting,
    options: Options,
    *,
    per_sieve: bool,
    by: Collection[str],
    significance: bool,
    errors: int,
) -> Report:
    """Run the systems, by default all, and make the report."""
    how = FileOptions(setting.mode, gold_speakers=setting.gold_speakers)
    inputs = read_inputs(corpora, options, how)
    chosen = systems_for(inputs, [SIEVES] if per_sieve and not systems else systems)
    lengths = LENGTHS if "length" in by else ()
    pitfalls = warn_of_pitfalls(inputs, chosen)
    by_length = align_systems(inputs, chosen, setting.singletons, setting.match, lengths)
    answers = by_length[None]
    sections = []
    if per_sieve:
        passes = score_passes(inputs, setting.singletons)
        rows = [row.as_dict() for row in passes]
        sections.append(Section("passes", rows, passes_table(passes)))
    if lengths:
        sections.append(lengths_section(by_length))
    sections += details(answers, by, significance, errors)
    scores = {system: score_alignments(found) for system, found in answers.items()}
    return Report(setting, pitfalls, answers, scores, sections)


def check_target(target: Path, corpora: Sequence[Path], options: Options) -> None:
    """Before the systems run, which may take an hour."""
    if target.is_dir():
        raise InputError(target, "is a folder, and the report is one file; give -o a file's name")
    ProtectedFiles([*expand_folders(corpora or [SAMPLE]), *files_named_in(options)]).protect(target)
