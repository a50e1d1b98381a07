"""A result as CorefAnnotator's XMI, in the type system 1, which its version 2 opens as well."""

import colorsys
import html
import logging
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from itertools import groupby

from lxml import etree

from hybridcoref.core.document import STAGE, Document, Passage
from hybridcoref.core.escaping import xml_safe
from hybridcoref.core.resolution import Entity, Mention, Quote, Resolution
from hybridcoref.formats.labels import Span, parts_of
from hybridcoref.formats.xmi_reader import (
    ANNOTATOR,
    CAS,
    INITIAL_VIEW,
    MARKUP,
    ROLES,
    SEGMENTATION,
    SEXES,
    XMI,
    XMI_ID,
    Element,
    Utf16,
)

logger = logging.getLogger(__name__)

_NAMESPACES = {
    "xmi": XMI,
    "cas": CAS,
    "api": ANNOTATOR[0],
    "v1": ANNOTATOR[1],
    "metadata": "http:///de/tudarmstadt/ukp/dkpro/core/api/metadata/type.ecore",
    "segmentation": SEGMENTATION,
    "markup": MARKUP,
}
_STYLE = "de.unistuttgart.ims.coref.annotator.plugins.DefaultStylePlugin"
_SOFA = "1"
_GOLDEN_ANGLE = 0.382  # of the circle of hues: entities with close ids get far hues


def write_xmi(resolutions: Iterable[Resolution]) -> str:
    """A file holds one document."""
    return "".join(map(_written, resolutions))


class _File:
    def __init__(self, document: Document) -> None:
        self._name, self._text = document.name, document.text
        self.utf16 = Utf16(document.text)
        self._root = etree.Element(f"{{{XMI}}}XMI", nsmap=_NAMESPACES)
        self._root.set(f"{{{XMI}}}version", "2.0")
        self._count = -1
        self.add("cas:NULL")
        self.add(
            "cas:Sofa", sofaNum="1", sofaID=INITIAL_VIEW, mimeType="text", sofaString=self._text
        )

    def add(self, kind: str, span: Span | None = None, **features: str) -> Element:
        prefix, _, name = kind.partition(":")
        self._count += 1
        attributes = {XMI_ID: str(self._count)}
        if span:
            begin, end = (str(self.utf16.units(at)) for at in span)
            attributes |= {"sofa": _SOFA, "begin": begin, "end": end}
        attributes |= {key: xml_safe(value, self._name) for key, value in features.items()}
        return etree.SubElement(self._root, f"{{{_NAMESPACES[prefix]}}}{name}", attributes)

    def add_markup(self, tag: str, span: Span, attributes: Mapping[str, str]) -> None:
        spelt = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items())
        self.add("markup:XMLElement", span, Tag=tag, Id="", Cls="", Selector=tag, Attributes=spelt)

    def finished(self) -> str:
        members = " ".join(map(str, range(int(_SOFA) + 1, self._count + 1)))
        etree.SubElement(self._root, f"{{{CAS}}}View", sofa=_SOFA, members=members)
        body = etree.tostring(self._root, encoding="unicode", pretty_print=True)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'


def _written(resolution: Resolution) -> str:
    document = resolution.document
    file, name = _File(document), document.name
    whole = (0, len(document.text))
    file.add("metadata:DocumentMetaData", whole, language="de", documentTitle=name, documentId=name)
    file.add("api:Meta", StylePlugin=_STYLE, TypeSystemVersion="v1")
    for entity in resolution.entities:
        _add_entity(file, entity)
    if count := sum(len(parts_of(mention)) > 2 for mention in resolution.mentions):
        cause = "have more than two parts, and CorefAnnotator shows only two"
        logger.warning("%s: %d mentions %s", name, count, cause)
    entities = {entity.id: entity for entity in resolution.entities}
    for quote in resolution.direct_quotes:
        _add_quote(file, document, quote, entities)
    _add_layout(file, document)
    if not document.makeshift:
        _add_segmentation(file, document)
    return file.finished()


def _add_entity(file: _File, entity: Entity) -> None:
    xml_id = f"e{entity.id}"
    features = {"Label": entity.name, "Color": str(_colour(entity.id)), "XmlId": xml_id}
    owner = _id(file.add("v1:Entity", None, **features, Flags="", Hidden="false"))
    if entity.gender in SEXES:
        file.add_markup("person", (0, 0), {"xml:id": xml_id, "sex": SEXES[entity.gender]})
    for first, *further in map(parts_of, entity.mentions):
        mention = file.add("v1:Mention", first, Entity=owner)
        parts = [file.add("v1:DetachedMentionPart", at, Mention=_id(mention)) for at in further]
        if parts:
            mention.set("Discontinuous", _id(parts[0]))


def _add_quote(
    file: _File, document: Document, quote: Quote, entities: Mapping[int, Entity]
) -> None:
    attributes: dict[str, str] = {}
    for role, who in zip(ROLES, (quote.speaker, quote.addressee), strict=True):
        if who is not None and who in entities:
            mention = _nearest(entities[who], quote)
            place = " ".join(str(file.utf16.units(at)) for at in (mention.start, mention.end))
            attributes |= {role: f"#e{who}", f"{role}At": place}
    file.add_markup("said", _span(document, range(quote.first, quote.last + 1)), attributes)


def _nearest(entity: Entity, quote: Quote) -> Mention:
    """The mention that stands closest outside the quote, such as the *er* of *sagte er*."""
    before, after = (
        bisect_left(entity.mentions, at, key=lambda mention: mention.first)
        for at in (quote.first, quote.last + 1)
    )
    outside = [*entity.mentions[max(before - 1, 0) : before], *entity.mentions[after : after + 1]]
    return min(
        outside or entity.mentions[:1],
        key=lambda mention: max(quote.first - mention.last, mention.first - quote.last),
    )


def _add_layout(file: _File, document: Document) -> None:
    for heading in document.headings:
        file.add_markup("head", (heading.start, heading.end), {"n": heading.label})
    for passage in document.skipped:
        file.add_markup("gap", (passage.start, passage.end), {"reason": passage.label})
    for turn in [*(document.turns or _turns_in_column(document)), *document.directions]:
        if turn.label == STAGE:
            file.add_markup("stage", (turn.start, turn.end), {})
        else:
            file.add_markup("sp", (turn.start, turn.end), {"who": f"#{turn.label}"})


def _turns_in_column(document: Document) -> Iterable[Passage]:
    start = 0
    for speaker, run in groupby(document.speakers):
        tokens = range(start, start := start + len(list(run)))
        if speaker:
            yield Passage(*_span(document, tokens), speaker)


def _add_segmentation(file: _File, document: Document) -> None:
    for name, units in (("Paragraph", document.paragraphs), ("Sentence", document.sentences)):
        for unit in units:
            file.add(f"segmentation:{name}", _span(document, unit))
    for token in document.tokens:
        file.add("segmentation:Token", (token.start, token.end))


def _span(document: Document, tokens: range) -> Span:
    return document.tokens[tokens.start].start, document.tokens[tokens[-1]].end


def _id(element: Element) -> str:
    return element.get(XMI_ID, "")


def _colour(number: int) -> int:
    """As Java has it: opaque ARGB in a signed integer."""
    shares = colorsys.hsv_to_rgb(number * _GOLDEN_ANGLE % 1, 0.9, 0.8)
    return int.from_bytes(bytes([255, *(round(255 * share) for share in shares)]), signed=True)
