"""The user's own file with our labels in it, and not a byte changed."""

import logging
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.formats.by_offsets import Span, parts_of
from hybridcoref.formats.tei.flow import Flow
from hybridcoref.formats.tei.markup import Element, Markup
from hybridcoref.formats.tei.people import People
from hybridcoref.formats.tei.placing import (
    cuts_the_indivisible,
    list_in_header,
    space_before,
    stretches_of,
)
from hybridcoref.formats.tei.pointers import known_pointers, own_references
from hybridcoref.formats.tei.source import Edition
from hybridcoref.formats.tei.tags import Edit, Ids, Reference, interleaved, list_person, rs_tags
from hybridcoref.formats.tei.vocabulary import is_ours, works_in

logger = logging.getLogger(__name__)

_OUT_OF_CDATA, _INTO_CDATA = "]]>", "<![CDATA["
_LOCAL_POINTER = re.compile(r"#([^\W\d][\w.-]*)")


def spliced(edition: Edition, results: Mapping[int, Sequence[Resolution]]) -> bytes | None:
    """`results` go by the number of their work. None if one of them has another text."""
    markup = _without_labels(edition, results)
    splice, works = _Splice(markup), works_in(markup.root)
    for number, own in results.items():
        flow = Flow(works[number])
        if not all(flow.text.startswith(r.document.text, r.document.offset) for r in own):
            return None
        splice.add(works[number], flow, own)
        if count := sum(_is_widened(flow, m) for result in own for m in result.mentions):
            cause = (
                "begin or end within an XML entity or an element such as <w>, which is marked whole"
            )
            logger.warning("%s: %d mentions %s", edition.file, count, cause)
    return _edited(markup.content, splice.edits).encode(edition.encoding, "xmlcharrefreplace")


class _Splice:
    def __init__(self, markup: Markup) -> None:
        self._markup, self._people = markup, People(markup.root)
        self._declared = {element.id for element in markup.root.descendants() if element.id}
        # A pointer that leads nowhere must not come to lead to one of our people by chance.
        self._ids = Ids([*self._declared, *_LOCAL_POINTER.findall(markup.content)])
        self.edits: list[Edit] = []

    def add(self, work: Element, flow: Flow, results: Sequence[Resolution]) -> None:
        parts, by_name = list(self._people.parts(work, flow)), self._people.by_name(work)
        tagged = own_references(flow)
        references: list[Reference] = []
        listed: list[tuple[str, Entity]] = []
        given: set[str] = set()
        for result in results:
            known = known_pointers(result, parts, tagged, by_name)
            for entity in result.entities:
                pointer = known.get(entity.id)
                if pointer is None or pointer in given:
                    pointer = "#" + self._ids.new(f"e{entity.id}")
                given.add(pointer)
                if _LOCAL_POINTER.fullmatch(pointer) and pointer[1:] not in self._declared:
                    self._declared.add(pointer[1:])
                    listed.append((pointer[1:], entity))
                references += (Reference(pointer, _stretches(flow, m)) for m in entity.mentions)
        self.edits += map(self._outside_cdata, rs_tags(references, self._ids, work.prefix))
        if listed:
            lines = list_person(listed, results[0].document.name, work.prefix)
            self.edits.append(list_in_header(self._markup.content, work, lines))

    def _outside_cdata(self, tag: Edit) -> Edit:
        sections = self._markup.cdata
        after = bisect_right(sections, tag.start, key=lambda section: section.start)
        if after and tag.start in sections[after - 1]:
            return replace(tag, text=_OUT_OF_CDATA + tag.text + _INTO_CDATA)
        return tag


def _spans(mention: Mention) -> list[Span]:
    offset = mention.document.offset
    return [(start + offset, end + offset) for start, end in parts_of(mention)]


def _stretches(flow: Flow, mention: Mention) -> list[Span]:
    return [stretch for span in _spans(mention) for stretch in stretches_of(flow, span)]


def _is_widened(flow: Flow, mention: Mention) -> bool:
    return any(cuts_the_indivisible(flow, span) for span in _spans(mention))


def _without_labels(edition: Edition, numbers: Iterable[int]) -> Markup:
    """The file as it was before an earlier run labelled these works."""
    markup = Markup(edition.content, edition.file)
    works = works_in(markup.root)
    ours = (each for number in numbers for each in works[number].descendants() if is_ours(each))
    edits = [edit for element in ours for edit in _removals(markup.content, element)]
    if not edits:
        return markup
    logger.info("%s: the new labels take the place of an earlier result", edition.file)
    return Markup(_edited(markup.content, edits), edition.file)


def _removals(content: str, element: Element) -> Iterator[Edit]:
    if element.name == "listPerson":
        parent = element.parent
        # These two may not be empty.
        if parent and parent.name in ("particDesc", "standOff") and len(parent.elements()) == 1:
            element = parent
        yield Edit(space_before(content, element.start), element.end, "")
    elif element.name == "rs" and (inner := element.content) is not None:
        for start, end in ((element.start, inner.start), (inner.stop, element.end)):
            if content.endswith(_OUT_OF_CDATA, 0, start) and content.startswith(_INTO_CDATA, end):
                yield Edit(start - len(_OUT_OF_CDATA), end + len(_INTO_CDATA), "")
            else:
                yield Edit(start, end, "")


def _edited(content: str, edits: Iterable[Edit]) -> str:
    return "".join(kept + added for kept, added in interleaved(content, edits))
