"""The cast as a YAML file: reading it, writing it, and finding the one beside a text."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import yaml

from hybridcoref.core.choices import CAST_SUFFIX, cast_stem
from hybridcoref.core.constraints import Character
from hybridcoref.core.errors import InputError
from hybridcoref.formats.text_file import stem_of
from hybridcoref.formats.yaml_file import Value, read_yaml
from hybridcoref.german.determiners import determiner_kind
from hybridcoref.german.pronouns import FEMININE, MASCULINE, SEX_LABELS, pronoun_of
from hybridcoref.german.spelling import normalise_word, respelt

FORMAT_VERSION = 1
_GENDERS = dict.fromkeys(("female", FEMININE, "f", "weiblich", "w"), FEMININE)
_GENDERS |= dict.fromkeys(("male", MASCULINE, "m", "männlich"), MASCULINE)
# As `tale_cast.yaml`, or a second download, `tale.cast (1).yaml`.
_MISNAMED = re.compile(r"(?<![a-z])cast(?![a-z]).*\.ya?ml(?:\.txt)?$", re.IGNORECASE)

logger = logging.getLogger(__name__)

# A folder's casts, and its other files, each under the folded names that they stand for.
Listing = tuple[Mapping[str, list[Path]], Mapping[str, list[Path]]]


@lru_cache(maxsize=200_000)
def plain_word(word: str) -> str:
    """A word as aliases are compared: in today's spelling, without a full stop."""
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


def write_cast(
    characters: Iterable[Character], notes: Sequence[str], inactive: Container[str] = ()
) -> str:
    """Each character stands under its note. Those whose names are `inactive` are commented out."""
    lines = [
        "# Correct this draft. Every alias of an entry goes to one character, and no two entries",
        "# are joined. Remove an alias that fits several people.",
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
