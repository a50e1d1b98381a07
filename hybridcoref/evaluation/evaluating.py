"""Running systems on a labelled corpus, and reporting their scores as tables, JSON or a page."""

import json
import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hybridcoref.batch.replacing import ProtectedFiles
from hybridcoref.core.choices import AUTO, END_TO_END, EXACT, HYBRID, SIEVES
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.files import RESOURCES
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Resolution
from hybridcoref.evaluation.excerpts import excerpt, moved, stretches, within
from hybridcoref.evaluation.rule_tools import score_passes
from hybridcoref.evaluation.scoring import details, heads_for
from hybridcoref.export.reports import (
    Answers,
    Section,
    lengths_section,
    passes_table,
    systems_table,
)
from hybridcoref.formats.labels import has_speakers
from hybridcoref.io import expand_folders, read_labelled
from hybridcoref.metrics import Alignment, Scores, align, score_alignments
from hybridcoref.pipeline.domain import DEFAULT_DOMAIN, includes_prepositions, scheme_of
from hybridcoref.pipeline.driver import Analysis, Driver, Input
from hybridcoref.pipeline.options import FileOptions, Options, files_named_in

logger = logging.getLogger(__name__)

SAMPLE, SAMPLE_DOMAIN = RESOURCES / "sample/labels", "fairy-tale"
LENGTHS = (512, 1024, 2048)
_MOST_NAMED = 5  # documents in a warning


def evaluate(
    *corpora: str | Path,
    systems: str | Sequence[str] = (),
    mode: str = END_TO_END,
    singletons: bool = True,
    match: str = EXACT,
    gold_speakers: bool = False,
    domain: str | Path | None = None,
    rules: str | Path | None = None,
    model: str | Path | None = None,
    encoder: str | Path | None = None,
    merger: str | Path | None = None,
    parser: str | Path = "bundled",
    cache: bool = True,
    fast: bool = False,
    large: bool = False,
    precision: str = AUTO,
    device: str = AUTO,
) -> dict[str, Scores]:
    """Run systems on labelled corpora, and give each one's scores.

    Args:
        corpora: Files or folders with labels. By default, the bundled sample.
        systems: One or several of `sieves`, `c2f`, `incremental` and `hybrid`. By default, all.
        mode: `end-to-end`, or `gold-mentions`, which takes the mentions from the labels.
        singletons: Whether entities of one mention count.
        match: Whether two mentions match by all their words (`exact`) or by their `head`.
        gold_speakers: Tell the systems which of the labelled quotes have the same speaker.
        domain: A domain or a rule file. By default it is chosen from the model and the corpus.
        rules: A rule file whose rules and word lists are added to the domain's.
        model: A folder from `hybridcoref train`.
        encoder: A folder with a copy of the encoder.
        merger: A file from `hybridcoref train merger`.
        parser: `bundled`, `official`, or a folder.
        cache: Whether parses are kept on disk.
        fast: Use the smaller bundled model.
        large: Use the large bundled model.
        precision: The encoder's: `fp32`, `bf16`, `int8`, or `auto`.
        device: Where the encoder runs: `cpu`, `cuda`, `mps`, or `auto`.
    """
    options = Options(
        domain, rules, model, encoder, merger, parser, cache, fast, large, precision, device
    )
    inputs = read_inputs(corpora, options, FileOptions(mode, gold_speakers=gold_speakers))
    chosen = systems_for(inputs, [systems] if isinstance(systems, str) else systems)
    warn_of_pitfalls(inputs, chosen)
    answers = align_systems(inputs, chosen, singletons, match)[None]
    return {system: score_alignments(alignments) for system, alignments in answers.items()}


def read_inputs(corpora: Sequence[str | Path], options: Options, how: FileOptions) -> list[Input]:
    """The documents to score on. They take no cast, which would correct the system's answers."""
    labelled = [(path, read_corpora([Path(path)])) for path in corpora or [SAMPLE]]
    documents = [labels for _, corpus in labelled for labels in corpus]
    if how.gold_speakers and not any(map(has_speakers, documents)):
        raise HybridcorefError("gold speakers were asked for, but no speaker is labelled")
    driver = Driver(options, DEFAULT_DOMAIN if corpora else SAMPLE_DOMAIN)
    return [each for path, corpus in labelled for each in driver.inputs(corpus, how, path)]


def systems_for(inputs: Sequence[Input], asked: Sequence[str]) -> list[str]:
    """Those that were asked for or, if none was, all that can run on every input."""
    runnable = [each.parts.models.checked_systems(asked) for each in inputs]
    return [name for name in dict.fromkeys(runnable[0]) if all(name in each for each in runnable)]


