"""Short texts with one right reading, which no training has seen."""

import pytest

import hybridcoref
from benchmarks.plain_sentences import read_cases, resolve_cases, share_right
from hybridcoref.pipeline.driver import Driver
from hybridcoref.pipeline.options import Options
from recipes.sentences.generate import generated
from tests.helpers import SAMPLE_TEXTS

CASES = read_cases()


def test_the_hybrid_reads_plain_sentences_rightly():
    answers = resolve_cases(CASES, Driver(Options(cache=False)).parts, ["hybrid"])["hybrid"]
    assert share_right(answers) >= 0.94
    for kind in {case.kind for case in CASES}:
        assert share_right([each for each in answers if each.case.kind == kind]) >= 0.8, kind


def test_the_generator_of_training_texts_writes_none_of_them():
    training = {generated(number).document.text for number in range(8000)}
    assert training.isdisjoint(case.text for case in CASES)


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_lene_keeps_her_own_words_in_the_readmes_tale(precision):
    text = (SAMPLE_TEXTS / "der-faehrmann-und-die-nixe.txt").read_text(encoding="utf-8")
    result = hybridcoref.Pipeline("fairy-tale", precision=precision).resolve(text)
    entity_at = {mention.start: result.entity_of[mention] for mention in result.mentions}
    lene, nixe = (entity_at[text.index(name)] for name in ("Lene", "Nixe"))
    assert entity_at[text.index("Ich habe mit meinem Vater")] is lene is not nixe
