"""The tags that we write, <rs> and <listPerson>, and a new document for a text that was no TEI."""

import heapq
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from operator import itemgetter

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity, Resolution
from hybridcoref.formats.by_offsets import Span, parts_of
from hybridcoref.formats.tei.elements import NAMESPACE, SIGNATURE
from hybridcoref.formats.xml_file import xml_safe
from hybridcoref.german.pronouns import FEMININE, MASCULINE
from hybridcoref.text.tokens import segment_by_rule

_SEXES = {FEMININE: ' sex="FEMALE"', MASCULINE: ' sex="MALE"'}

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True, slots=True)
class Edit:
    """`text` takes the place of `start..end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Reference:
    """A mention as stretches of markup, each of which could stand in one element."""

    pointer: str
    stretches: Sequence[Span]


class Ids:
    """Hands out ids that the file does not have yet."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken, self._tries = set(taken), Counter[str]()

    def new(self, wanted: str) -> str:
        found = wanted
        while found in self._taken:
            self._tries[wanted] += 1
            found = f"{wanted}_{self._tries[wanted] + 1}"
        self._taken.add(found)
        return found


def rs_tags(references: Sequence[Reference], ids: Ids, prefix: str = "") -> list[Edit]:
    """The closing tags, and then the opening ones from the outside in."""
    pieces = list(_nested(references))
    sizes, seen = Counter(number for *_, number in pieces), Counter[int]()
    names = {
        number: [ids.new(f"m{number + 1}.{part + 1}") for part in range(size)]
        for number, size in sizes.items()
        if size > 1
    }
    tags = [Edit(end, end, f"</{prefix}rs>") for _, end, _ in pieces]
    for start, _, number in pieces:
        links = _links(names[number], seen[number]) if number in names else ""
        seen[number] += 1
        pointer = escape(references[number].pointer)
        tags.append(Edit(start, start, f'<{prefix}rs ref="{pointer}"{links} {SIGNATURE}>'))
    return tags


def list_person(people: Sequence[tuple[str, Entity]], name: str, prefix: str = "") -> list[str]:
    """Its lines, for entities with their ids. `name` is the document's."""
    entries = [
        f'  <{prefix}person xml:id="{own_id}"{_SEXES.get(entity.gender or "", "")}>'
        f"<{prefix}persName>{escape(xml_safe(entity.name, name), quote=False)}</{prefix}persName>"
        f"</{prefix}person>"
        for own_id, entity in people
    ]
    return [f"<{prefix}listPerson {SIGNATURE}>", *entries, f"</{prefix}listPerson>"]


def wrap_in_elements(lines: Sequence[str], *names: str) -> list[str]:
    """The lines, indented within these elements, of which the first is the outermost."""
    for name in reversed(names):
        lines = [f"<{name}>", *(f"  {line}" for line in lines), f"</{name}>"]
    return list(lines)


def apply_edits(content: str, edits: Iterable[Edit]) -> Iterator[tuple[str, str]]:
    """Each stretch that stays, and what comes after it. Edits of one place keep their order."""
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        yield content[done : edit.start], edit.text
        done = max(done, edit.end)
    yield content[done:], ""


def _nested(references: Sequence[Reference]) -> Iterator[tuple[int, int, int]]:
    """Start, end and mention of each element. Of two that cross, the later one is cut."""
    waiting = [
        (start, -end, number)
        for number, reference in enumerate(references)
        for start, end in reference.stretches
    ]
    heapq.heapify(waiting)
    open_ends: list[int] = []
    while waiting:
        start, negated, number = heapq.heappop(waiting)
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        end = min([-negated, *open_ends[-1:]])
        if end < -negated:
            heapq.heappush(waiting, (end, negated, number))
        open_ends.append(end)
        yield start, end, number


def _links(names: Sequence[str], part: int) -> str:
    before = f' prev="#{names[part - 1]}"' if part else ""
    after = f' next="#{names[part + 1]}"' if part + 1 < len(names) else ""
    return f' xml:id="{names[part]}"{before}{after}'


