"""An experiment's documents: read, given their speakers, and dealt out to folds."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hybridcoref.core.document import NO_SOURCE
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.files import write_whole
from hybridcoref.core.hashes import digest
from hybridcoref.core.resolution import Resolution
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.formats.sources import with_gold_speakers
from hybridcoref.io.rendering import render
from hybridcoref.pipeline.domain import scheme_of
from hybridcoref.text.fingerprints import fingerprint
from hybridcoref.transfer.experiment import AUTOMATIC, GOLD, Corpus

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class LabelledText:
    """A labelled document, and the file that training reads it from."""

    labels: Resolution

    @property
    def format(self) -> str:
        """CoNLL-2012 holds a speaker column, CoNLL-U quotes, and XMI both."""
        document = self.labels.document
        if document.speakers and self.labels.quotes:
            return "xmi"
        return (
            "conll"
            if document.speakers or document.source.format in ("conll", "semeval")
            else "conllu"
        )

    @cached_property
    def content(self) -> str:
        return render(self.labels, self.format)

    @cached_property
    def key(self) -> str:
        document = self.labels.document
        return digest(
            self.content, document.text, [(q.first, q.speaker) for q in self.labels.quotes]
        )


Texts = Sequence[LabelledText]


@dataclass(frozen=True)
class Split:
    train: Texts
    dev: Texts
    test: Texts


def read_splits(corpus: Corpus) -> list[Split]:
    """The fixed split, or one for each fold."""
    train, dev = (read_corpora(paths, []) for paths in (corpus.train, corpus.dev))
    test = read_corpora(corpus.test)
    found, marked = scheme_of(train), corpus.rules.mentions.scheme
    if found != marked:
        logger.warning("%s seems to mark %s, but its rules mark %s", corpus.name, found, marked)
    fixed = Split(*([_text(labels, corpus) for labels in part] for part in (train, dev, test)))
    pool = [*fixed.train, *fixed.test]
    if corpus.speakers == GOLD and not any(text.labels.document.speakers for text in pool):
        raise HybridcorefError(f"{corpus.name}: `speakers: gold`, but no speaker is labelled")
    return _folds(pool, fixed.dev, corpus.folds, corpus.name) if corpus.folds else [fixed]


def check_apart(splits: Sequence[Split]) -> None:
    """No test document of one fold may be among what any corpus of that fold learns from."""
    learnt = {
        fingerprint(text.labels.document): text.labels.document.name
        for split in splits
        for text in (*split.train, *split.dev)
    }
    for document in (text.labels.document for split in splits for text in split.test):
        if twin := learnt.get(fingerprint(document)):
            cause = f"has the same text as the train or dev document {twin}"
            raise HybridcorefError(f"the test document {document.name} {cause}; remove one")


def write_texts(texts: Texts, folder: Path) -> list[Path]:
    """The texts as a list of corpora, which is empty if they are."""
    for number, text in enumerate(texts):
        write_whole(folder / f"{number:06}.{text.format}", text.content)
    return [folder] if texts else []


def count_tokens(texts: Iterable[LabelledText]) -> int:
    return sum(len(text.labels.document.tokens) for text in texts)


def _folds(pool: Texts, dev: Texts, count: int, corpus: str) -> list[Split]:
    """The parts of one CoNLL-2012 document share a name, and so a fold."""
    names = dict.fromkeys(text.labels.document.name for text in pool)
    if len(names) < count:
        raise HybridcorefError(f"{corpus}: {len(names)} documents are too few for {count} folds")
    fold_of = {name: number % count for number, name in enumerate(names)}
    return [
        Split(
            [text for text in pool if fold_of[text.labels.document.name] != fold],
            dev,
            [text for text in pool if fold_of[text.labels.document.name] == fold],
        )
        for fold in range(count)
    ]


def _text(labels: Resolution, corpus: Corpus) -> LabelledText:
    document = labels.document
    if corpus.speakers == AUTOMATIC and document.speakers:
        document = replace(document, speakers=(), turns=(), source=NO_SOURCE)
    elif corpus.speakers == GOLD:
        document = with_gold_speakers(labels)
    return LabelledText(replace(labels, document=document))
