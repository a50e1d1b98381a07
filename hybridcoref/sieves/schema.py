"""The JSON Schema of rule files, with which editors complete and check them."""

from collections.abc import Iterable
from typing import Any

from hybridcoref.core.choices import SCHEMES
from hybridcoref.sieves.conditions import PROPERTIES, SHARED, TRUTH
from hybridcoref.sieves.relations import RELATIONS
from hybridcoref.sieves.rule_file import FACTS, FORMAT_VERSION
from hybridcoref.sieves.rules import PREFERENCES

Schema = dict[str, Any]
_TEXT, _TRUTH = {"type": "string"}, {"type": "boolean"}
_WORDS, _PATTERN = {"$ref": "#/definitions/words"}, {"$ref": "#/definitions/pattern"}


def rule_file_schema() -> Schema:
    conditions = {name: _some(_choice(found.allowed)) for name, found in PROPERTIES.items()}
    rule = _keys(
        name=_TEXT,
        description=_TEXT,
        after=_about("Run after this rule.", _TEXT),
        before=_about("Run before this rule.", _TEXT),
        mention=_PATTERN,
        antecedent=_PATTERN,
        relation=_about("Follow syntax or speech instead of searching.", _choice(RELATIONS)),
        same=_about("What the two must share.", _some(_choice(SHARED))),
        within=_keys(sentences={"type": "integer", "minimum": 0}),
        prefer=_choice(PREFERENCES),
        relink=_about("Also apply to mentions that are linked already.", _TRUTH),
        forbid=_about("Keep the two apart instead of linking them.", _TRUTH),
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
                singletons=_TRUTH,
                prepositions=_TRUTH,
                bound_pronouns=_TRUTH,
                new_entity_odds={"type": "number", "exclusiveMinimum": 0},
            ),
            lists={"type": "object", "additionalProperties": _WORDS},
            words={"type": "object", "additionalProperties": facts},
            disable=_about("The rules and vetoes to switch off.", _some(_TEXT)),
            rules={"type": "array", "items": rule | {"required": ["name"]}},
        ),
        "definitions": {
            "words": _some({"anyOf": [_TEXT, _keys(list=_some(_TEXT))]}),
            "pattern": _keys(**conditions, head=_WORDS, **{"not": _some(_PATTERN)}),
        },
    }


def _keys(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _choice(values: Iterable[str]) -> Schema:
    # An editor reads an unquoted 3 as a number, and true as a boolean.
    return _TRUTH if values == TRUTH else {"enum": [int(v) if v.isdecimal() else v for v in values]}


def _some(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _about(description: str, schema: Schema) -> Schema:
    return {"description": description} | schema
