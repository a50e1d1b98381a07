import pytest

from hybridcoref.core.resolution import Mention
from hybridcoref.mentions.main_names import MainNames, NameAssignment
from hybridcoref.pipeline.domain import load_rules
from tests.helpers import labelled


@pytest.fixture
def names_in(parser):
    def names_in(marked):
        labels = labelled(marked)
        document = parser.parse(labels.document)
        mentions = [Mention(document, each.first, each.last) for each in labels.mentions]
        return mentions, MainNames(load_rules().profiles(document, mentions))

    return names_in


def test_a_frequent_name_is_one_and_a_frequent_noun_is_none(names_in):
    text = "Da sah [Helene]1 den [König]2 . " * 8 + "Er nahm [Helenes]1 Hut . Da kam [Otto]3 ."
    _, names = names_in(text)
    assert {mention.text for mention in names.of} == {"Helene", "Helenes"}
    assert set(names.of.values()) == {frozenset({"helene"})}


def test_names_of_one_stem_stay_two(names_in):
    (him, her, *_), names = names_in("Da kam [Christian]1 . Da lachte [Christiane]2 . " * 8)
    assert names.of[him] != names.of[her]


def test_a_name_stays_where_it_went_and_avoids_a_rival(names_in):
    (anna, otto, anna_again, *_), names = names_in("Da sah [Anna]1 , wie [Otto]2 kam . " * 8)
    assignment = NameAssignment(names)
    assignment.note(anna, "first")
    assert assignment.choose(otto, {"first": 0.9, None: 0.1}) is None
    assignment.note(otto, "second")
    assert assignment.choose(anna_again, {"second": 0.9, None: 0.1}) == "first"


def test_two_names_that_never_meet_may_be_one_person(names_in):
    (anna, otto, *_), names = names_in("Da kam [Anna]1 . Da kam [Otto]2 . " * 8)
    assignment = NameAssignment(names)
    assignment.note(anna, "first")
    assert assignment.choose(otto, {"first": 0.9, None: 0.1}) == "first"


def test_a_bare_surname_is_the_mans_and_not_his_wifes(names_in):
    text = "Da kam [Herr Schmidt]1 . Da lachte [Schmidt]1 . Da kam [Frau Schmidt]2 . " * 8
    (herr, bare, frau, *_), names = names_in(text)
    assert names.of[herr] == names.of[bare]
    assert names.of[frau] in names.rivals(names.of[bare])
