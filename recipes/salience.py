"""Fits the factors by which the sieves weigh a pronoun's antecedents.

python -m recipes.salience DATA
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from hybridcoref.core.resolution import Resolution
from hybridcoref.german.naming import named_entities
from hybridcoref.io.loading import read_labelled
from hybridcoref.mentions.profile import Profile
from hybridcoref.pipeline.driver import Analysis, Driver
from hybridcoref.pipeline.options import Options
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.passes import Pass
from hybridcoref.sieves.salience import FACTORS_FILE, Cues
from hybridcoref.training.examples import HELD_OUT_EVERY

_PENALTY = 2.0

# A pronoun's candidates, each with its cues and whether it is right.
Example = list[tuple[Cues, bool]]


def examples_of(sieves: Sieves, labels: Resolution) -> list[Example]:
    """Taken as the pronoun pass meets them, with the entities that it has built so far."""
    examples = []

    def watch(current: Pass, profile: Profile) -> None:
        if current.rule.name == "pronoun" and profile not in current.state.linked:
            entity = labels.entity_of[profile.mention]
            described = current.salience.described(profile, current.allowed(profile))
            example = [
                (cues, labels.entity_of[other.mention] is entity) for other, cues in described
            ]
            if len({right for _, right in example}) == 2:
                examples.append(example)

    sieves.run(labels.document, labels.mentions, watch)
    return examples


def fit(examples: list[Example]) -> dict[str, float]:
    """Maximises the share of the weight that falls on the right mentions."""
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(cues for example in examples for cues, _ in example)
    is_right = np.array([right for example in examples for _, right in example])
    owner = np.repeat(np.arange(len(examples)), [len(example) for example in examples])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(matrix @ weights)
        total, right = np.bincount(owner, odds), np.bincount(owner, odds * is_right)
        gradient = matrix.T @ (odds / total[owner] - odds * is_right / right[owner])
        value = np.log(total / right).sum() + _PENALTY * weights @ weights
        return value, gradient + 2 * _PENALTY * weights

    weights = minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(
        zip(vectorizer.feature_names_, np.exp(weights).round(2).clip(0.01).tolist(), strict=True)
    )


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
