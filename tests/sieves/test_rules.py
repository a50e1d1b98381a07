"""The built-in rules, through the examples in their files."""

import pytest

from hybridcoref import HybridcorefError, register_condition
from hybridcoref.evaluation.rule_tools import run_example
from hybridcoref.pipeline.domain import BUILT_IN, load_rules
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.rules import PROPERTIES

DOMAINS = {name: load_rules(name) for name in BUILT_IN}
RULES = DOMAINS["fairy-tale"]
OWN_RULES = [
    pytest.param(rules, rule, id=f"{name} {rule.name}")
    for name, rules in DOMAINS.items()
    for rule in rules.rules
    if rule.file == BUILT_IN[name]
]


def holds(parser, rules, example):
    return run_example(rules.rules[0], example, Sieves(rules), parser.parse).passed


@pytest.mark.parametrize(("rules", "rule"), OWN_RULES)
def test_a_rule_has_an_example_that_links_and_a_near_miss(parser, rules, rule):
    links, *_, miss = outcomes = [
        run_example(rule, example, Sieves(rules), parser.parse) for example in rule.examples
    ]
    assert [outcome.found for outcome in outcomes if not outcome.passed] == []
    assert links.fired
    assert "]2" in miss.example


@pytest.mark.parametrize(
    "example",
    [
        "Das [Mädchen]1 lief in den Wald. Dort fand [sie]1 Beeren, und [es]1 wurde satt.",
        "Der [König]1 kam herein. [Er]1 sah [ihn]2 nicht.",
        "Die [Magd]1 und der [Knecht]2 kamen. [Sie]3 waren müde.",
        "Der [Graf]1 sagte zu der [Köchin]2: „[Ich]1 danke [Ihnen]2.“",
        "[Ich]1 ging heim. Die [Wirtin]2 rief: „[Ich]2 warte.“ [Ich]1 blieb stehen.",
    ],
    ids=["natural gender", "binding", "plural sie", "polite address", "narrator"],
)
def test_grammar_holds_across_rules(parser, example):
    assert holds(parser, RULES, example)


def test_family_words_are_joined_in_tales_only(parser):
    example = "Eine [Mutter]1 ging in den Wald. Am Abend kam die [Mutter]1 heim."
    assert holds(parser, RULES, example)
    assert not holds(parser, DOMAINS["novel"], example)


def test_a_users_rule_takes_effect(parser, write):
    file = write(
        "witch.yaml",
        """
        extends: fairy-tale
        lists:
          witches: [Hexe, Alte, Zauberin]
        rules:
          - name: the-witch
            after: head-match
            mention: {head: {list: witches}, determiner: definite}
            antecedent: {head: {list: witches}}
            same: [number]
            within: {sentences: 10}
            examples:
              - "Im Wald wohnte eine [Hexe]1. Die [Alte]1 war blind."
              - "Die [Hexe]1 traf eine [Alte]2."
        """,
    )
    rules = load_rules(rules=file)
    joined, apart = next(rule.examples for rule in rules.rules if rule.name == "the-witch")
    assert not holds(parser, RULES, joined)
    assert holds(parser, rules, joined)
    assert holds(parser, rules, apart)


@pytest.mark.parametrize(
    ("content", "example"),
    [
        (
            "rules: [{name: a, forbid: true, mention: {head: Jäger}, antecedent: {head: Anton}}]",
            "[Anton]1 war ein guter [Jäger]2.",
        ),
        ("words: {Wirtin: {gender: masculine}}", "Die [Wirtin]1 kam, und [er]1 lachte."),
        ("words: {Gesinde: {number: plural}}", "Das [Gesinde]1 kam, und [sie]1 lachten."),
        ("disable: [other-name]", "[Anna Lindner]1 schlief noch. Da kam [Klara Lindner]1."),
        ("disable: [definite-family-word]", "Eine [Mutter]1 ging. Am Abend kam die [Mutter]2."),
    ],
    ids=["ban", "gender", "number", "veto off", "rule off"],
)
def test_a_users_file_changes_the_outcome(parser, write, content, example):
    assert not holds(parser, RULES, example)
    assert holds(parser, load_rules("fairy-tale", write("mine.yaml", content)), example)


def test_different_skips_an_antecedent_that_shares_the_value(parser, write):
    rule = "rules: [{name: a, before: same-voice, mention: {head: Gast}, %s}]"
    example = "Ein [Koch]1 kam. Eine [Magd]2 und ein [Wirt]3 saßen da. Der [Gast]2 aß."
    plain = load_rules(
        write("a.yaml", rule % "antecedent: {kind: noun}" + "\ndisable: [agreement]")
    )
    other = load_rules(write("b.yaml", rule % "different: [gender]" + "\ndisable: [agreement]"))
    assert not holds(parser, plain, example)
    assert holds(parser, other, example)
    with pytest.raises(HybridcorefError, match="line 1: head cannot be both"):
        load_rules(write("c.yaml", rule % "same: head, different: head"))


def test_a_compound_finds_its_last_part_though_it_is_listed_itself(parser, write):
    rules = load_rules(write("a.yaml", "lists: {men: [Leinweber]}"))
    assert holds(parser, rules, "Ein [Leinweber]1 ging in den Hof. Dort schlief der [Weber]1 ein.")
    assert holds(parser, rules, "Ein [Weber]1 ging in den Hof. Dort schlief der [Leinweber]1 ein.")


@pytest.mark.parametrize(
    "example",
    [
        "Ein [Glockengießer]1 ging in den Hof. Dort schlief der [Gießer]1 ein.",
        "Ein [Mann]1 ging in den Hof. Dort schlief der [Hauptmann]2 ein.",
        "Ein [Weber]1 ging in den Hof. Dort schlief der [Eber]2 ein.",
    ],
)
def test_a_last_part_need_not_be_listed_but_must_be_telling(parser, example):
    assert holds(parser, RULES, example)


def test_a_condition_is_registered_from_python(parser, write, monkeypatch):
    monkeypatch.setitem(PROPERTIES, "long", None)  # so that it is gone again afterwards
    register_condition("long", lambda mention: len(mention.text) > 7)
    file = write("a.yaml", "rules: [{name: a, mention: {long: true}, antecedent: {long: true}}]")
    example = "Ein [Schneider]1 kam. Ein [Koch]2 ging. Ein [Schuster]1 blieb."
    assert holds(parser, load_rules(file), example)
    with pytest.raises(HybridcorefError, match="built-in"):
        register_condition("gender", bool)
