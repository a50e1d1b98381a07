"""Running systems on a labelled corpus and scoring them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hybridcoref.core.choices import END_TO_END, MODES, check_choice
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Resolution
from hybridcoref.core.resources import RESOURCES
from hybridcoref.formats.reading import read_labelled
from hybridcoref.metrics.scores import Scores, score_pairs
from hybridcoref.parts import Analysis, Parts
from hybridcoref.workflows.progress import with_progress

SAMPLE, SAMPLE_DOMAIN = RESOURCES / "sample/labels", "fairy-tale"


def evaluate(
    *corpora: str | Path,
    systems: str | Sequence[str] = (),
    mode: str = END_TO_END,
    singletons: bool = True,
    domain: str | Path | None = None,
    rules: str | Path | None = None,
    model: str | Path | None = None,
    encoder: str | Path | None = None,
    merger: str | Path | None = None,
    parser: str | Path = "bundled",
    cache: bool = True,
) -> dict[str, Scores]:
    """The scores of the systems, by default all, on the corpora, by default the bundled sample."""
    check_choice("mode", mode, MODES)
    parts, documents = prepare(
        corpora,
        domain,
        rules=rules,
        model=model,
        encoder=encoder,
        merger=merger,
        parser=parser,
        cache=cache,
    )
    chosen = [systems] if isinstance(systems, str) else systems
    return score_systems(parts, documents, chosen, mode, singletons)


def prepare(
    corpora: Sequence[str | Path], domain: str | Path | None, **choices: Any
) -> tuple[Parts, list[Resolution]]:
    documents = read_corpora([Path(corpus) for corpus in corpora] or [SAMPLE])
    return Parts(domain, default_domain=None if corpora else SAMPLE_DOMAIN, **choices), documents


def score_systems(
    parts: Parts,
    documents: Sequence[Resolution],
    systems: Sequence[str],
    mode: str,
    singletons: bool,
) -> dict[str, Scores]:
    pairs: dict[str, list[tuple[Resolution, Resolution]]] = {
        system: [] for system in parts.checked_systems(systems)
    }
    for labels in with_progress(documents, "Resolving"):
        analysis = Analysis(parts, labels.document)
        mentions = None if mode == END_TO_END else labels.mentions
        for system, found in pairs.items():
            found.append((labels, analysis.resolve(system, mentions)))
    return {system: score_pairs(found, singletons) for system, found in pairs.items()}


def read_corpora(corpora: Sequence[Path], unusable: list[str] | None = None) -> list[Resolution]:
    """All documents that have tokens. A corpus without a single label is a mistake."""
    documents = []
    for corpus in corpora:
        found = [labels for labels in read_labelled(corpus, unusable) if labels.document.tokens]
        if not any(labels.entities for labels in found):
            raise InputError(corpus, "no mention is labelled here")
        documents += found
    return documents
