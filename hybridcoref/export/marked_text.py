"""For the terminal: the characters, the text with its chains, and mentions and links in context."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

import click

from hybridcoref.characters.roster import PASSING, Figure, marks_phrases, others_of, roster_of
from hybridcoref.core.document import Document
from hybridcoref.core.escaping import printable
from hybridcoref.core.resolution import Link, Mention, Resolution

# From the 256-colour palette: of middling brightness, so that they show on light and on dark.
_COLOURS = (33, 166, 35, 170, 136, 37, 203, 99, 70, 131, 67, 205)
_MOST_ALIASES, _LONGEST_NAME = 4, 40
_CHARACTERS_ONLY = "Only characters are marked. --domain news marks things too."
_MANY_ROWS = 30  # beyond them, those mentioned in passing share a line

_CONTEXT = 5  # tokens on either side
_LONGEST_RUN = 8  # links by one rule that are shown one by one


def write_text(resolutions: Iterable[Resolution], colour: bool = False) -> str:
    """Every mention is `[bracketed]` with its entity's number, so colour is only a help."""
    return "\n".join(_view(item, colour) for item in resolutions if item.document.tokens)


def _view(resolution: Resolution, colour: bool) -> str:
    characters = roster_of(resolution)
    others = others_of(resolution, characters)
    recurring = _recurring([*characters, *others])
    palette = {
        figure.entity.id: _COLOURS[rank % len(_COLOURS)]
        for rank, figure in enumerate(recurring)
        if colour
    }
    title = printable(resolution.document.name)
    lines = [click.style(title, bold=True) if colour else title, ""]
    rows, passing = _recurring(characters), []
    if len(rows) > _MANY_ROWS:
        passing = [figure for figure in rows if figure.rank == PASSING]
        rows = [figure for figure in rows if figure.rank != PASSING]
    if rows:
        lines += _table("Character", rows, palette, with_ranks=True)
    lines += _listing("In passing", passing)
    if rows := _recurring(others):
        lines += _table("Other", rows, palette, with_ranks=False)
    once = [each for each in (*characters, *others) if len(each.entity.mentions) == 1]
    lines += _listing("Mentioned once", once)
    domain = resolution.provenance.get("options", {}).get("domain")
    if domain in ("novel", "fairy-tale") and not marks_phrases(resolution):
        lines += [_CHARACTERS_ONLY, ""]
    return "\n".join([*lines, _marked_text(resolution, palette).strip(), ""])


def _recurring(figures: Iterable[Figure]) -> list[Figure]:
    return [figure for figure in figures if len(figure.entity.mentions) > 1]


def _listing(heading: str, figures: list[Figure]) -> list[str]:
    listed = ", ".join(f"{_name(figure)} ({figure.entity.id})" for figure in figures)
    return [printable(f"{heading}: {listed}"), ""] if figures else []


def _table(
    heading: str, figures: list[Figure], palette: dict[int, int], with_ranks: bool
) -> list[str]:
    width = max(len(heading), *(len(_name(figure)) for figure in figures))
    rank_heading = "Rank     " if with_ranks else ""
    lines = [f"   #  {heading:<{width}}  Mentions  Quotes  {rank_heading}Also called"]
    for figure in figures:
        entity, aliases = figure.entity, ", ".join(figure.aliases[:_MOST_ALIASES])
        name = _painted(f"{entity.id:>4}  {_name(figure):<{width}}", palette.get(entity.id))
        counts = f"{len(entity.mentions):>8}  {figure.speeches:>6}"
        rank = f"{figure.rank:<9}" if with_ranks else ""
        lines.append(f"{name}  {counts}  {rank}{printable(aliases)}".rstrip())
    return [*lines, ""]


def _name(figure: Figure) -> str:
    """Without the number that tells namesakes apart, which would pass for that of an entity."""
    name = figure.label if figure.epithet else figure.name
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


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


def address(mention: Mention) -> str:
    """How `explain` is told of it: `sie#3` is the third *sie* of the text."""
    document, head = mention.document, mention.head
    return printable(f"{document.tokens[head].text}#{_occurrences(document)[head]}")


@lru_cache(maxsize=1)
def _occurrences(document: Document) -> list[int]:
    seen: Counter[str] = Counter()
    numbers = []
    for token in document.tokens:
        seen[token.text] += 1
        numbers.append(seen[token.text])
    return numbers


def passage(mention: Mention) -> str:
    document = mention.document
    start = document.tokens[max(0, mention.first - _CONTEXT)].start
    end = document.tokens[min(len(document.tokens) - 1, mention.last + _CONTEXT)].end
    text = (
        f"{document.text[start : mention.start]}[{mention.text}]{document.text[mention.end : end]}"
    )
    return printable(re.sub(r"\s+", " ", text))


def located(mention: Mention) -> str:
    return f"{address(mention):<16} {passage(mention)}"


def chain_of_links(start: Mention, links: Sequence[Link]) -> list[str]:
    """Each link leads on from the mention that the one before it reached."""
    steps, current = [], start
    for link in links:
        current = link.antecedent if link.mention == current else link.mention
        steps.append((link, current))
    lines = [located(start)]
    for source, grouped in groupby(steps, key=lambda step: step[0].source):
        run = list(grouped)
        # A long run keeps its first link, and its weakest, which is the likeliest mistake.
        weakest = min(range(len(run)), key=lambda at: run[at][0].score)
        shown = range(len(run)) if len(run) <= _LONGEST_RUN else {0, weakest}
        for at, (link, reached) in enumerate(run):
            if at not in shown:
                if at + 1 in shown or at + 1 == len(run):
                    skipped = at - max(number for number in shown if number < at)
                    lines += [f"  | {source}, {skipped} times over", located(reached)]
                continue
            sides = (("for", link.support), ("against", link.objections))
            reasons = "".join(f"; {side}: {', '.join(parts)}" for side, parts in sides if parts)
            lines += [f"  | {source} ({link.score:.2f}){reasons}", located(reached)]
    return lines
