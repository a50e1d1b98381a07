import pytest

from hybridcoref.german.declension import case_ending
from hybridcoref.german.lexicon import bundled_lexicon
from hybridcoref.pipeline.domain import load_rules


@pytest.mark.parametrize("domain", ["novel", "fairy-tale", "drama", "news"])
def test_a_built_in_domain_adds_nothing_that_a_result_must_record(domain):
    assert load_rules(domain).lexicon.additions() == {}


def test_the_bundled_lists_are_those_of_the_default_domain():
    rules = load_rules()
    for name in rules.lists:
        assert bundled_lexicon()[name].words == rules.lexicon[name].words


@pytest.mark.parametrize(
    ("lists", "word", "expected"),
    [
        ({}, "Königstöchtern", ("feminine", "feminine", None)),
        ({}, "Mädchens", ("neuter", "feminine", "s")),
        ({"men": "thürmer"}, "Türmers", ("masculine", "masculine", "s")),
        ({"men": "Oger"}, "Ogerin", ("feminine", "feminine", "")),
        ({"groups": "Heinzel"}, "Heinzeln", ("masculine", None, None)),
        ({"animals": "Spinne", "feminine-nouns": "Spinne"}, "Spinne", ("feminine", None, "")),
    ],
)
def test_a_listed_noun_is_known_in_its_forms(lists, word, expected):
    noun = bundled_lexicon().extended(lists, {}).noun(word)
    assert (noun.gender, noun.sex, noun.ending) == expected


def test_no_gender_is_made_up_for_a_users_noun():
    assert bundled_lexicon().extended({"animals": "Spinne"}, {}).noun("Spinne") is None


@pytest.mark.parametrize(
    ("name", "ending"), [("Mariens", "ns"), ("Hanses", "es"), ("Hans", ""), ("Auguste", "")]
)
def test_a_case_ending_leaves_a_known_name(name, ending):
    assert case_ending(name, {"Marie", "Hans", "August"}) == ending
