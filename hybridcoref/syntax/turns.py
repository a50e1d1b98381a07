"""The turns of a play, by its speaker column or by its headings."""

from collections import Counter
from dataclasses import dataclass, replace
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
    headings = [_heading(document, paragraph) for paragraph in document.paragraphs]
    names = [" ".join(document.tokens[at].norm for at in each).rstrip(" .:") for each in headings]
    uses, goes_on = Counter(names), False
    for paragraph, heading, name in zip(document.paragraphs, headings, names, strict=True):
        if heading:
            # On a line of its own, a name returns, and the title of an act does not.
            goes_on = heading == paragraph and uses[name] > 1
            if goes_on or heading != paragraph:
                turns.append(Turn(name, paragraph, heading))
        elif goes_on:
            turns[-1] = replace(turns[-1], tokens=range(turns[-1].tokens.start, paragraph.stop))
    # A novel may set the first word of a chapter in capitals, but not that of most paragraphs.
    return turns if len(turns) >= max(_FEWEST_HEADINGS, len(document.paragraphs) / 4) else []


def _heading(document: Document, turn: range) -> range:
    stop = turn.start
    while stop < turn.stop and _is_in_capitals(document.tokens[stop].text):
        stop += 1
    closed = turn.start < stop < turn.stop and document.tokens[stop].norm in (".", ":")
    return range(turn.start, stop + closed)


def _is_in_capitals(word: str) -> bool:
    """ß has no capital in print: GROßMUTTER."""
    return len(word) > 1 and word.replace("ß", "").isupper()
