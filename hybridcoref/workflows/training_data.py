"""The documents that a model learns from, and an account of the labels that it cannot use."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.grouping import without_singletons
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.syntax.quotes import find_quotes
from hybridcoref.workflows.evaluation import read_corpora

HELD_OUT_EVERY = 5


def training_documents(
    corpora: Sequence[Path], hold_out: bool, broken: list[str]
) -> list[Resolution]:
    """With `hold_out`, every fifth document of each corpus is left for the merger."""
    train: list[Resolution] = []
    for corpus in corpora:
        documents = read_corpora([corpus], broken)
        if hold_out and len(documents) > 1:
            del documents[::HELD_OUT_EVERY]
        train += documents
    if not any(labels.entities for labels in train):
        raise HybridcorefError(f"{', '.join(map(str, corpora))}: no labelled mention to train on")
    return train


def as_configured(documents: Sequence[Resolution], config: NeuralConfig) -> list[Resolution]:
    return [labels if config.singletons else without_singletons(labels) for labels in documents]


def label_account(
    documents: Sequence[Resolution], config: NeuralConfig, broken: Sequence[str]
) -> list[str]:
    """One line for each kind of label that training cannot use, or only in part."""
    counts = Counter({"labels are broken, repeated or empty, and left out": len(broken)})
    for labels in documents:
        for mention in labels.mentions:
            if flaw := _why_never_found(mention, config):
                counts[f"mentions {flaw}: they are linked, but never found"] += 1
        marked = {quote.first for quote in find_quotes(labels.document)}
        counts["speaker labels stand at no opening quotation mark, and are left out"] += sum(
            quote.first not in marked for quote in labels.quotes
        )
    return [f"{count:,} {what}" for what, count in counts.items() if count]


def _why_never_found(mention: Mention, config: NeuralConfig) -> str | None:
    sentence_of = mention.document.sentence_of
    if mention.gaps:
        return "have a gap"
    if sentence_of[mention.first] != sentence_of[mention.last]:
        return "cross a sentence end"
    if mention.last - mention.first >= config.max_span_width:
        return f"are wider than max_span_width ({config.max_span_width})"
    return None
