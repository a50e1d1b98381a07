"""Systems on test documents, as counts that add up over folds."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from hybridcoref.core.choices import END_TO_END, GOLD_MENTIONS
from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.german.lexicon import WordList, word_keys
from hybridcoref.metrics.breakdowns import NAME, NOUN, PRONOUN, kind_of
from hybridcoref.metrics.scores import score_pairs
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.pipeline.parts import Analysis, Parts

ANIMAL = "animal"
KINDS = (NAME, ANIMAL, NOUN, PRONOUN)


def measure(
    parts: Parts, documents: Sequence[Resolution], systems: Sequence[str], singletons: bool
) -> dict[str, Any]:
    """For each system: the metrics' counts by mode, and found and labelled mentions by kind."""
    # The built-in list, so that a kind means the same in every row.
    animals = load_rules().lexicon["animals"]
    pairs: dict[str, dict[str, list[tuple[Resolution, Resolution]]]] = {
        system: {END_TO_END: [], GOLD_MENTIONS: []} for system in systems
    }
    found = {system: {kind: [0, 0] for kind in KINDS} for system in systems}
    for labels in with_progress(documents, "Resolving"):
        analysis = Analysis(parts, labels.document)
        kinds = {
            mention: _kind(mention, animals)
            for entity in labels.entities
            if singletons or len(entity.mentions) > 1
            for mention in analysis.own(entity.mentions)
        }
        for system in systems:
            own = analysis.resolve(system)
            pairs[system][END_TO_END].append((labels, own))
            pairs[system][GOLD_MENTIONS].append((labels, analysis.resolve(system, labels.mentions)))
            for mention, kind in kinds.items():
                found[system][kind][0] += mention in own.entity_of
                found[system][kind][1] += 1
    return {
        system: {mode: asdict(score_pairs(told, singletons)) for mode, told in by_mode.items()}
        | {"found": found[system]}
        for system, by_mode in pairs.items()
    }


def _kind(mention: Mention, animals: WordList) -> str:
    kind = kind_of(mention)
    is_animal = kind != PRONOUN and animals.has(word_keys(mention.document, mention.head))
    return ANIMAL if is_animal else kind