def new_tei(results: Sequence[Resolution]) -> str:
    """A <TEI> for one result, and a <teiCorpus> for any other number."""
    ids = Ids()
    if len(results) == 1:
        lines = _work(results[0], ids)
    else:
        works = [line for result in results for line in _work(result, ids)]
        lines = wrap_in_elements([*_header("Corpus"), *works], "teiCorpus")
    root = lines[0].replace(">", f' xmlns="{NAMESPACE}" xml:lang="de">')
    return "\n".join([_DECLARATION, root, *lines[1:], ""])


def _work(result: Resolution, ids: Ids) -> list[str]:
    document = result.document if result.document.tokens else segment_by_rule(result.document)
    tokens = document.tokens
    units = document.paragraphs or ([range(len(tokens))] if tokens else [])
    paragraphs = [(tokens[unit.start].start, tokens[unit[-1]].end) for unit in units]
    people = [(ids.new(f"e{entity.id}"), entity) for entity in result.entities]
    references = [
        Reference(f"#{own_id}", [s for part in parts_of(mention) for s in _cut(part, paragraphs)])
        for own_id, entity in people
        for mention in entity.mentions
    ]
    tags = rs_tags(references, ids)
    closing, opening = tags[: len(tags) // 2], tags[len(tags) // 2 :]
    edits = [*closing, *_structure(document, paragraphs), *opening]
    text = xml_safe(document.text, document.name)
    body = "".join(_escaped(kept) + added for kept, added in apply_edits(text, edits))
    listed = list_person(people, document.name) if people else []
    header = _header(
        document.name, wrap_in_elements(listed, "profileDesc", "particDesc") if listed else []
    )
    _, *lines = wrap_in_elements([*header, *wrap_in_elements([body], "text", "body")], "TEI")
    return [f'<TEI n="{escape(xml_safe(document.name, document.name))}">', *lines]


def _header(title: str, profile: Sequence[str] = ()) -> list[str]:
    description = [
        f"<titleStmt><title>{escape(xml_safe(title, title), quote=False)}</title></titleStmt>",
        "<publicationStmt><p>Unpublished.</p></publicationStmt>",
        "<sourceDesc><p>Converted by hybridcoref.</p></sourceDesc>",
    ]
    return wrap_in_elements([*wrap_in_elements(description, "fileDesc"), *profile], "teiHeader")


def _cut(span: Span, paragraphs: Sequence[Span]) -> list[Span]:
    first = bisect_right(paragraphs, span[0], key=itemgetter(1))
    touched = paragraphs[first : bisect_left(paragraphs, span[1], key=itemgetter(0))]
    return [(max(start, span[0]), min(end, span[1])) for start, end in touched]


def _structure(document: Document, paragraphs: Sequence[Span]) -> Iterator[Edit]:
    """Tags in the place of all that lies between the paragraphs. A heading opens a <div>."""
    headings = [(heading.start, heading.end) for heading in document.headings]
    names = [
        "head" if _cut(paragraph, headings) == [paragraph] else "p" for paragraph in paragraphs
    ]
    if not names:
        yield Edit(0, len(document.text), "<p/>")
        return
    yield Edit(0, paragraphs[0][0], f"<div>\n<{names[0]}>")
    for (before, after), (one, other) in zip(pairwise(paragraphs), pairwise(names), strict=True):
        division = "</div>\n<div>\n" if (one, other) == ("p", "head") else ""
        yield Edit(before[1], after[0], f"</{one}>\n{division}<{other}>")
    yield Edit(paragraphs[-1][1], len(document.text), f"</{names[-1]}>\n</div>")


def _escaped(text: str) -> str:
    """A line end keeps its tag, by which a word that it parts is read as one again."""
    return _LINE_END.sub("\n<lb/>", escape(text, quote=False))
