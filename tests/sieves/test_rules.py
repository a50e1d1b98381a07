"""The built-in rules, through the examples in their files."""

import re

import pytest

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.domain import load_rules
from hybridcoref.sieves.engine import Sieves

MARKED = re.compile(r"\[([^\]]+)\](\d+)")
RULES = load_rules("fairy-tale")


def resolve_marked(parser, rules, example):
    """The result on the marked mentions, and whether its entities are the marked ones."""
    document = parser.parse(Document("example", MARKED.sub(r"\1", example)))
    first_at = {token.start: index for index, token in enumerate(document.tokens)}
    last_at = {token.end: index for index, token in enumerate(document.tokens)}
    expected = {}
    for match in MARKED.finditer(example):
        start = len(MARKED.sub(r"\1", example[: match.start()]))
        mention = Mention(document, first_at[start], last_at[start + len(match[1])])
        expected.setdefault(match[2], []).append(mention)
    result = Sieves(rules).resolve(document, [m for group in expected.values() for m in group])
    return result, [list(entity.mentions) for entity in result.entities] == list(expected.values())


@pytest.mark.parametrize("rule", RULES.rules, ids=lambda rule: rule.name)
def test_a_rule_passes_its_examples_and_fires_in_the_first(parser, rule):
    outcomes = [resolve_marked(parser, RULES, example) for example in rule.examples]
    assert [e for e, (_, right) in zip(rule.examples, outcomes, strict=True) if not right] == []
    assert rule.name in {link.source for link in outcomes[0][0].links}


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
    assert resolve_marked(parser, RULES, example)[1]


def test_family_words_are_joined_in_tales_only(parser):
    example = "Eine [Mutter]1 ging in den Wald. Am Abend kam die [Mutter]1 heim."
    assert resolve_marked(parser, RULES, example)[1]
    assert not resolve_marked(parser, load_rules("novel"), example)[1]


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
              - "Im Wald wohnte eine [Hexe]1. Die [Zauberin]1 war blind."
              - "Die [Hexe]1 traf eine [Alte]2."
        """,
    )
    rules = load_rules(rules=file)
    joined, apart = next(rule.examples for rule in rules.rules if rule.name == "the-witch")
    assert not resolve_marked(parser, RULES, joined)[1]
    assert resolve_marked(parser, rules, joined)[1]
    assert resolve_marked(parser, rules, apart)[1]
