"""A text cut into the paragraphs, headings and skipped passages that a page sets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from hybridcoref.core.document import Document, Passage
from hybridcoref.speech.turns import find_turns

PROSE, HEADING, SKIPPED = "prose", "heading", "skipped"

_EMPTY_LINE = re.compile(r"\n[^\S\n]*\n|\r[ \t]*\r")
_BATCH = 8_000  # characters


@dataclass(frozen=True, slots=True)
class Block:
    """By offsets. One that `goes_on` is a further piece of a long paragraph."""

    kind: str
    start: int
    end: int
    label: str = ""
    goes_on: bool = False


def blocks_of(document: Document, longest: int) -> list[Block]:
    """All of the text but white space. Past `longest` characters, a sentence starts a new block."""
    apart = {each.start: (HEADING, each) for each in document.headings if each.start < each.end}
    apart |= {each.start: (SKIPPED, each) for each in document.skipped if _is_apart(document, each)}
    paragraphs = _paragraph_starts(document)
    sentences = {document.tokens[sentence.start].start for sentence in document.sentences}
    ends = {passage.end for _, passage in apart.values()}
    cuts = sorted({0, len(document.text), *paragraphs, *sentences, *apart, *ends})
    blocks, start, goes_on = [], 0, False
    for cut in cuts[1:]:
        kind, passage = apart.get(start, (PROSE, None))
        is_end = cut in paragraphs or cut in apart or cut == len(document.text)
        if cut >= passage.end if passage else is_end or cut - start > longest:
            piece = document.text[start:cut]
            if stripped := piece.strip():
                first = start + len(piece) - len(piece.lstrip())
                label = passage.label if passage else ""
                blocks.append(Block(kind, first, first + len(stripped), label, goes_on))
            start, goes_on = cut, not (passage or is_end)
    return blocks


def batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Runs of a few screens each, which a browser lays out only when they come into view."""
    batch: list[Block] = []
    for block in blocks:
        if batch and block.start - batch[0].start > _BATCH:
            yield batch
            batch = []
        batch.append(block)
    if batch:
        yield batch


def _is_apart(document: Document, passage: Passage) -> bool:
    """Whether it fills its lines, as a licence does and a footnote's number does not."""
    text, start, end = document.text, passage.start, passage.end
    around = (text[max(0, start - 1) : start + 1], text[end - 1 : end + 1])
    return start < end and all(len(pair) < 2 or {*pair} & {*"\r\n"} for pair in around)


def _paragraph_starts(document: Document) -> set[int]:
    """Where a file gives no paragraphs, empty lines and a play's turns stand in for them."""
    tokens = document.tokens
    if len(document.paragraphs) > 1:
        return {tokens[paragraph.start].start for paragraph in document.paragraphs}
    turns = find_turns(document)
    # A stage direction does not end a turn.
    changes = [b for a, b in pairwise(turns) if b.heading or a.speaker != b.speaker]
    starts = {tokens[turn.tokens.start].start for turn in turns[:1] + changes}
    return starts | {line.end() for line in _EMPTY_LINE.finditer(document.text)}
