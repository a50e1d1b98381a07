"""Plain text as documents: its headings, what an edition adds to it, and a collection's tales."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from hybridcoref.core.document import Document, Passage
from hybridcoref.core.errors import InputError, check_length
from hybridcoref.german.spelling import with_umlauts
from hybridcoref.text.headings import find_headings
from hybridcoref.text.language import find_damage
from hybridcoref.text.paragraphs import (
    FOOTNOTE_MARK,
    Line,
    blank_out_and_close_gaps,
    lines_of,
    paragraphs_in,
)
from hybridcoref.text.titles import Title, find_titles

logger = logging.getLogger(__name__)


def read_plain(content: str, file: str, name: str) -> Document:
    """The whole text, with its headings, and with what is no part of the work marked as skipped."""
    check_length(content, file)
    if damage := find_damage(content):
        error = InputError(file, damage.cause, damage.line)
        if not damage.is_slight:
            raise error
        logger.warning("%s", error)
    lines = lines_of(content)
    skipped = _outermost([*gutenberg_passages(lines), *apparatus_passages(content, lines)])
    if skipped:
        labels = _listed(list(dict.fromkeys(passage.label for passage in skipped)))
        logger.warning("%s: skipped %s", file, labels)
    work = with_umlauts(blank_out_and_close_gaps(content, skipped))
    headings = find_headings(work, lines if work == content else lines_of(work))
    return Document(name, content, headings=headings, skipped=skipped)


def _outermost(passages: Sequence[Passage]) -> list[Passage]:
    kept: list[Passage] = []
    for passage in sorted(passages, key=lambda each: (each.start, -each.end)):
        if not kept or passage.start >= kept[-1].end:
            kept.append(passage)
    return kept


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def split_collection(document: Document) -> list[Document]:
    """One document for each tale, and one each for the title page, a preface and the like."""
    work = blank_out_and_close_gaps(document.text, document.skipped)
    titles = [] if document.tokens else find_titles(work, document.headings)
    if not titles:
        cause = "is already tokenised" if document.tokens else "has no headings to split at"
        logger.warning("%s %s, so it stays one text", document.name, cause)
        return [document]
    names = list(_unique([title.name or document.name for title in titles]))
    _report(document.name, titles)
    # The title of the whole goes with the first tale, and a licence with none.
    starts = [title.start for title in titles]
    edges = [len(work) - len(work.lstrip()), *starts[1:], len(work.rstrip())]
    headings, turns, directions, skipped = (
        _shared_out(passages, edges)
        for passages in (document.headings, document.turns, document.directions, document.skipped)
    )
    return [
        replace(
            document,
            name=name,
            text=document.text[edges[number] : edges[number + 1]],
            headings=headings[number],
            turns=turns[number],
            directions=directions[number],
            skipped=skipped[number],
            offset=document.offset + edges[number],
        )
        for number, name in enumerate(names)
    ]


def _report(collection: str, titles: Sequence[Title]) -> None:
    count = sum(title.is_tale for title in titles)
    found = f"{count} {'tale' if count == 1 else 'tales'}"
    others = [title.name or "the text before them" for title in titles if not title.is_tale]
    logger.info(
        "%s: found %s", collection, f"{found}, besides {_listed(others)}" if others else found
    )


def _unique(names: Sequence[str]) -> Iterator[str]:
    """They may become file names, in which case makes no difference."""
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    for name in names:
        unique = name
        while unique.casefold() in taken:
            uses[name] += 1
            unique = f"{name} ({uses[name] + 1})"
        taken.add(unique.casefold())
        yield unique


def _shared_out(passages: Sequence[Passage], edges: Sequence[int]) -> list[list[Passage]]:
    """For each stretch between two edges what it holds of the passages, by its own offsets."""
    shares: list[list[Passage]] = [[] for _ in edges[1:]]
    for passage in passages:
        first = max(0, bisect_right(edges, passage.start) - 1)
        for number in range(first, min(bisect_left(edges, passage.end), len(shares))):
            left, right = edges[number : number + 2]
            start, end = max(passage.start, left), min(passage.end, right)
            shares[number].append(Passage(start - left, end - left, passage.label))
    return shares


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
