import pytest

from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.pipeline.domain import load_rules

RULE = "rules:\n  - {name: mine, mention: {kind: noun}}\n"


def names(rules):
    return [rule.name for rule in rules.rules]


def test_fairy_tale_is_novel_with_adaptations():
    novel, tale = names(load_rules("novel")), names(load_rules("fairy-tale"))
    assert [name for name in tale if name in novel] == novel
    assert {"definite-family-word", "reflexive-fallback"} <= set(tale) - set(novel)


def test_a_file_without_extends_builds_on_the_domain_in_use(write):
    rules = names(load_rules("fairy-tale", write("mine.yaml", RULE)))
    assert "definite-family-word" in rules
    assert rules[rules.index("mine") + 1] == "pronoun"


def test_extends_wins_over_the_domain_with_a_warning(write, caplog):
    rules = load_rules("novel", write("mine.yaml", "extends: fairy-tale\n"))
    assert rules == load_rules("fairy-tale")
    assert "the domain novel is not used" in caplog.text


def test_a_file_extends_its_neighbour(write):
    write("rules/base.yaml", RULE)
    assert "mine" in names(load_rules(write("rules/top.yaml", "extends: base.yaml\n")))


def test_a_circle_of_files_is_refused(write):
    write("a.yaml", "extends: b.yaml\n")
    with pytest.raises(InputError, match="circle"):
        load_rules(write("b.yaml", "extends: a.yaml\n"))


def test_an_unknown_domain_names_the_known_ones():
    with pytest.raises(HybridcorefError, match="drama, fairy-tale, news, novel, pcc"):
        load_rules("fairytale")
