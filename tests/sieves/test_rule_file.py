import json

import jsonschema
import pytest
import yaml

from hybridcoref.core.errors import InputError
from hybridcoref.core.files import RESOURCES
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.sieves.rule_file import FILE_KEYS, RULE_KEYS, rule_file_schema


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
    lists = load_rules(write("a.yaml", "lists: {men: [No]}")).lexicon
    assert lists["characters"].has(["no"])
    assert lists["men"].has(["könig"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mentoin: {kind: noun}", "unknown key 'mentoin'; did you mean 'mention'"),
        ("mention: {kind: nuon}", "did you mean 'noun'"),
        ("mention: {head: {list: famliy}}", "did you mean 'family'"),
        ("mention: {head: [Frau Holle]}", "give one word"),
        ("mention: {head: family}", "write {list: family}"),
        ("mention:", "no condition"),
        ("name: again", "given twice"),
        ("mention: {kind: noun", "not valid YAML"),
        ("mention: !!python/object/apply:os.getcwd []", "expected keys with values"),
        ("mention: &loop {not: *loop}", "refers to itself"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, line, message):
    with pytest.raises(InputError, match=f"a.yaml, line 3: .*{message}"):
        load_rules(write("a.yaml", f"rules:\n  - name: mine\n    {line}"))


def test_rules_with_one_place_keep_their_order(write):
    content = "rules:" + "".join(f"\n- {{name: {n}, after: relative, mention: {{}}}}" for n in "ab")
    assert "relative a b" in " ".join(names(load_rules(write("a.yaml", content))))


def test_a_misspelt_list_is_noticed(write):
    with pytest.raises(InputError, match="did you mean 'characters'"):
        load_rules(write("a.yaml", "lists: {charakters: [Besen]}"))


def test_a_later_format_is_refused(write):
    with pytest.raises(InputError, match="format_version 1 only"):
        load_rules(write("a.yaml", "format_version: 2"))


def test_the_shipped_schema_is_current_and_knows_every_key():
    schema = json.loads((RESOURCES / "rules.schema.json").read_bytes())
    assert schema == rule_file_schema(), "write it again with `hybridcoref rules schema`"
    assert set(schema["properties"]) == set(FILE_KEYS)
    assert set(schema["properties"]["rules"]["items"]["properties"]) == set(RULE_KEYS)


def test_the_schema_takes_the_built_in_files_and_refuses_a_typo():
    for file in (*RESOURCES.glob("domains/*.yaml"), *RESOURCES.glob("words/*.yaml")):
        jsonschema.validate(yaml.safe_load(file.read_bytes()), rule_file_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            {"rules": [{"name": "a", "mention": {"kind": "nuon"}}]}, rule_file_schema()
        )
