"""The cast as a YAML file: reading it, writing it, and finding the one beside a text."""

import json
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from hybridcoref.core.choices import CAST_SUFFIX, cast_stem
from hybridcoref.core.errors import InputError
from hybridcoref.entities import Character
from hybridcoref.formats.input_file import stem_of
from hybridcoref.formats.values import YamlValue, parse_yaml, read_yaml
from hybridcoref.german.function_words import (
    FEMININE,
    MASCULINE,
    SEX_LABELS,
    determiner_kind,
    pronoun_of,
)
from hybridcoref.german.spelling import normalise_word, respelt

FORMAT_VERSION = 2
# The keys of an entry that list places.
CHAINS, MENTIONS, SPEECHES, SPOKEN_TO = PLACE_KEYS = ("chains", "mentions", "speeches", "spoken-to")
_KEYS = ("name", "label", "aliases", "gender", *PLACE_KEYS, "character", "exact")
_TRUTH = dict.fromkeys(("true", "yes", "ja"), True) | dict.fromkeys(("false", "no", "nein"), False)
_PLACE = re.compile(r"([^\[\]]*)\[([^\[\]]*)\]([^\[\]]*)")
_GENDERS = dict.fromkeys(("female", FEMININE, "f", "weiblich", "w"), FEMININE)
_GENDERS |= dict.fromkeys(("male", MASCULINE, "m", "männlich"), MASCULINE)
# As `tale_cast.yaml`, or a second download, `tale.cast (1).yaml`.
_MISNAMED = re.compile(r"(?<![a-z])cast(?![a-z]).*\.ya?ml(?:\.txt)?$", re.IGNORECASE)

logger = logging.getLogger(__name__)

# Names, or entries with the keys of a cast file. Messages call it `LISTED_CAST`.
CastList = Iterable[str | Mapping[str, Any]]
LISTED_CAST = Path("the cast list")
# A folder's casts, and its other files, each under the folded names that they stand for.
Listing = tuple[Mapping[str, list[Path]], Mapping[str, list[Path]]]


@dataclass(frozen=True)
class Place:
    """A passage under one of the `PLACE_KEYS`. Without brackets, all of it is `marked`."""

    key: str
    before: str
    marked: str
    after: str
    has_brackets: bool = True
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.before}[{self.marked}]{self.after}" if self.has_brackets else self.marked


@dataclass(frozen=True)
class Entry(Character):
    """A character of a cast file, or what is said to be none.

    A name that `is_label` is no alias. The `number` tells apart two entries of one label.
    """

    places: tuple[Place, ...] = field(default=(), compare=False)
    is_label: bool = False
    is_character: bool = True
    number: int = 0

    @property
    def all_aliases(self) -> tuple[str, ...]:
        return self.aliases if self.is_label else super().all_aliases


@lru_cache(maxsize=200_000)
def plain_word(word: str) -> str:
    """A word as aliases are compared: in today's spelling, without a full stop."""
    return re.sub("[’‘´`]", "'", normalise_word(respelt(word))).rstrip(".")


def alias_words(alias: str) -> tuple[str, ...]:
    """In today's spelling, and without the article of *der Oberförster*."""
    words = [plain_word(word) for word in re.findall(r"\w[\w\u0300-\u036f'’-]*", alias)]
    return tuple(words[1:] if len(words) > 1 and determiner_kind(words[0]) == "definite" else words)


def read_cast(path: Path) -> list[Entry]:
    return _entries(read_yaml(path))


def cast_in(listed: CastList) -> list[Entry]:
    """A program's cast. It is checked as a file with one line for each item would be."""
    lines = []
    for item in listed:
        if isinstance(item, Mapping):
            item = {key: value for key, value in item.items() if value is not None}
        elif not isinstance(item, str):
            raise TypeError(f"an item of a cast is a name or a dict, not {type(item).__name__}")
        lines.append(f"- {json.dumps(item, ensure_ascii=False, default=list)}")
    return _entries(parse_yaml("\n".join(lines), LISTED_CAST))


def _entries(listed: YamlValue) -> list[Entry]:
    if listed.is_mapping:
        entries = listed.mapping(["format_version", "characters"])
        version = entries.get("format_version")
        if version and not 1 <= version.whole_number() <= FORMAT_VERSION:
            version.fail(f"this release reads format_version 1 to {FORMAT_VERSION}")
        if "characters" not in entries:
            listed.fail("a cast needs the key characters")
        listed = entries["characters"]
    cast: list[Entry] = []
    owners: dict[tuple[str, ...], Entry] = {}
    for number, item in enumerate(listed.items()):
        cast.append(character := _entry(item, number))
        for alias in character.all_aliases:
            if not (words := alias_words(alias)):
                item.fail(f"{alias!r} has no word")
            owner = owners.setdefault(words, character)
            if owner is not character:
                item.fail(f"{alias!r} names {owner.name} too, in line {owner.line}; keep one")
    return cast


