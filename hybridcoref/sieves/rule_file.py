"""Reading a rule file on top of the rules that it extends, and its JSON Schema for editors.

docs/rules.md describes the format.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from math import inf
from typing import Any

from hybridcoref.core.choices import SCHEMES
from hybridcoref.core.files import is_bundled
from hybridcoref.formats.values import YamlValue
from hybridcoref.german.function_words import FEMININE, MASCULINE, NEUTER, PLURAL
from hybridcoref.german.lexicon import key_of
from hybridcoref.sieves.constraints import VETOES
from hybridcoref.sieves.passes import RELATIONS, SHARED
from hybridcoref.sieves.rules import (
    PREFERENCES,
    PROPERTIES,
    TRUTH,
    MentionPolicy,
    Pattern,
    Rule,
    RuleSet,
    Words,
)

FORMAT_VERSION = 1
FILE_KEYS = ("format_version", "extends", "mentions", "lists", "words", "disable", "rules")
FACTS = {"mention": TRUTH, "gender": (MASCULINE, FEMININE, NEUTER), "number": ("singular", PLURAL)}
_LAST_PRONOUN_PASS = "pronoun"
_RESERVED = (*VETOES, "c2f", "merger")
_PLACE_KEYS = ("name", "after", "before")
_BAN_KEYS = (*_PLACE_KEYS, "description", "forbid", "mention", "antecedent", "examples")
_COMPARISONS = ("same", "different")
RULE_KEYS = (*_BAN_KEYS, "relation", *_COMPARISONS, "within", "prefer", "relink", "confidence")

Schema = dict[str, Any]
_TEXT, _BOOLEAN = {"type": "string"}, {"type": "boolean"}
_WORDS_REFERENCE, _PATTERN_REFERENCE = (
    {"$ref": "#/definitions/words"},
    {"$ref": "#/definitions/pattern"},
)


def extend_rules(base: RuleSet, entries: Mapping[str, YamlValue]) -> RuleSet:
    """`entries` are the keys of a rule file."""
    if "format_version" in entries and entries["format_version"].whole_number() != FORMAT_VERSION:
        entries["format_version"].fail(f"this release reads format_version {FORMAT_VERSION} only")
    lists = _extended_lists(base.lists, entries.get("lists"))
    rules = _extended_rules(base.rules, entries.get("rules"), lists)
    if "lists" in entries and base.rules:
        _check_new_lists(entries["lists"], base.lists, lists, rules)
    names = [*(rule.name for rule in rules), *VETOES]
    switched_off = entries["disable"].items() if "disable" in entries else []
    disabled = {value.choice(names, "rule") for value in switched_off}
    words = entries.get("words")
    is_own = words is not None and not is_bundled(words.file)
    return RuleSet(
        [rule for rule in rules if rule.name not in disabled],
        lists,
        _extended_facts(base.facts, words),
        _changed_policy(base.mentions, entries.get("mentions")),
        base.disabled_vetoes | disabled.intersection(VETOES),
        base.own_words | set(map(key_of, words.mapping() if words and is_own else ())),
        base,
    )


def _extended_lists(base: Mapping[str, Words], value: YamlValue | None) -> dict[str, Words]:
    lists, given = dict(base), value.mapping() if value else {}
    for name, entry in given.items():
        old, new = lists.get(name, Words()), _words(entry, {*lists, *given})
        lists[name] = Words(old.words + new.words, old.lists + new.lists)
    return lists


def _extended_facts(
    base: Mapping[str, Mapping[str, str]], value: YamlValue | None
) -> dict[str, Mapping[str, str]]:
    facts = dict(base)
    for word, entry in value.mapping().items() if value else []:
        if len(word.split()) > 1:
            entry.fail(f"words takes single words, and {word!r} is more")
        given = {key: item.choice(FACTS[key], key) for key, item in entry.mapping(FACTS).items()}
        facts[word] = {**facts.get(word, {}), **given}
    return facts


def _changed_policy(base: MentionPolicy, value: YamlValue | None) -> MentionPolicy:
    entries = value.mapping(list(vars(base))) if value else {}
    changes: dict[str, Any] = {}
    for key, entry in entries.items():
        if key == "new_entity_odds":
            changes[key] = entry.scalar()
            if isinstance(changes[key], str) or not 0 < changes[key] < inf:
                entry.fail("new_entity_odds must be a number above 0")
        else:
            changes[key] = entry.choice(SCHEMES, key) if key == "scheme" else _truth(entry)
    return replace(base, **changes)


def _check_new_lists(
    value: YamlValue, known: Collection[str], lists: Mapping[str, Words], rules: list[Rule]
) -> None:
    """An unused list whose name is nearly a known one was meant to extend that."""
    used = {name for words in lists.values() for name in words.lists}
    used |= {
        name for rule in rules for side in (rule.mention, rule.antecedent) for name in side.lists()
    }
    for name, entry in value.mapping().items():
        nearest = get_close_matches(name, known, n=1, cutoff=0.8)
        if name not in known and name not in used and nearest:
            entry.fail(f"no rule uses the list {name!r}; did you mean {nearest[0]!r}?")


def _extended_rules(
    base: Sequence[Rule], value: YamlValue | None, lists: Collection[str]
) -> list[Rule]:
    """A known name replaces that rule, or only moves it if nothing but a place is given."""
    rules, defined = list(base), set()
    last_after: dict[str, str] = {}  # rules that name the same place keep their written order
    for item in value.items() if value else []:
        entries = item.mapping(RULE_KEYS)
        if "name" not in entries:
            item.fail("a rule needs a name")
        name, names = entries["name"].text(), [rule.name for rule in rules]
        if name in defined or name in _RESERVED:
            item.fail(f"the name {name!r} is taken; choose another")
        defined.add(name)
        if set(entries) <= set(_PLACE_KEYS):
            rule = rules[names.index(entries["name"].choice(names, "rule"))]
        else:
            rule = _rule(item, entries, lists)
        anchors = {
            key: entries[key].choice(names, "rule") for key in ("after", "before") if key in entries
        }
        if len(anchors) > 1 or name in anchors.values():
            item.fail("a rule goes either after or before one other rule")
        # Where the file is the first to have rules, they run in their written order.
        place = (
            names.index(_LAST_PRONOUN_PASS) if base and _LAST_PRONOUN_PASS in names else len(names)
        )
        if name in names:
            place = names.index(name)
            del names[place], rules[place]
        if "before" in anchors:
            place = names.index(anchors["before"])
        elif "after" in anchors:
            place = names.index(last_after.get(anchors["after"], anchors["after"])) + 1
            last_after[anchors["after"]] = name
        rules.insert(place, rule)
    return rules


def _rule(value: YamlValue, entries: dict[str, YamlValue], lists: Collection[str]) -> Rule:
    if "mention" not in entries:
        value.fail("a rule needs the key mention, which says what it applies to")
    fields: dict[str, Any] = {}
    for key, entry in entries.items():
        if key in ("mention", "antecedent"):
            fields[key] = _pattern(entry, lists)
        elif key in ("name", "description"):
            fields[key] = entry.text()
        elif key in ("relink", "forbid"):
            fields[key] = _truth(entry)
        elif key in ("relation", "prefer"):
            fields[key] = entry.choice(RELATIONS if key == "relation" else PREFERENCES, "value")
        elif key in _COMPARISONS:
            fields[key] = [item.choice(SHARED, "value") for item in entry.items()]
        elif key == "within":
            reach = entry.mapping(["sentences"]).get("sentences")
            fields["within_sentences"] = reach.whole_number() if reach else None
        elif key == "confidence":
            fields[key] = entry.scalar()
            if isinstance(fields[key], str) or not 0 < fields[key] <= 1:
                entry.fail("confidence must be a number above 0, and 1 at most")
        elif key == "examples":
            fields[key] = [item.text() for item in entry.items()]
    for key in fields.get("different", []):
        if key in fields.get("same", []):
            entries["different"].fail(f"{key} cannot be both the same and different")
    for key in entries if fields.get("forbid") else []:
        if key not in _BAN_KEYS:
            entries[key].fail(f"a ban holds everywhere, so it takes no {key}")
    return Rule(file=value.file, line=value.line, **fields)


def _pattern(value: YamlValue, lists: Collection[str]) -> Pattern:
    entries = value.mapping([*PROPERTIES, "head", "not"])
    if not value.is_mapping:
        value.fail("no condition is given here; indent the conditions, or write {} to match all")
    for key, entry in entries.items():
        if not entry.items():
            entry.fail(f"{key} needs a value")
    properties = {
        key: tuple(item.choice(PROPERTIES[key].allowed, key) for item in entry.items())
        for key, entry in entries.items()
        if key in PROPERTIES
    }
    head = _words(entries["head"], lists) if "head" in entries else None
    for word in head.words if head else ():
        if word in lists and word.islower():
            entries["head"].fail(f"{word} is a list; write {{list: {word}}}")
    unless = [_pattern(item, lists) for item in entries["not"].items()] if "not" in entries else []
    return Pattern(properties, head, unless)


def _words(value: YamlValue, lists: Collection[str]) -> Words:
    words, names = [], []
    for item in value.items():
        if item.is_mapping:
            for entry in item.mapping(["list"]).values():
                names += [name.choice(lists, "list") for name in entry.items()]
        elif item is value:
            # One string may hold all the words, which keeps a long list short on the page.
            words += item.text().replace(",", " ").replace(";", " ").split()
        elif " " in item.text():
            item.fail(f"rules match head words, so give one word for {item.text()!r}")
        else:
            words.append(item.text())
    return Words(tuple(words), tuple(names))


def _truth(value: YamlValue) -> bool:
    return value.choice(TRUTH, "value") == "true"


def rule_file_schema() -> Schema:
    conditions = {name: _some(_choice(found.allowed)) for name, found in PROPERTIES.items()}
    rule = _keys(
        name=_TEXT,
        description=_TEXT,
        after=_about("Run after this rule.", _TEXT),
        before=_about("Run before this rule.", _TEXT),
        mention=_PATTERN_REFERENCE,
        antecedent=_PATTERN_REFERENCE,
        relation=_about("Follow syntax or speech instead of searching.", _choice(RELATIONS)),
        same=_about("What the two must share.", _some(_choice(SHARED))),
        different=_about("What the two must not share.", _some(_choice(SHARED))),
        within=_keys(sentences={"type": "integer", "minimum": 0}),
        prefer=_choice(PREFERENCES),
        relink=_about("Also apply to mentions that are linked already.", _BOOLEAN),
        forbid=_about("Keep the two apart instead of linking them.", _BOOLEAN),
        confidence={"type": "number", "exclusiveMinimum": 0, "maximum": 1},
        examples=_about("Such as: Die [Hexe]1 sah [sich]1 um.", _some(_TEXT)),
    )
    facts = _keys(**{name: _choice(allowed) for name, allowed in FACTS.items()})
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "hybridcoref rule file",
        **_keys(
            format_version={"const": FORMAT_VERSION},
            extends=_about("A built-in domain, another rule file, or nothing.", _TEXT),
            mentions=_keys(
                scheme=_choice(SCHEMES),
                singletons=_BOOLEAN,
                prepositions=_BOOLEAN,
                contractions=_BOOLEAN,
                bound_pronouns=_BOOLEAN,
                new_entity_odds={"type": "number", "exclusiveMinimum": 0},
            ),
            lists={"type": "object", "additionalProperties": _WORDS_REFERENCE},
            words={"type": "object", "additionalProperties": facts},
            disable=_about("The rules and vetoes to switch off.", _some(_TEXT)),
            rules={"type": "array", "items": rule | {"required": ["name"]}},
        ),
        "definitions": {
            "words": _some({"anyOf": [_TEXT, _keys(list=_some(_TEXT))]}),
            "pattern": _keys(
                **conditions, head=_WORDS_REFERENCE, **{"not": _some(_PATTERN_REFERENCE)}
            ),
        },
    }


def _keys(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _choice(values: Iterable[str]) -> Schema:
    # An editor reads an unquoted 3 as a number, and true as a boolean.
    return (
        _BOOLEAN if values == TRUTH else {"enum": [int(v) if v.isdecimal() else v for v in values]}
    )


def _some(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _about(description: str, schema: Schema) -> Schema:
    return {"description": description} | schema
