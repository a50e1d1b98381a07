"""The cast as a YAML file: a list of characters with their aliases and gender."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml

from hybridcoref.core.constraints import Character
from hybridcoref.formats.yaml_file import Value, read_yaml
from hybridcoref.german.determiners import determiner_kind
from hybridcoref.german.pronouns import FEMININE, MASCULINE, pronoun_of
from hybridcoref.german.spelling import normalise_word, respelt

FORMAT_VERSION = 1
_GENDERS = dict.fromkeys(("female", FEMININE, "f", "weiblich", "w"), FEMININE)
_GENDERS |= dict.fromkeys(("male", MASCULINE, "m", "männlich"), MASCULINE)
_WRITTEN = {FEMININE: "female", MASCULINE: "male"}


def plain_word(word: str) -> str:
    return re.sub("[’‘´`]", "'", normalise_word(respelt(word))).rstrip(".")


def alias_words(alias: str) -> tuple[str, ...]:
    """In today's spelling, and without the article of *der Oberförster*."""
    words = [plain_word(word) for word in re.findall(r"\w[\w\u0300-\u036f'’-]*", alias)]
    return tuple(words[1:] if len(words) > 1 and determiner_kind(words[0]) == "definite" else words)


def read_cast(path: Path) -> list[Character]:
    listed = read_yaml(path)
    if listed.is_mapping:
        entries = listed.mapping(["format_version", "characters"])
        if (version := entries.get("format_version")) and version.whole_number() != FORMAT_VERSION:
            version.fail(f"this release reads format_version {FORMAT_VERSION} only")
        if "characters" not in entries:
            listed.fail("a cast needs the key characters")
        listed = entries["characters"]
    cast: list[Character] = []
    owners: dict[tuple[str, ...], Character] = {}
    for item in listed.items():
        cast.append(character := _character(item))
        for alias in (character.name, *character.aliases):
            if not (words := alias_words(alias)):
                item.fail(f"{alias!r} has no word")
            owner = owners.setdefault(words, character)
            if owner is not character:
                item.fail(f"{alias!r} names {owner.name} too, in line {owner.line}; keep one")
    return cast


def write_cast(characters: Iterable[Character], notes: Sequence[str]) -> str:
    """Each character stands under its note."""
    lines = [
        "# Correct this draft. Every alias of an entry goes to one character, and no two entries",
        "# are joined. Remove an alias that fits several people.",
        f"format_version: {FORMAT_VERSION}",
        "characters:",
    ]
    for character, note in zip(characters, notes, strict=True):
        entry = {"name": character.name, "aliases": list(character.aliases)}
        entry |= {"gender": _WRITTEN[character.gender]} if character.gender else {}
        text = yaml.safe_dump([entry], allow_unicode=True, default_flow_style=None, sort_keys=False)
        lines += [f"  # {note}", *(f"  {line}" for line in text.splitlines())]
    return "\n".join(lines) + "\n"


def _character(item: Value) -> Character:
    entries = item.mapping(["name", "aliases", "gender"]) if item.is_mapping else {"name": item}
    if "name" not in entries:
        item.fail("a character needs a name")
    given = entries["aliases"].items() if "aliases" in entries else []
    aliases = [part.strip() for alias in given for part in re.split("[,;]", alias.text())]
    for alias in (entries["name"].text(), *aliases):
        if pronoun_of(alias):
            item.fail(f"{alias!r} is a pronoun, and would take every such word in the text")
    is_stated = "gender" in entries and entries["gender"].items()
    gender = _GENDERS[entries["gender"].choice(_GENDERS, "gender")] if is_stated else None
    return Character(entries["name"].text(), tuple(filter(None, aliases)), gender, item.line)
