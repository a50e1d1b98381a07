"""Short texts with one right reading, of kinds that running text shows too rarely.

python -m recipes.sentences.generate OUTPUT.conllu [COUNT]

`grammar.yaml` explains its notation.
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import yaml

from hybridcoref import render
from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.formats.token_files import DocumentAssembler
from recipes.sentences.people import Person, cast

GRAMMAR: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("grammar.yaml").read_bytes())
WORDS = {
    name: [w.replace("_", " ") for w in text.split()] for name, text in GRAMMAR["words"].items()
}

_CHOICE = re.compile(r"\{([^{}]*)\}")
_PHRASE = re.compile(r"<([a-z-]+)(?: ([A-C]+))?>")
_ROLE = re.compile(r"(?<![\w])[A-Ca-c](?=/)|(?<=[=„])[A-C]+")
_REFERENCE = re.compile(r"(\+?)\b([A-Ca-c])/([nadvpr])(?::(\w*))?")
_ITEM = re.compile(r"\[([^\]]+)\]=(\w)|„[A-C]*|[\w-]+|\S")
_ENDS_SENTENCE = ".!?"


def generated(number: int) -> Resolution:
    chance = random.Random(number)
    (kind,) = chance.choices(GRAMMAR["texts"], [each["weight"] for each in GRAMMAR["texts"]])
    genders = chance.choice(kind.get("genders", "mm ff mf fm").split())
    people = cast(kind.get("people", "any"), genders.ljust(3, chance.choice("mf")), WORDS, chance)
    frame = _expanded(chance.choice(kind["frames"]), chance)
    return _labelled(_declined(frame, dict(zip("ABC", people, strict=True)), chance), number)


def _expanded(frame: str, chance: random.Random) -> str:
    """With one of each `{x|y}`, and each `<phrase BA>` filled in, its A being the caller's B."""

    def filled(call: re.Match[str]) -> str:
        roles = call[2] or "ABC"
        own = "ABC"[: len(roles)]
        table = str.maketrans(own + own.lower(), roles + roles.lower())
        phrase = _expanded(chance.choice(GRAMMAR["phrases"][call[1]]), chance)
        return _ROLE.sub(lambda role: role[0].translate(table), phrase)

    while _CHOICE.search(frame):
        frame = _CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), frame)
    return _PHRASE.sub(filled, frame)


def _declined(frame: str, people: dict[str, Person], chance: random.Random) -> str:
    """With every mention spelt out as `[words]=A`."""
    known: set[str] = set()

    def spelt(reference: re.Match[str]) -> str:
        indefinite, letter, case, detail = reference.groups()
        role = letter.upper()
        person = people[role]
        if letter == role:
            is_new = role not in known
            known.add(role)
            return f"{person.phrase(case, is_new, bool(indefinite), chance)}={role}"
        if case == "p":
            return f"[{person.possessive}{detail or ''}]={role}"
        return f"[{person.article(detail) if case == 'r' else person.pronoun(case)}]={role}"

    return _REFERENCE.sub(spelt, re.sub(r"([\w-]+)=(?=\w)", r"[\1]=", frame))


def _labelled(marked: str, number: int) -> Resolution:
    items = list(_ITEM.finditer(marked))
    text = DocumentAssembler()
    spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
    opened: list[tuple[int, str]] = []
    speeches: list[tuple[int, int, str]] = []
    before, needs_capital = "¶", True
    for item, following in zip(items, [*(each[0] for each in items[1:]), ""], strict=True):
        word = item[0][0] if item[0][0] == "„" else item[0]
        if before == "¶" or (before[-1] in _ENDS_SENTENCE and word not in "“,"):
            text.start_sentence(new_paragraph=before == "¶")
            needs_capital = True
        if word == "„":
            opened.append((len(text), item[0][1:]))
            needs_capital |= before == ":"
        elif word == "“":
            first, roles = opened.pop()
            speeches.append((first, len(text), roles))
        if word != "¶":
            words = item[1].split() if item[1] else [word]
            if needs_capital and word != "„":
                words[0], needs_capital = words[0][0].upper() + words[0][1:], False
            if item[1]:
                spans[item[2]].append((len(text), len(text) + len(words) - 1))
            for place, each in enumerate(words, start=1):
                clings = word == "„" or (place == len(words) and following in tuple(".,;:!?“"))
                text.add(each, space_after=not clings)
        # After *kommt.“* a sentence ends, but not after *kommt!“*, which *rief er* may follow.
        before = "." if (before, word) == (".", "“") else word
    document = text.document(f"sentences-{number}")
    groups = {role: [Mention(document, *span) for span in own] for role, own in spans.items()}
    entities = named_entities(groups.values())
    id_at = {entity.mentions[0]: entity.id for entity in entities}
    id_of = {role: id_at[mentions[0]] for role, mentions in groups.items()}
    quotes = [Quote(first, last, *map(id_of.get, roles)) for first, last, roles in sorted(speeches)]
    return Resolution(document, entities, quotes)


if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else 8000
    texts = (render(generated(number), "conllu") for number in range(count))
    Path(sys.argv[1]).write_text("".join(texts), encoding="utf-8")
