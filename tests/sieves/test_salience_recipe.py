import pytest

from hybridcoref.core.resolution import Resolution
from hybridcoref.ensemble.ranker import Choice
from hybridcoref.entities import named_entities
from hybridcoref.pipeline.driver import Analysis
from recipes.salience import examples_of, fit
from tests.helpers import labelled


def test_a_factor_is_the_odds_of_its_cue():
    options = [{"name": 1.0}, {}]
    factors = fit([Choice(options, [0])] * 3000 + [Choice(options, [1])] * 1000)
    assert factors == {"name": pytest.approx(3, abs=0.05)}


def test_a_pronouns_candidates_are_an_example(parts):
    labels = labelled("Der [Wirt]1 rief den [Knecht]2 . Dann lachte [er]1 .")
    analysis = Analysis(parts, labels.document)
    entities = named_entities(analysis.own(entity.mentions) for entity in labels.entities)
    (example,) = examples_of(parts.sieves, Resolution(analysis.document, entities))
    assert (len(example.options), example.right) == (2, [1])
