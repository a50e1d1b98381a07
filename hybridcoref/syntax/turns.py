"""The turns of a play, by its speaker column or by its headings."""

from dataclasses import dataclass
from itertools import groupby

from hybridcoref.core.document import Document

_STAGE = "_stage"
_FEWEST_HEADINGS = 3


@dataclass(frozen=True)
class Turn:
    """`tokens` include the heading, which may be empty."""

    speaker: str
    tokens: range
    heading: range


def find_turns(document: Document) -> list[Turn]:
    """By the speaker column or, without one, by paragraphs that begin with a NAME in capitals."""
    turns = []
    if document.speakers:
        start = 0
        for speaker, run in groupby(document.speakers):
            tokens = range(start, start := start + len(list(run)))
            if speaker and speaker != _STAGE:
                turns.append(Turn(speaker, tokens, _heading(document, tokens)))
        return turns
    for paragraph in document.paragraphs:
        heading = _heading(document, paragraph)
        if heading and heading.stop < paragraph.stop:
            name = " ".join(document.tokens[index].norm for index in heading).rstrip(" .:")
            turns.append(Turn(name, paragraph, heading))
    # A novel may set the first word of a chapter in capitals, but not that of most paragraphs.
    return turns if len(turns) >= max(_FEWEST_HEADINGS, len(document.paragraphs) / 4) else []


def _heading(document: Document, turn: range) -> range:
    stop = turn.start
    while stop < turn.stop and len(norm := document.tokens[stop].norm) > 1 and norm.isupper():
        stop += 1
    closed = turn.start < stop < turn.stop and document.tokens[stop].norm in (".", ":")
    return range(turn.start, stop + closed)
