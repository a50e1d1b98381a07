"""Fits the factors by which the sieves weigh a pronoun's antecedents.

python -m recipes.salience DATA
"""

import json
import math
import sys
from pathlib import Path

from hybridcoref.core.resolution import Resolution
from hybridcoref.ensemble.ranker import Choice, fit_ranker
from hybridcoref.entities import named_entities
from hybridcoref.io import read_labelled
from hybridcoref.mentions.profile import Profile
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.passes import Pass
from hybridcoref.sieves.salience import FACTORS_FILE
from hybridcoref.training.examples import HELD_OUT_EVERY

_PENALTY, _LEAST_FACTOR = 4.0, 0.01


def examples_of(sieves: Sieves, labels: Resolution) -> list[Choice]:
    """Taken as the pronoun pass meets them, with the entities that it has built so far."""
    examples = []

    def watch(current: Pass, profile: Profile) -> None:
        if current.rule.name == "pronoun" and profile not in current.state.linked:
            entity = labels.entity_of[profile.mention]
            described = list(current.salience.described(profile, current.allowed(profile)))
            entities = [labels.entity_of[other.mention] for other, _ in described]
            right = [at for at, other in enumerate(entities) if other is entity]
            examples.append(Choice([cues for _, cues in described], right))

    sieves.run(labels.document, labels.mentions, watch)
    return examples


def fit(examples: list[Choice]) -> dict[str, float]:
    """The factors that put the largest share of the weight on the right mentions."""
    weights = fit_ranker(examples, prior={}, strength=_PENALTY)
    return {cue: max(_LEAST_FACTOR, round(math.exp(weight), 2)) for cue, weight in weights.items()}


def main(data: Path) -> None:
    examples = []
    for corpus, domain in (("grimm", "fairy-tale"), ("novels", "novel")):
        parts, documents = Driver(Options(domain)).parts, read_labelled(data / corpus / "train")
        # The merger must meet the sieves on texts that they were not fitted to.
        del documents[::HELD_OUT_EVERY]
        for labels in documents:
            analysis = Analysis(parts, labels.document)
            groups = [analysis.own(entity.mentions) for entity in labels.entities]
            examples += examples_of(
                parts.sieves, Resolution(analysis.document, named_entities(groups))
            )
    FACTORS_FILE.write_text(json.dumps(fit(examples), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
