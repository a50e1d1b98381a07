"""Running systems on a labelled corpus and scoring them."""

from collections.abc import Sequence
from pathlib import Path

from hybridcoref.core.choices import END_TO_END, MODES, SYSTEMS, check_choice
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
    systems: str | Sequence[str] = SYSTEMS,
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
    """Each system's scores on the files or folders together; without any, on the bundled sample."""
    systems = [systems] if isinstance(systems, str) else systems
    for system in systems:
        check_choice("system", system, SYSTEMS)
    check_choice("mode", mode, MODES)
    documents = read_corpora([Path(corpus) for corpus in corpora] or [SAMPLE])
    domain = domain or (None if corpora else SAMPLE_DOMAIN)
    parts = Parts(domain, rules, model, encoder, merger, parser, cache)
    pairs: dict[str, list[tuple[Resolution, Resolution]]] = {system: [] for system in systems}
    for labels in with_progress(documents, "Resolving"):
        analysis = Analysis(parts, labels.document)
        mentions = None if mode == END_TO_END else labels.mentions
        for system, found in pairs.items():
            found.append((labels, analysis.resolve(system, mentions)))
    return {system: score_pairs(found, singletons) for system, found in pairs.items()}


def read_corpora(corpora: Sequence[Path]) -> list[Resolution]:
    """All documents that have tokens. A corpus without a single label is a mistake."""
    documents = []
    for corpus in corpora:
        found = [labels for labels in read_labelled(corpus) if labels.document.tokens]
        if not any(labels.entities for labels in found):
            raise InputError(corpus, "no mention is labelled here")
        documents += found
    return documents
