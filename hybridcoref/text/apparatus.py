"""What an edition adds to a plain text: front matter, contents, notes and Gutenberg's licence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hybridcoref.core.document import Passage
from hybridcoref.text.cleaning import FOOTNOTE_MARK
from hybridcoref.text.lines import Line, paragraphs_in

_FRONT_MATTER = re.compile(
    r"\s*(?P<passage>(?P<fence>---|\+\+\+)[ \t]*[\r\n]+"
    r"(?:#[^\r\n]*+[\r\n]++)*+"  # comments
    r"(?:\"?[a-z][\w-]*\"? ?[:=]|(?:Title|Titel|Auth?or|Date|Datum):|\w+:[^\r\n]*[\r\n]+\w+:)"
    r".{0,10000}?[\r\n](?:(?P=fence)|\.\.\.))[ \t]*(?![^\r\n])",
    re.DOTALL,
)
# A caption or note may hold brackets of its own.
_REST = r"(?:[^][]|\[[^][]{0,200}\]){0,20000}+\]"
_INSERTS = {
    "illustrations": re.compile(
        rf"\[(?:Illustration|Abbildung|Abb\.|Bild|Grafik|Foto)(?: \d+)?(?=[]:.]){_REST}(?!\()"
        r"|!\[[^][]{0,500}\]\([^()\r\n]{0,500}\)"
    ),
    "footnotes": re.compile(rf"\[(?:Fu(?:ß|ss)note|Footnote)(?: \w{{1,4}})?:{_REST}"),
    "the editor's notes": re.compile(
        r"\[(?:Anmerkung(?:en)? (?:zur Transkription|de[rs] [\w.]+)|Transcriber.?s.? [Nn]otes?"
        rf"|Sidenote|Randnotiz|Marginalie)[:.]?{_REST}|<!--(?s:.){{0,5000}}?-->"
    ),
}
_FOOTNOTE_MARK = re.compile(FOOTNOTE_MARK)

_CONTENTS = re.compile(r"\W*Inhalt(?:s-?(?:verzeichni(?:ss?|ß)|übersicht))?\W*", re.IGNORECASE)
_NO_TITLE = re.compile(r"\b(?:[IVXLC]+|Seite)\b|[\W\d_]+")
_PAGE_NUMBER = re.compile(r"[ .\t]\d{1,4}$")
_LONGEST_ENTRY = 120
_MOST_STRAY_LINES = 2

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


def apparatus_passages(text: str, lines: Sequence[Line]) -> Iterator[Passage]:
    if front := _FRONT_MATTER.match(text):
        yield Passage(*front.span("passage"), "the front matter")
    yield from _contents(lines)
    for label, pattern in _INSERTS.items():
        yield from (Passage(*insert.span(), label) for insert in pattern.finditer(text))
    yield from _footnotes(text, lines)


def _footnotes(text: str, lines: Sequence[Line]) -> Iterator[Passage]:
    """Paragraphs that open with a mark which the text before them has used."""
    if not any(_FOOTNOTE_MARK.match(line.text) for line in lines):
        return
    used: set[str] = set()
    for paragraph in paragraphs_in(lines):
        start, end = paragraph[0].start, paragraph[-1].end
        opening = _FOOTNOTE_MARK.match(text, start, end)
        if opening and opening[0] in used:
            yield Passage(start, end, "footnotes")
        else:
            used.update(_FOOTNOTE_MARK.findall(text, opening.end() if opening else start, end))


def _contents(lines: Sequence[Line]) -> Iterator[Passage]:
    """*Inhalt*, and under it the lines that stand elsewhere in the text as well."""
    first = next((at for at, line in enumerate(lines) if _CONTENTS.fullmatch(line.text)), None)
    if first is None:
        return
    titles = [
        _NO_TITLE.sub("", line.text).casefold() if len(line.text) <= _LONGEST_ENTRY else None
        for line in lines
    ]
    # An entry may join the two lines of *Erstes Kapitel* and its title.
    joined = [
        title + below if title and below else None for title, below in pairwise([*titles, ""])
    ]
    uses, last = Counter([*titles, *joined]), first
    listed: set[str] = set()
    for at, title in enumerate(titles[first + 1 :], start=first + 1):
        if title is None or title in listed or joined[at] in listed:
            break
        if title and (uses[title] > 1 or (listed and _PAGE_NUMBER.search(lines[at].text))):
            listed.add(title)
            last = at
        # Within a close list, an entry may be wrapped, or be worded unlike its heading.
        elif title and ((listed and lines[at].gap) or at - last > _MOST_STRAY_LINES + (not listed)):
            break
    if len(listed) > 1:
        yield Passage(lines[first].start, lines[last].end, "the table of contents")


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
