from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.questions import Reader
from hybridcoref import render
from hybridcoref.characters.cast_moves import SPEAKER, Role
from hybridcoref.characters.questions import Doubt, in_order, questions_of
from hybridcoref.core.resolution import Link, Quote, Resolution
from hybridcoref.io import read_file
from tests.helpers import labelled

ANNA = "[Anna]1 kam , und [sie]1 nahm [ihren]1 Hut . " * 6
DOCTOR = "Die [Doktorin]{0} schlief , bis [sie]{0} [ihre]{0} Uhr hörte . "


def linked(marked, doubtful=(), source="merger"):
    """Each mention is linked to the one before it, weakly if its words are `doubtful`."""
    result = labelled(marked)
    links = [
        Link(mention, before, source, 0.4 if mention.text in doubtful else 0.99)
        for entity in result.entities
        for before, mention in pairwise(entity.mentions)
    ]
    return replace(result, links=links)


def texts(mentions):
    return [mention.text for mention in mentions]


def test_a_doubtful_link_is_asked_with_all_that_hangs_on_it():
    result = linked(ANNA + DOCTOR.format(1) + "[Berta]2 kam .", doubtful=["Doktorin"])
    (question,) = (each for each in questions_of(result) if each.kind == "passage")
    assert texts(question.mentions) == ["Doktorin", "sie", "ihre"]
    assert set(question.shown) <= set(question.mentions)
    assert texts(question.choices) == ["Berta"]


def test_a_choice_that_agrees_comes_first():
    paul = "[Paul]3 kam , und [er]3 nahm [seinen]3 Stock . " * 8
    questions = questions_of(linked(ANNA + paul + DOCTOR.format(2)))
    (question,) = (each for each in questions if texts(each.shown) == ["Doktorin"])
    assert (question.kind, texts(question.choices)) == ("entity", ["Anna", "Paul"])


def test_a_speech_goes_with_its_speaker():
    marked = ANNA + "Es war spät . „ [Ich]1 gehe “ , sagte die [Doktorin]1 ."
    result = linked(marked, doubtful=["Doktorin"])
    ich = result.mentions[-2].first
    result = replace(result, quotes=[Quote(ich - 1, ich + 2, speaker=1)])
    (question,) = (each for each in questions_of(result) if each.kind == "passage")
    assert texts(question.mentions) == ["Ich", "Doktorin"]
    assert question.roles == (Role(ich - 1, SPEAKER),)


def test_nothing_is_asked_about_labels_or_what_a_cast_has_settled():
    marked = ANNA + DOCTOR.format(1)
    assert (
        questions_of(labelled(marked)) == questions_of(Resolution(labelled(marked).document)) == []
    )
    result = linked(marked, doubtful=["Doktorin"], source="cast")
    named = [replace(entity, name="Anna Berg") for entity in result.entities]
    assert questions_of(replace(result, entities=named)) == []


def test_a_saved_result_has_the_same_questions(write):
    result = linked(ANNA + DOCTOR.format(2) * 2, doubtful=["ihre"])
    (saved,) = read_file(write("a.json", render(result, "json")))
    assert questions_of(saved) == questions_of(result) != []
    assert questions_of(result, limit=1) == questions_of(result)[:1]


@pytest.mark.parametrize(
    ("shares", "asked"),
    [([0.5, 0.5], [[0, 1, 2, 3, 4], [3, 4]]), ([0.1, 0.9], [[3, 4], [0, 1, 2]])],
)
def test_the_order_goes_by_size_and_doubt_and_a_narrower_answer_stands(shares, asked):
    groups = np.arange(5), np.arange(3, 5)
    doubts = [Doubt("passage", each, each[:1]) for each in groups]
    assert [each.members.tolist() for each in in_order(doubts, shares, 9)] == asked


@pytest.mark.parametrize(("found", "true"), [(2, 1), (1, 2)], ids=["split", "fused"])
def test_true_answers_mend_the_result(found, true):
    result = linked(ANNA + DOCTOR.format(found) * 2, doubtful=["Doktorin"])
    reader = Reader(labelled(ANNA + DOCTOR.format(true) * 2), result)
    assert reader.errors() == (6, 24)
    for question in questions_of(result):
        reader.answer(question)
    assert reader.errors() == (0, 24)