def align_systems(
    inputs: Sequence[Input],
    systems: Sequence[str],
    singletons: bool,
    match: str,
    lengths: Sequence[int] = (),
) -> dict[int | None, dict[str, list[Alignment]]]:
    """Each system's answers to the pieces of each length and, under None, to whole documents."""
    head_of = heads_for(match)

    def answer(source: Input, labels: Resolution, stretch: range) -> list[Alignment]:
        """Aligned in the whole document, which knows the heads that its file states."""
        whole, key = labels.document, within(labels, stretch)
        piece = whole if len(stretch) == len(whole.tokens) else excerpt(whole, stretch)
        analysis = Analysis(source.parts, piece)
        given = None if source.mentions is None else moved(key, piece, -stretch.start).mentions
        responses = (moved(analysis.resolve(each, given), whole, stretch.start) for each in systems)
        return [align(key, response, singletons, head_of) for response in responses]

    found: dict[int | None, dict[str, list[Alignment]]] = {
        length: {system: [] for system in systems} for length in (*lengths, None)
    }
    for source in with_progress(inputs, "Resolving"):
        labels = moved(source.labels, source.analyse().document)
        # A short document is the same piece at several lengths.
        answered: dict[range, list[Alignment]] = {}
        for length, answers in found.items():
            whole = [range(len(labels.document.tokens))]
            for stretch in stretches(labels, length) if length else whole:
                if stretch not in answered:
                    answered[stretch] = answer(source, labels, stretch)
                for system, alignment in zip(systems, answered[stretch], strict=True):
                    answers[system].append(alignment)
    return found


def warn_of_pitfalls(inputs: Sequence[Input], systems: Sequence[str]) -> dict[str, object]:
    """Warns of what would make the scores mislead, and gives the facts for a report."""
    corpus, domain = _schemes(inputs)
    if corpus != domain:
        cause = "so the scores will be too low; see --domain"
        logger.warning(
            "the corpus seems to mark %s and the domain marks %s, %s", corpus, domain, cause
        )
    plain = [each.labels for each in inputs if not each.parts.sieves.rules.mentions.prepositions]
    if corpus == domain and includes_prepositions(plain):
        cause = "so the scores will be too low; give --domain pcc"
        logger.warning("the corpus counts prepositions into its mentions, %s", cause)
    running, texts = set(systems), [each.document for each in inputs]
    by_model, by_merger = [], []
    for each in inputs:
        if running != {SIEVES} and each.parts.models.bundle.has_seen(each.document):
            by_model.append(each.document)
        if HYBRID in running and each.parts.models.merger.has_seen(each.document):
            by_merger.append(each.document)
    _warn_of_seen(by_model, len(texts), "the model", "all but the sieves")
    _warn_of_seen(by_merger, len(texts), "the merger", "the hybrid")
    seen = [text.name for text in texts if text in by_model or text in by_merger]
    return {
        "schemes": {"corpus": corpus, "domain": domain},
        "seen_in_training": None if running == {SIEVES} else seen,
        "seen_by_merger": [text.name for text in by_merger] if HYBRID in running else None,
    }


def _schemes(inputs: Sequence[Input]) -> tuple[str, str]:
    """That of the labels and that of their domain. Of several such pairs, one that differs."""
    by_domain: dict[str, list[Resolution]] = {}
    for each in inputs:
        by_domain.setdefault(each.parts.sieves.rules.mentions.scheme, []).append(each.labels)
    pairs = [(scheme_of(corpus, default=scheme), scheme) for scheme, corpus in by_domain.items()]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def _warn_of_seen(seen: Sequence[Document], total: int, learner: str, systems: str) -> None:
    if not seen:
        return
    names = [document.name for document in seen[:_MOST_NAMED]]
    if len(seen) > _MOST_NAMED:
        names.append("...")
    share = f"{len(seen)} of the {total} documents ({', '.join(names)})"
    effect = f"so the scores of {systems} will be too high"
    logger.warning("%s was trained on %s, %s", learner, share, effect)


def read_corpora(corpora: Sequence[Path], unusable: list[str] | None = None) -> list[Resolution]:
    """All documents that have tokens. A corpus without a single label is a mistake."""
    documents = []
    for corpus in corpora:
        found = [labels for labels in read_labelled(corpus, unusable) if labels.document.tokens]
        if not any(labels.entities for labels in found):
            raise InputError(corpus, "no mention is labelled here")
        documents += found
    return documents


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
        from hybridcoref.export.comparison_page import write_comparison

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
