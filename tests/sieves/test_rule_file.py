import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.domain import load_rules


def names(rules):
    return [rule.name for rule in rules.rules]


def test_a_rule_is_switched_off(write):
    rules = load_rules(write("a.yaml", "disable: [reflexive]"))
    assert set(names(load_rules())) - set(names(rules)) == {"reflexive"}


def test_a_rule_is_moved_whole(write):
    rules = load_rules(write("a.yaml", "rules: [{name: pronoun, before: same-voice}]"))
    assert rules.rules[0] == next(rule for rule in load_rules().rules if rule.name == "pronoun")


def test_a_rule_is_replaced_in_its_place(write):
    rules = load_rules(write("a.yaml", "rules: [{name: relative, mention: {kind: name}}]"))
    assert names(rules) == names(load_rules())
    assert rules.rules[names(rules).index("relative")].relation is None


def test_no_is_a_word_and_lists_grow(write):
    lists = load_rules(write("a.yaml", "lists: {men: [No]}")).lists()
    assert lists["characters"].has(["no"])
    assert lists["men"].has(["könig"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mentoin: {kind: noun}", "unknown key 'mentoin'; did you mean 'mention'"),
        ("mention: {kind: nuon}", "did you mean 'noun'"),
        ("mention: {head: {list: famliy}}", "did you mean 'family'"),
        ("name: again", "given twice"),
        ("mention: {kind: noun", "not valid YAML"),
        ("mention: !!python/object/apply:os.getcwd []", "expected keys with values"),
        ("mention: &loop {not: *loop}", "refers to itself"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, line, message):
    with pytest.raises(InputError, match=f"a.yaml, line 3: .*{message}"):
        load_rules(write("a.yaml", f"rules:\n  - name: mine\n    {line}"))


def test_a_later_format_is_refused(write):
    with pytest.raises(InputError, match="format_version 1 only"):
        load_rules(write("a.yaml", "format_version: 2"))
