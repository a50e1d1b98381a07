"""A new TEI document for a text that came in another format."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from operator import itemgetter

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.by_offsets import Span, parts_of
from hybridcoref.formats.tei.tags import (
    Edit,
    Ids,
    Reference,
    interleaved,
    list_person,
    rs_tags,
    wrapped,
)
from hybridcoref.formats.tei.vocabulary import NAMESPACE
from hybridcoref.formats.xml_file import xml_safe
from hybridcoref.text.segmentation import segmented

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_LINE_END = re.compile(r"\r\n?|\n")


def new_tei(results: Sequence[Resolution]) -> str:
    """A <TEI> for one result, and a <teiCorpus> for any other number."""
    ids = Ids()
    if len(results) == 1:
        lines = _work(results[0], ids)
    else:
        works = [line for result in results for line in _work(result, ids)]
        lines = wrapped([*_header("Corpus"), *works], "teiCorpus")
    root = lines[0].replace(">", f' xmlns="{NAMESPACE}" xml:lang="de">')
    return "\n".join([_DECLARATION, root, *lines[1:], ""])


def _work(result: Resolution, ids: Ids) -> list[str]:
    document = result.document if result.document.tokens else segmented(result.document)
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
    body = "".join(_escaped(kept) + added for kept, added in interleaved(text, edits))
    listed = list_person(people, document.name) if people else []
    header = _header(document.name, wrapped(listed, "profileDesc", "particDesc") if listed else [])
    _, *lines = wrapped([*header, *wrapped([body], "text", "body")], "TEI")
    return [f'<TEI n="{escape(xml_safe(document.name, document.name))}">', *lines]


def _header(title: str, profile: Sequence[str] = ()) -> list[str]:
    description = [
        f"<titleStmt><title>{escape(xml_safe(title, title), quote=False)}</title></titleStmt>",
        "<publicationStmt><p>Unpublished.</p></publicationStmt>",
        "<sourceDesc><p>Converted by hybridcoref.</p></sourceDesc>",
    ]
    return wrapped([*wrapped(description, "fileDesc"), *profile], "teiHeader")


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
