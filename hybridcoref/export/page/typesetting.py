"""What an edition sets apart: lines of verse, speakers' names, stage directions."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from hybridcoref.characters.speeches import directions_in
from hybridcoref.core.document import Document
from hybridcoref.export.page.blocks import PROSE, SKIPPED, Block
from hybridcoref.export.page.marks import Mark
from hybridcoref.german.spelling import HYPHENS
from hybridcoref.speech.turns import find_turns
from hybridcoref.text.lines import lines_of

_WORD_BREAK = re.compile(rf"[{HYPHENS}]\s+(?=[a-zäöüß])|(?<=[{HYPHENS}])\s+")
# Lines of verse are mostly shorter than this, and editors don't wrap prose so early.
_NARROWEST_WRAP = 55
_FEWEST_VERSES = 4


def typesetting(document: Document, blocks: Sequence[Block]) -> Iterator[Mark]:
    """Marks that change how the text looks, and none of its characters."""
    text, tokens = document.text, document.tokens
    apart = {block.end for block in blocks if block.kind == SKIPPED}
    for passage in document.skipped:
        if passage.start + len(text[passage.start : passage.end].rstrip()) not in apart:
            title = f"Not resolved: {passage.label}"
            yield Mark(passage.start, passage.end, {"class": "skipped", "title": title})
    for kind, stretch in _parts_of_play(document):
        yield Mark(tokens[stretch[0]].start, tokens[stretch[-1]].end, {"class": kind})
    joins = {
        join.end(): Mark(join.start(), join.end(), {"hidden": ""})
        for token in tokens
        for join in _WORD_BREAK.finditer(text, token.start, token.end)
    }
    yield from joins.values()
    for block in blocks:
        if block.kind == PROSE:
            yield from (mark for mark in _line_breaks(text, block) if mark.end not in joins)


def _parts_of_play(document: Document) -> Iterator[tuple[str, Sequence[int]]]:
    turns = find_turns(document)
    yield from (("speaker", turn.heading) for turn in turns if turn.heading)
    if not turns:
        return
    in_turns = {index for turn in turns for index in turn.tokens}
    unspoken = directions_in(document) | (set(range(len(document.speakers))) - in_turns)
    for is_direction, run in groupby(range(len(document.tokens)), key=unspoken.__contains__):
        if is_direction:
            yield "stage", list(run)


def _line_breaks(text: str, block: Block) -> Iterator[Mark]:
    """The line ends that the author meant. Wrapping ends a line only when no more words fit."""
    lines = lines_of(text[block.start : block.end])
    width = max([_NARROWEST_WRAP, *(0.85 * len(line.text) for line in lines)])
    is_verse = len(lines) >= _FEWEST_VERSES and not any(line.text[0].islower() for line in lines)
    for line, following in pairwise(lines):
        if is_verse or len(line.text) + 1 + len(following.text.split()[0]) < width:
            yield Mark(block.start + line.end, block.start + following.start, {"class": "break"})
