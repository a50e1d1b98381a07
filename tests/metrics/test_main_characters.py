from hybridcoref.export.sections import characters_section
from hybridcoref.metrics.main_characters import main_characters
from hybridcoref.metrics.matching import align
from tests.helpers import labelled

KEY = labelled("[Anna]1 [sie]1 [ihr]1 [Anna]1 [Eva]2 [sie]2")


def test_a_split_character_keeps_its_larger_part_and_is_repeated():
    found = main_characters(align(KEY, labelled("[Anna]1 [sie]1 [ihr]1 [Anna]3 [Eva]2 [sie]2")))
    assert found.mentions == {"name or noun": 3, "pronoun": 3}
    assert found.right == {"name or noun": 2, "pronoun": 3}
    assert (found.count, found.repeats) == (2, 1)


def test_a_fused_entity_is_the_partner_of_one_character_only():
    found = main_characters(align(KEY, labelled("[Anna]1 [sie]1 ihr [Anna]1 [Eva]1 [sie]1")))
    assert (found.right.total(), found.repeats) == (3, 0)


def test_a_passing_mention_is_no_main_character():
    key = labelled("[Anna]1 " * 200 + "[Eva]2")
    found = main_characters(align(key, labelled("[Anna]1 " * 200 + "Eva")))
    assert (found.count, found.right.total(), found.mentions.total()) == (1, 200, 200)


def test_each_document_with_characters_counts_once_in_the_mean():
    short, empty = labelled("[Anna]1 [sie]1"), labelled("Es regnet")
    answers = [align(KEY, KEY), align(short, labelled("Anna sie")), align(empty, empty)]
    section = characters_section({"response": answers})
    assert section.data["response"]["right"] == 50
    assert section.text.splitlines()[-1].split() == "mean response 1.5 50.0 50.0 50.0 0.0".split()


def test_a_key_without_mentions_has_no_figures():
    empty = labelled("Es regnet")
    section = characters_section({"response": [align(empty, empty)]})
    assert section.text.splitlines()[-1].split() == ["mean", "response", "-", "-", "-"]
