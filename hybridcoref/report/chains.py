"""The characters of a text, and the text with its chains marked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import click

from hybridcoref.core.resolution import Entity, Resolution
from hybridcoref.german.names import stem
from hybridcoref.german.pronouns import pronoun_of
from hybridcoref.german.spelling import on_one_line

# From the 256-colour palette: of middling brightness, so that they show on light and on dark.
_COLOURS = (33, 166, 35, 170, 136, 37, 203, 99, 70, 131, 67, 205)
_MOST_ALIASES = 4
# A text must not be able to send commands to the terminal.
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")


def write_text(resolutions: Iterable[Resolution], colour: bool = False) -> str:
    """Every mention is `[bracketed]` with its entity's number, so colour is only a help."""
    return "\n".join(_view(item, colour) for item in resolutions if item.document.tokens)


def _view(resolution: Resolution, colour: bool) -> str:
    ranked = sorted(resolution.entities, key=lambda entity: -len(entity.mentions))
    recurring = [entity for entity in ranked if len(entity.mentions) > 1]
    palette = {
        entity.id: _COLOURS[rank % len(_COLOURS)] for rank, entity in enumerate(recurring) if colour
    }
    title = printable(resolution.document.name)
    lines = [click.style(title, bold=True) if colour else title, ""]
    if recurring:
        lines += _characters(resolution, recurring, palette)
    if once := [f"{entity.name} ({entity.id})" for entity in ranked[len(recurring) :]]:
        lines += [printable(f"Mentioned once: {', '.join(once)}"), ""]
    return "\n".join([*lines, _marked_text(resolution, palette).strip(), ""])


def _characters(
    resolution: Resolution, entities: list[Entity], palette: dict[int, int]
) -> list[str]:
    speeches = Counter(quote.speaker for quote in resolution.quotes)
    width = max(len("Character"), *(len(entity.name) for entity in entities))
    lines = [f"   #  {'Character':<{width}}  Mentions  Quotes  Also called"]
    for entity in entities:
        name = _painted(f"{entity.id:>4}  {entity.name:<{width}}", palette.get(entity.id))
        counts = f"{len(entity.mentions):>8}  {speeches[entity.id]:>6}"
        lines.append(f"{name}  {counts}  {printable(', '.join(_aliases(entity)))}".rstrip())
    return [*lines, ""]


def _aliases(entity: Entity) -> list[str]:
    forms: dict[str, list[str]] = defaultdict(list)
    for mention in entity.mentions:
        if not pronoun_of(mention.norm):
            forms[stem(mention.norm)].append(on_one_line(mention.text))
    others = [texts for texts in forms.values() if entity.name not in texts]
    return [min(texts, key=len) for texts in sorted(others, key=len, reverse=True)[:_MOST_ALIASES]]


def _marked_text(resolution: Resolution, palette: dict[int, int]) -> str:
    text = resolution.document.text
    marks = []  # at one offset, closing marks come first, and the brackets nest
    for mention, entity in resolution.entity_of.items():
        marks.append((mention.start, 1, -mention.end, entity.id))
        marks.append((mention.end, 0, -mention.start, entity.id))
    pieces, offset = [], 0
    inside: list[int] = []
    for at, opens, _, entity_id in sorted(marks):
        pieces.append(_painted(text[offset:at], palette.get(inside[-1]) if inside else None))
        pieces.append(_painted("[" if opens else f"]{entity_id}", palette.get(entity_id)))
        offset = at
        if opens:
            inside.append(entity_id)
        else:
            inside.remove(entity_id)
    return re.sub(r"\r\n?", "\n", "".join([*pieces, printable(text[offset:])]))


def _painted(text: str, colour: int | None) -> str:
    return printable(text) if colour is None else click.style(printable(text), fg=colour)


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)
