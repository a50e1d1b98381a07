"""Running systems on a labelled corpus and scoring them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hybridcoref.core.choices import AUTO, END_TO_END, HYBRID, MODES, SIEVES, check_choice
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.files import RESOURCES
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Resolution
from hybridcoref.core.schemes import scheme_of
from hybridcoref.evaluation.excerpts import excerpt, moved, stretches, within
from hybridcoref.evaluation.heads import heads_for
from hybridcoref.formats.by_offsets import as_text, offsets_of, resolution_at
from hybridcoref.formats.sources import has_speakers, with_gold_speakers
from hybridcoref.io.loading import read_labelled
from hybridcoref.metrics.matching import EXACT, Alignment, align
from hybridcoref.metrics.scores import Scores, score_alignments
from hybridcoref.pipeline.parts import Analysis, Parts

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
    precision: str = AUTO,
    device: str = AUTO,
) -> dict[str, Scores]:
    """The scores of the systems, by default all, on the corpora, by default the bundled sample.

    With `gold_speakers`, the systems are told which of the labelled quotes have the same speaker.
    """
    check_choice("mode", mode, MODES)
    parts, documents = prepare(
        corpora,
        domain,
        gold_speakers=gold_speakers,
        rules=rules,
        model=model,
        encoder=encoder,
        merger=merger,
        parser=parser,
        cache=cache,
        fast=fast,
        precision=precision,
        device=device,
    )
    chosen = [systems] if isinstance(systems, str) else systems
    warn_of_pitfalls(parts, documents, chosen)
    return score_systems(parts, documents, chosen, mode, singletons, match=match)


def prepare(
    corpora: Sequence[str | Path],
    domain: str | Path | None,
    *,
    gold_speakers: bool = False,
    **choices: Any,
) -> tuple[Parts, list[Resolution]]:
    documents = read_corpora([Path(corpus) for corpus in corpora] or [SAMPLE])
    if gold_speakers and not any(map(has_speakers, documents)):
        raise HybridcorefError("gold speakers were asked for, but no speaker is labelled")
    parts = Parts(domain, default_domain=None if corpora else SAMPLE_DOMAIN, **choices)
    documents = [_on_real_tokens(labels, parts) for labels in documents]
    if gold_speakers:
        documents = [replace(each, document=with_gold_speakers(each)) for each in documents]
    return parts, documents


def _on_real_tokens(labels: Resolution, parts: Parts) -> Resolution:
    """A corpus without tokens is scored on those that `resolve` would give it."""
    if not labels.document.makeshift:
        return labels
    return resolution_at(parts.parser.tokenise(as_text(labels.document)), *offsets_of(labels))


def score_systems(
    parts: Parts,
    documents: Sequence[Resolution],
    systems: Sequence[str],
    mode: str,
    singletons: bool,
    *,
    match: str = EXACT,
) -> dict[str, Scores]:
    answers = align_systems(parts, documents, systems, mode, singletons, match)[None]
    return {system: score_alignments(alignments) for system, alignments in answers.items()}


def align_systems(
    parts: Parts,
    documents: Sequence[Resolution],
    systems: Sequence[str],
    mode: str,
    singletons: bool,
    match: str,
    lengths: Sequence[int] = (),
) -> dict[int | None, dict[str, list[Alignment]]]:
    """Each system's answers to the pieces of each length and, under None, to whole documents."""
    head_of, systems = heads_for(match), list(dict.fromkeys(parts.checked_systems(systems)))

    def answer(labels: Resolution, stretch: range) -> list[Alignment]:
        """Aligned in the whole document, which knows the heads that its file states."""
        whole, key = labels.document, within(labels, stretch)
        piece = whole if len(stretch) == len(whole.tokens) else excerpt(whole, stretch)
        analysis = Analysis(parts, piece)
        given = None if mode == END_TO_END else moved(key, piece, -stretch.start).mentions
        responses = (moved(analysis.resolve(each, given), whole, stretch.start) for each in systems)
        return [align(key, response, singletons, head_of) for response in responses]

    found: dict[int | None, dict[str, list[Alignment]]] = {
        length: {system: [] for system in systems} for length in (*lengths, None)
    }
    for unparsed in with_progress(documents, "Resolving"):
        labels = moved(unparsed, parts.parser.parse(unparsed.document))
        # A short document is the same piece at several lengths.
        answered: dict[range, list[Alignment]] = {}
        for length, answers in found.items():
            whole = [range(len(labels.document.tokens))]
            for stretch in stretches(labels, length) if length else whole:
                if stretch not in answered:
                    answered[stretch] = answer(labels, stretch)
                for system, alignment in zip(systems, answered[stretch], strict=True):
                    answers[system].append(alignment)
    return found


def warn_of_pitfalls(
    parts: Parts, documents: Sequence[Resolution], systems: Sequence[str]
) -> dict[str, object]:
    """Warns of what would make the scores mislead, and gives the facts for a report."""
    corpus, domain = scheme_of(documents), parts.sieves.rules.mentions.scheme
    if corpus != domain:
        cause = "so the scores will be too low; see --domain"
        logger.warning(
            "the corpus seems to mark %s and the domain marks %s, %s", corpus, domain, cause
        )
    running, texts = set(parts.checked_systems(systems)), [each.document for each in documents]
    by_model = [text for text in texts if running != {SIEVES} and parts.bundle.has_seen(text)]
    by_merger = [text for text in texts if HYBRID in running and parts.merger.has_seen(text)]
    _warn_of_seen(by_model, len(texts), "the model", "all but the sieves")
    _warn_of_seen(by_merger, len(texts), "the merger", "the hybrid")
    seen = [text.name for text in texts if text in by_model or text in by_merger]
    return {
        "schemes": {"corpus": corpus, "domain": domain},
        "seen_in_training": None if running == {SIEVES} else seen,
        "seen_by_merger": [text.name for text in by_merger] if HYBRID in running else None,
    }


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
