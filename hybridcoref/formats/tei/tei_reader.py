"""TEI prose and drama, with the chains that <rs ref>, <persName ref> and <name ref> mark."""

import logging
from collections.abc import Iterator, Sequence

from hybridcoref.core.document import STAGE, Document, Passage
from hybridcoref.core.errors import InputError
from hybridcoref.core.limits import check_length
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.by_offsets import Chain, Span, resolution_at
from hybridcoref.formats.droc import is_droc, read_droc
from hybridcoref.formats.tei.elements import (
    AUTHOR,
    DIVISIONS,
    REFERENCES,
    VERSION,
    Element,
    XmlTree,
    is_ours,
    works_in,
)
from hybridcoref.formats.tei.flow import ReadingText
from hybridcoref.formats.tei.source import Edition, Part, People, TeiSource, pointers_in
from hybridcoref.formats.xml_file import decode_xml, parse_xml

logger = logging.getLogger(__name__)

_APPARATUS = ("teiHeader", "standOff", "facsimile")


def read_tei(
    data: bytes, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
    """One document for each work of the file. It has tokens only if it has labels."""
    if is_droc(tree := parse_xml(data, file)):
        return [read_droc(tree, file, name, unusable)]
    edition = Edition(*decode_xml(data, file), file)
    root = XmlTree(edition.content, file).root
    _refuse_includes(root, edition)
    if not (works := works_in(root)):
        raise InputError(file, f"its <{root.name}> holds no <text>, so there is nothing to read")
    people, results = People(root), []
    for number, (work, own_name) in enumerate(zip(works, _names(works, name), strict=True)):
        flow = ReadingText(work)
        check_length(flow.text, file)
        parts = list(people.parts(work, flow))
        document = Document(
            own_name,
            flow.text,
            source=TeiSource(edition, number, parts),
            headings=list(_headings(flow)),
            turns=_turns(flow, parts),
            directions=_directions(flow, in_turns=True),
        )
        if chains := _chains(_references(work, flow, file), flow, people):
            results.append(resolution_at(document, chains, file=file, unusable=unusable))
        else:
            results.append(Resolution(document))
    return results


def _refuse_includes(root: Element, edition: Edition) -> None:
    """We load no other file, and a text with holes would pass for the whole."""
    for element in root.descendants():
        is_include = element.name == "include" and "href" in element.attributes
        if is_include and not any(each.name in _APPARATUS for each in element.ancestors()):
            cause = "XInclude is not followed; join the files with `xmllint --xinclude`"
            line = edition.content.count("\n", 0, element.start) + 1
            raise InputError(edition.file, cause, line)


def _names(works: Sequence[Element], stem: str) -> list[str]:
    if len(works) == 1:
        return [stem]
    own = [work.id or work.attributes.get("n", "") for work in works]
    if all(own) and len(set(own)) == len(own):
        return own
    return [f"{stem}-{number + 1}" for number in range(len(works))]


def _headings(flow: ReadingText) -> Iterator[Passage]:
    """Those of chapters, acts and scenes, and not those of a poem or list."""
    for element in flow.elements:
        opens_division = element.parent and element.parent.name in DIVISIONS
        if element.name == "head" and opens_division and (span := flow.span_of(element)):
            level = sum(each.name in DIVISIONS for each in element.ancestors())
            yield Passage(*span, " ".join(flow.text[slice(*span)].split()), level)


def _turns(flow: ReadingText, parts: Sequence[Part]) -> list[Passage]:
    """As in GerDraCor-Coref, from which the models learn, a turn keeps the directions within it."""
    turns = [Passage(*part.span, part.label) for part in parts]
    if parts:
        turns += _directions(flow, in_turns=False)
    return sorted(turns, key=lambda turn: turn.start)


def _directions(flow: ReadingText, *, in_turns: bool) -> list[Passage]:
    return [
        Passage(*span, STAGE)
        for element in flow.elements
        if element.name == "stage"
        and any(each.name == "sp" for each in element.ancestors()) == in_turns
        and (span := flow.span_of(element))
    ]


def _references(work: Element, flow: ReadingText, file: str) -> list[Element]:
    """The edition's own or, if it holds a result, ours and those that point into our list."""
    found = [element for element in flow.elements if element.name in REFERENCES]
    versions = {each.attributes["resp"].removeprefix(AUTHOR) for each in found if is_ours(each)}
    if not versions:
        return found
    if unknown := versions - {VERSION}:
        cause = f"its labels are in version {min(unknown)}, and this release reads {VERSION}"
        raise InputError(file, cause)
    lists = (each for each in work.descendants() if each.name == "listPerson" and is_ours(each))
    listed = {f"#{person.id}" for each in lists for person in each.elements()}
    kept = [each for each in found if is_ours(each) or each.attributes.get("ref") in listed]
    if others := sum("ref" in each.attributes for each in found) - len(kept):
        logger.info("%s holds a result, so its own %d references are no labels", file, others)
    return kept


def _chains(references: Sequence[Element], flow: ReadingText, people: People) -> list[Chain]:
    mentions: dict[str, list[list[Span]]] = {}
    for parts in _linked(references):
        pointer = next(filter(None, (pointers_in(part, "ref") for part in parts)), None)
        spans = _joined(list(filter(None, map(flow.span_of, parts))))
        if pointer and spans:
            mentions.setdefault(pointer, []).append(spans)
    chains = []
    for pointer, members in mentions.items():
        person = people.listed.get(pointer)
        chains.append(Chain(members, pointer, *((person.name, person.gender) if person else ())))
    return chains


def _linked(references: Sequence[Element]) -> list[list[Element]]:
    """The parts of each mention, which `next` or `prev` joins."""
    mentions: list[list[Element]] = []
    before: dict[str, list[Element]] = {}
    awaiting: dict[str, list[Element]] = {}
    for element in references:
        own = f"#{element.id}"
        parts = awaiting.get(own) or before.get(element.attributes.get("prev", ""))
        if not parts:
            mentions.append(parts := [])
        parts.append(element)
        before[own] = awaiting[element.attributes.get("next", "")] = parts
    return mentions


def _joined(spans: Sequence[Span]) -> list[Span]:
    """Two parts that touch may be halves of one word, which must stay one token."""
    joined: list[Span] = []
    for start, end in spans:
        joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
    return joined
