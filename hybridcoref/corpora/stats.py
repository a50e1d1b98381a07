"""Counting what labelled corpora hold."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Resolution
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.export.terminal_tables import CorpusRow
from hybridcoref.metrics.breakdowns import NAME, NOUN, PRONOUN, kind_of
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.pipeline.parts import Parts


def corpus_stats(corpora: Sequence[Path], options: Options) -> list[CorpusRow]:
    """A row for each corpus. As in training, a broken label is left out with a warning."""
    # All are read first, so that a mistyped path shows before minutes of parsing.
    documents = [read_corpora([corpus], unusable=[]) for corpus in corpora]
    parts = Driver(options).parts
    return [_row(corpus, found, parts) for corpus, found in zip(corpora, documents, strict=True)]


def _row(corpus: Path, documents: Sequence[Resolution], parts: Parts) -> CorpusRow:
    kinds: Counter[str] = Counter()
    for labels in with_progress(documents, f"Parsing {corpus}"):
        kinds.update(map(kind_of, Analysis(parts, labels.document).own(labels.mentions)))
    entities = [entity for labels in documents for entity in labels.entities]
    return CorpusRow(
        str(corpus),
        documents=len(documents),
        tokens=sum(len(labels.document.tokens) for labels in documents),
        entities=len(entities),
        singletons=sum(len(entity.mentions) == 1 for entity in entities),
        kinds={kind: kinds[kind] for kind in (NAME, NOUN, PRONOUN)},
    )
