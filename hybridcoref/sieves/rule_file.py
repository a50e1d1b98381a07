"""Reads a rule file on top of the rules that it extends. docs/rules.md describes the format."""

from collections.abc import Collection
from dataclasses import replace

from hybridcoref.formats.yaml_file import Value
from hybridcoref.sieves.conditions import PROPERTIES, SHARED
from hybridcoref.sieves.relations import RELATIONS
from hybridcoref.sieves.rules import PREFERENCES, Pattern, Rule, RuleSet, Words

FORMAT_VERSION = 1
FILE_KEYS = ("format_version", "extends", "lists", "disable", "rules")
LAST_PRONOUN_PASS = "pronoun"
_PLACE_KEYS = ("name", "after", "before")
_RULE_KEYS = (
    *_PLACE_KEYS,
    *("mention", "antecedent", "relation", "same", "within", "prefer", "relink"),
    *("confidence", "examples"),
)


def extend_rules(base: RuleSet, entries: dict[str, Value]) -> RuleSet:
    """`entries` are the keys of a rule file."""
    if "format_version" in entries and entries["format_version"].whole_number() != FORMAT_VERSION:
        entries["format_version"].fail(f"this release reads format_version {FORMAT_VERSION} only")
    words = dict(base.words)
    lists = entries["lists"].mapping() if "lists" in entries else {}
    for name, value in lists.items():
        old, new = words.get(name, Words()), _words(value, {*words, *lists})
        words[name] = Words(old.words + new.words, old.lists + new.lists)
    rules = list(base.rules)
    # Where the file is the first to have rules, they run in the order in which they are written.
    default_place = LAST_PRONOUN_PASS if rules else None
    defined: set[str] = set()
    for value in entries["rules"].items() if "rules" in entries else []:
        name = _add_rule(rules, value, words, default_place)
        if name in defined:
            value.fail(f"two rules of this file are called {name!r}")
        defined.add(name)
    names = [rule.name for rule in rules]
    switched_off = entries["disable"].items() if "disable" in entries else []
    disabled = {value.choice(names, "rule") for value in switched_off}
    return RuleSet([rule for rule in rules if rule.name not in disabled], words)


def _add_rule(
    rules: list[Rule], value: Value, lists: Collection[str], default_place: str | None
) -> str:
    """A known name replaces that rule, or only moves it if nothing but a place is given."""
    entries = value.mapping(_RULE_KEYS)
    if "name" not in entries:
        value.fail("a rule needs a name")
    name, names = entries["name"].text(), [rule.name for rule in rules]
    if name in names:
        place = names.index(name)
        del names[place]
        old = rules.pop(place)
        rule = old if set(entries) <= set(_PLACE_KEYS) else _rule(value, entries, lists)
    else:
        place = names.index(default_place) if default_place in names else len(names)
        rule = _rule(value, entries, lists)
    if "after" in entries and "before" in entries:
        entries["before"].fail("give either after or before, not both")
    for key, offset in (("before", 0), ("after", 1)):
        if key in entries:
            place = names.index(entries[key].choice(names, "rule")) + offset
    rules.insert(place, rule)
    return name


def _rule(value: Value, entries: dict[str, Value], lists: Collection[str]) -> Rule:
    if "mention" not in entries:
        value.fail("a rule needs the key mention, which says what it applies to")
    rule = Rule(entries["name"].text(), _pattern(entries["mention"], lists))
    for key, entry in entries.items():
        if key == "antecedent":
            rule = replace(rule, antecedent=_pattern(entry, lists))
        elif key == "relation":
            rule = replace(rule, relation=entry.choice(RELATIONS, "relation"))
        elif key == "same":
            rule = replace(rule, same=[item.choice(SHARED, "value") for item in entry.items()])
        elif key == "within":
            reach = entry.mapping(["sentences"]).get("sentences")
            rule = replace(rule, within_sentences=reach.whole_number() if reach else None)
        elif key == "prefer":
            rule = replace(rule, prefer=entry.choice(PREFERENCES, "preference"))
        elif key == "relink":
            rule = replace(rule, relink=entry.choice(("true", "false"), "value") == "true")
        elif key == "confidence":
            confidence = entry.scalar()
            if isinstance(confidence, str) or not 0 <= confidence <= 1:
                entry.fail("confidence must be a number from 0 to 1")
            rule = replace(rule, confidence=confidence)
        elif key == "examples":
            rule = replace(rule, examples=[item.text() for item in entry.items()])
    return rule


def _pattern(value: Value, lists: Collection[str]) -> Pattern:
    entries = value.mapping([*PROPERTIES, "head", "not"])
    properties = {
        key: frozenset(item.choice(PROPERTIES[key].allowed, key) for item in entry.items())
        for key, entry in entries.items()
        if key in PROPERTIES
    }
    head = _words(entries["head"], lists) if "head" in entries else None
    unless = [_pattern(item, lists) for item in entries["not"].items()] if "not" in entries else []
    return Pattern(properties, head, unless)


def _words(value: Value, lists: Collection[str]) -> Words:
    words, names = [], []
    for item in value.items():
        if item.is_mapping:
            for entry in item.mapping(["list"]).values():
                names += [name.choice(lists, "list") for name in entry.items()]
        else:
            # One string may hold many words, which keeps long lists short on the page.
            words += item.text().replace(",", " ").split()
    return Words(tuple(words), tuple(names))
