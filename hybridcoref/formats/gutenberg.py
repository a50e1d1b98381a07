"""What Project Gutenberg puts before and after a book."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hybridcoref.core.document import Passage
from hybridcoref.text.lines import Line

HEADER, LICENCE = "Project Gutenberg's header", "Project Gutenberg's licence"

_PROJECT = r"Proje[ck]t\W{1,3}Gutenberg"
_START = re.compile(
    rf"\*{{3}} ?(?:START|ANFANG|BEGINN)\b.{{0,30}}{_PROJECT}|\*END.THE SMALL PRINT", re.IGNORECASE
)
_END = re.compile(
    rf"\W*(?:End of|Ende d\w+) .{{0,20}}(?:{_PROJECT}|E-?text)|\*{{3}} ?START:? FULL LICEN[SC]E",
    re.IGNORECASE,
)
_TITLE = re.compile(rf"\W*(?:The |Das )?{_PROJECT}(?:'s|\W+E-?(?:book|text|buch))", re.IGNORECASE)
_CREDIT = re.compile(
    rf"{_PROJECT}|Gutenberg\W{{1,3}}Projekt|Proofread|pgdp\.net|\bE-?text\b"
    r"|^\W*(?:Produced|Prepared|Transcribed|Scanned) (?:by|from)"
    r"|^This (?:file|book|text|e-?book)\b",
    re.IGNORECASE,
)
_LONGEST_MARKER = 4  # lines


def gutenberg_passages(lines: Sequence[Line]) -> Iterator[Passage]:
    """The headers and licences, of several books if a file joins them."""
    first: int | None = 0  # the first line that is not known to be part of a book
    is_licence, number = False, 0
    while number < len(lines):
        text = lines[number].text
        if _START.match(text):
            stop = _after_credits(lines, _after_marker(lines, number))
            start = lines[number if first is None else first].start
            yield Passage(start, lines[stop - 1].end, HEADER)
            first, is_licence, number = None, False, stop
            continue
        if not is_licence and _END.match(text):
            first, is_licence = number, True
        elif first is None and _TITLE.match(text):
            first = number
        number += 1
    if is_licence and first is not None:
        yield Passage(lines[first].start, lines[-1].end, LICENCE)


def _after_marker(lines: Sequence[Line], first: int) -> int:
    """A long title wraps, and the marker ends with the stars after it."""
    for number, line in enumerate(lines[first : first + _LONGEST_MARKER], start=first):
        if line.text.endswith("*"):
            return number + 1
    return first + 1


def _after_credits(lines: Sequence[Line], first: int) -> int:
    """Paragraphs such as *Produced by ...* follow the marker."""
    top = lines[first : first + 60]
    starts = [number for number, line in enumerate(top) if line.gap or not number]
    for start, stop in pairwise([*starts, len(top)]):
        paragraph = top[start:stop]
        if _END.match(paragraph[0].text):
            return first + start
        if len(paragraph) > 8 or len(paragraph[-1].text) > 400:
            # No empty line parts the credit from the book.
            return first + start + bool(_CREDIT.search(paragraph[0].text))
        if not _CREDIT.search(" ".join(line.text for line in paragraph)):
            return first + start
    return first + len(top)