def write_cast(
    characters: Iterable[Character], notes: Sequence[str], inactive: Container[str] = ()
) -> str:
    """Each character stands under its note. Those whose names are `inactive` are commented out."""
    lines = [
        "# Correct this draft. Every alias of an entry goes to one character, and no two entries",
        "# are joined. Remove an alias that fits several people. An entry may also have",
        '# mentions: ["sagte das [Kind] leise"], speeches: ["Opening words"], or character: false.',
        f"format_version: {FORMAT_VERSION}",
        "characters:",
    ]
    for character, note in zip(characters, notes, strict=True):
        entry = {"name": character.name, "aliases": list(character.aliases)}
        entry |= {"gender": SEX_LABELS[character.gender]} if character.gender else {}
        text = yaml.safe_dump([entry], allow_unicode=True, default_flow_style=None, sort_keys=False)
        indent = "  # " if character.name in inactive else "  "
        lines += [f"  # {note}", *(indent + line for line in text.splitlines())]
    return "\n".join(lines) + "\n"


def _entry(item: YamlValue, number: int) -> Entry:
    keys = item.mapping(_KEYS) if item.is_mapping else {"name": item}
    keys = {key: value for key, value in keys.items() if value.items()}
    is_character = "character" not in keys or _TRUTH[keys["character"].choice(_TRUTH, "value")]
    name, label = (keys[key].text() if key in keys else "" for key in ("name", "label"))
    if is_character and not (name or label):
        item.fail("a character needs a name, or a label")
    given = keys["aliases"].items() if "aliases" in keys else []
    aliases = [part.strip() for alias in given for part in re.split("[,;]", alias.text())]
    for alias in (name, *aliases):
        if pronoun_of(alias):
            cause = "is a pronoun, and would take every such word in the text"
            item.fail(f"{alias!r} {cause}; give its passage under mentions or chains")
        if _PLACE.fullmatch(alias) and alias != name:
            item.fail(f"{alias!r} is a passage, and no alias; put it under mentions")
    if label:
        aliases.insert(0, name)
    return Entry(
        label or name,
        tuple(filter(None, aliases)),
        _GENDERS[keys["gender"].choice(_GENDERS, "gender")] if "gender" in keys else None,
        item.line,
        tuple(_place(key, each) for key in PLACE_KEYS if key in keys for each in keys[key].items()),
        is_label=bool(label) or not name,
        is_character=is_character,
        is_exact="exact" in keys and _TRUTH[keys["exact"].choice(_TRUTH, "value")],
        number=number,
    )


def _place(key: str, item: YamlValue) -> Place:
    if not item.is_scalar:  # YAML has taken its brackets, or its colon
        item.fail('put the passage into straight double quotes: "sagte das [Kind] leise"')
    passage = item.text()
    if match := _PLACE.fullmatch(passage):
        place = Place(key, match[1], match[2], match[3], line=item.line)
    elif key in (SPEECHES, SPOKEN_TO) and "[" not in passage:
        place = Place(key, "", passage, "", has_brackets=False, line=item.line)
    else:
        item.fail(f'{passage!r} needs one pair of brackets, as in "sagte das [Kind] leise"')
    if not any(map(str.isalnum, place.marked)):
        item.fail(f"{passage!r} marks no word")
    return place


def casts_beside(text: Path) -> list[Path]:
    """For `tale.txt`, `tale.cast.yaml`, or else `Tale.cast.yaml`, `tale.cast.yml.txt` and so on."""
    for suffix in (CAST_SUFFIX, ".cast.yml"):
        if (exact := text.parent / (stem_of(text) + suffix)).is_file():
            return [exact]
    casts, texts = _listing(text.parent)
    found = []
    for name in dict.fromkeys((stem_of(text), text.name)):
        # `Tale.cast.yaml` is not for `tale.txt` if there is a `Tale.txt`.
        of_others = {stem_of(other) for other in texts.get(_folded(name), [])} - {name}
        found += [cast for cast in casts.get(_folded(name), []) if cast_stem(cast) not in of_others]
    return found


def cast_beside(text: Path) -> Path | None:
    casts = casts_beside(text)
    if len(casts) > 1:
        names = " and ".join(cast.name for cast in casts)
        raise InputError(text, f"{names} could each be its cast; keep one, or give --cast")
    return casts[0] if casts else None


def warn_of_stray_casts(folders: Iterable[Path]) -> None:
    for folder in folders:
        casts, texts = _listing(folder)
        for name in sorted(casts.keys() - texts.keys()):
            cause = "is named after no text beside it, so it is not used; rename it, or give --cast"
            logger.warning("%s %s", casts[name][0], cause)


def _listing(folder: Path) -> Listing:
    try:
        status = folder.stat()
        return _listing_at(folder, status.st_ino, status.st_mtime_ns)
    except OSError:  # the reader will say what is wrong with the text
        return {}, {}


@lru_cache(maxsize=8)
def _listing_at(folder: Path, *_state: int) -> Listing:
    """Read once, and not for each of a folder's thousand texts."""
    casts, texts = defaultdict(list), defaultdict(list)
    for file in sorted(folder.iterdir()):
        stem = cast_stem(file)
        if stem is None and _MISNAMED.search(file.name):
            stem = file.name  # which no text has, so that it is reported
        if stem is None:
            for name in {stem_of(file), file.name}:
                texts[_folded(name)].append(file)
        elif not file.name.startswith("."):
            casts[_folded(stem)].append(file)
    return dict(casts), dict(texts)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
