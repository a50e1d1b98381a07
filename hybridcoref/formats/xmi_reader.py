"""An XMI file of DROC or of CorefAnnotator, in any of its type systems, as a labelled document.

CorefAnnotator keeps TEI elements beside a text: a play's turns, headings and quotes. It drops all
types that it does not know, so these elements also carry what its own types cannot say.
"""

import html
import logging
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from lxml import etree

from hybridcoref.core.document import STAGE, Document, Passage, ranges_between
from hybridcoref.core.errors import InputError, check_length
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.corpus_files import is_speech, with_marks
from hybridcoref.formats.input_file import parse_xml
from hybridcoref.formats.labels import Chain, QuoteSpan, Span, resolution_at, strip_span, tokens_in
from hybridcoref.german.function_words import FEMININE, MASCULINE
from hybridcoref.text.tokens import segment_by_rule, tokens_at

logger = logging.getLogger(__name__)

Element = etree._Element

XMI = "http://www.omg.org/XMI"
XMI_ID = f"{{{XMI}}}id"
CAS = "http:///uima/cas.ecore"
DROC = "http:///de/uniwue/kalimachos/coref/type.ecore"
SEGMENTATION = "http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore"
MARKUP = "http:///de/unistuttgart/ims/uima/io/xml/type.ecore"
# Before version 1, in version 1, and in version 2.
ANNOTATOR = tuple(
    f"http:///de/unistuttgart/ims/coref/annotator/api{version}.ecore"
    for version in ("", "/v1", "/v2")
)
INITIAL_VIEW = "_InitialView"


class Utf16:
    """Java counts a character beyond U+FFFF, such as an emoji, as two."""

    def __init__(self, text: str) -> None:
        self._wide = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
        self._wide_in_units = [at + number for number, at in enumerate(self._wide)]

    def units(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def offset(self, units: int) -> int:
        return units - bisect_left(self._wide_in_units, units - 1)


class Cas:
    """A UIMA document: the text of the first view, and what is annotated on it.

    It is read without its type system, which files do not keep to.
    """

    def __init__(self, root: Element, file: str, unusable: list[str] | None) -> None:
        self._file, self._unusable = file, unusable
        self._by_type: dict[str, list[Element]] = defaultdict(list)
        self._by_id: dict[str | None, Element] = {}
        for element in root.iterchildren("{*}*"):
            self._by_type[element.tag].append(element)
            self._by_id[element.get(XMI_ID)] = element
        sofas = [each for each in self._by_type[f"{{{CAS}}}Sofa"] if "sofaString" in each.attrib]
        if not sofas:
            raise InputError(file, "this XMI holds no text: it has no cas:Sofa with a sofaString")
        sofa = next((each for each in sofas if each.get("sofaID") == INITIAL_VIEW), sofas[0])
        self.text = sofa.get("sofaString", "")
        self._other_sofas = {each.get(XMI_ID) for each in sofas if each is not sofa}
        self.utf16 = Utf16(self.text)
        views = self._by_type[f"{{{CAS}}}View"]
        self._indexed = {key for view in views for key in view.get("members", "").split()}

    def select(self, name: str, *namespaces: str) -> list[Element]:
        """All of one type. What was deleted stays in the file while anything points at it."""
        found = [
            element
            for namespace in namespaces
            for element in self._by_type[f"{{{namespace}}}{name}"]
            if element.get("sofa", "") not in self._other_sofas
        ]
        return [element for element in found if element.get(XMI_ID) in self._indexed] or found

    def follow(self, element: Element, feature: str) -> list[Element]:
        """What a feature points at. An array may be spelt out in it, or be an element itself."""
        found = []
        for key in element.get(feature, "").split():
            if (target := self._by_id.get(key)) is None:
                self.warn(element, f"has the {feature} {key}, which is not in the file; ignored")
            elif target.tag == f"{{{CAS}}}FSArray" and feature != "elements":
                found += self.follow(target, "elements")
            elif target.tag != f"{{{CAS}}}NULL":
                found.append(target)
        return found

    def spans(self, elements: list[Element]) -> Iterator[tuple[Element, Span]]:
        """Each with its offsets in code points. One outside the text is a broken label."""
        length = self.utf16.units(len(self.text))
        for element in elements:
            begin, end = element.get("begin", "0"), element.get("end", "0")
            is_numeric = all(re.fullmatch(r"\d{1,10}", each) for each in (begin, end))
            if is_numeric and int(begin) <= int(end) <= length:
                yield element, (self.utf16.offset(int(begin)), self.utf16.offset(int(end)))
                continue
            cause = f"runs from {begin} to {end}, which is no stretch of the {length} characters"
            if self._unusable is None:
                raise InputError(self._file, f"{_called(element)} {cause}", _line(element))
            self.warn(element, f"{cause}; left out")

    def warn(self, element: Element, cause: str) -> None:
        logger.warning("%s, line %s: %s %s", self._file, _line(element), _called(element), cause)
        if self._unusable is not None:
            self._unusable.append(cause)


def _line(element: Element) -> int | None:
    return cast("int | None", element.sourceline)


def _called(element: Element) -> str:
    """Most files are one line, so the id is what finds the place."""
    return f"{etree.QName(element).localname} {element.get(XMI_ID, '')}".rstrip()


_OUR_ID = re.compile(r"e(\d{1,9})")

SEXES = {FEMININE: "FEMALE", MASCULINE: "MALE"}
ROLES = ("who", "toWhom")
_AROUND_THE_WORK = ("teiHeader", "front", "back")
_SKIPPED = (*_AROUND_THE_WORK, "note", "fw", "gap")
_ATTRIBUTE = re.compile(r'(?<!\S)([\w:]+)="([^"]*)"')


def read_xmi(
    data: bytes, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
    cas = Cas(parse_xml(data, file), file, unusable)
    check_length(cas.text, file)
    markup = _TeiElements(cas)
    chains = _annotator_chains(cas, markup.genders()) or droc_chains(cas)
    document = _with_own_tokens(
        segment_by_rule(markup.laid_out(Document(name, cas.text), chains)), cas
    )
    in_droc = droc_speeches(cas)
    speeches = in_droc or markup.speeches(chains)
    labels = resolution_at(document, chains, speeches, file=file, unusable=unusable)
    return [with_marks(labels) if in_droc else labels]


def _with_own_tokens(makeshift: Document, cas: Cas) -> Document:
    """The file's tokens, sentences and paragraphs. Makeshift ones fill in for what it lacks."""

    def spans_of(*names: str) -> list[Span]:
        found = [each for name in names for each in cas.select(name, DROC, SEGMENTATION)]
        return sorted(span for _, span in cas.spans(found))

    spans = list(_apart(cas.text, spans_of("POS") or spans_of("Token")))
    if not spans:
        return makeshift
    covered = {index for span in spans for index in tokens_in(makeshift, *span)}
    spans += [
        (token.start, token.end)
        for index, token in enumerate(makeshift.tokens)
        if index not in covered and token.text.isprintable() and token.text != "\ufffd"
    ]
    spans.sort()

    def starts(name: str, guessed: Iterable[range]) -> set[int]:
        offsets = [at for span in spans_of(name) for at in span]
        offsets = offsets or [makeshift.tokens[unit.start].start for unit in guessed]
        return {bisect_left(spans, (at, 0)) for at in offsets}

    paragraphs = starts("Paragraph", makeshift.paragraphs)
    sentences = starts("Sentence", makeshift.sentences) | paragraphs
    return replace(
        makeshift,
        tokens=tokens_at(cas.text, spans),
        sentences=ranges_between(sorted(sentences), len(spans)),
        paragraphs=ranges_between(sorted(paragraphs), len(spans)),
        makeshift=False,
    )


def _apart(text: str, spans: Iterable[Span]) -> Iterable[Span]:
    """Without white space at their ends, and without overlaps."""
    reached = 0
    for start, end in spans:
        first, stop = strip_span(text, max(start, reached), end)
        if first < stop:
            yield first, (reached := stop)


def _annotator_chains(cas: Cas, gender_of: Mapping[str, str]) -> list[Chain]:
    """A mention has one entity, so words that are marked for several make a group of those."""
    owners: dict[tuple[Span, ...], dict[Element, None]] = defaultdict(dict)
    for mention, parts in _mentions(cas):
        owners[parts] |= dict.fromkeys(cas.follow(mention, "Entity") or [mention])
    groups = {
        frozenset(members): entity
        for entity in (*cas.select("EntityGroup", *ANNOTATOR), *cas.select("Entity", *ANNOTATOR))
        if len(members := cas.follow(entity, "Members")) > 1
    }
    mentions: dict[frozenset[Element], list[tuple[Span, ...]]] = defaultdict(list)
    for parts, found in owners.items():
        entities = frozenset(found)
        mentions[frozenset([groups[entities]]) if entities in groups else entities].append(parts)
    chains: list[Chain] = []
    for (entity, *others), spans in mentions.items():
        if others:
            labels = sorted(filter(None, (each.get("Label") for each in (entity, *others))))
            chains.append(Chain(spans, f"group {len(chains)}", " + ".join(labels)))
        else:
            label, xml_id = entity.get("Label", ""), entity.get("XmlId", "")
            ours = _OUR_ID.fullmatch(xml_id)
            key = int(ours[1]) if ours else entity.get(XMI_ID)
            chains.append(Chain(spans, key, label, gender_of.get(xml_id or label)))
    return chains


def _mentions(cas: Cas) -> Iterator[tuple[Element, tuple[Span, ...]]]:
    """In version 2 a mention has only its surfaces. Before, it was its own first part."""
    further: dict[Element, list[Element]] = defaultdict(list)
    for name in ("DetachedMentionPart", "MentionSurface"):
        for part in cas.select(name, *ANNOTATOR):
            for mention in cas.follow(part, "Mention"):
                further[mention].append(part)
    for mention in cas.select("Mention", *ANNOTATOR):
        parts = cas.follow(mention, "Surface")
        if not parts:
            first = [mention] if "end" in mention.attrib else []
            parts = [*first, *cas.follow(mention, "Discontinuous"), *further[mention]]
        if spans := {span for _, span in cas.spans(parts)}:
            yield mention, tuple(sorted(spans))


@dataclass(frozen=True)
class _Tagged:
    start: int
    end: int
    attributes: Mapping[str, str]


class _TeiElements:
    def __init__(self, cas: Cas) -> None:
        self._cas = cas
        self._by_tag: dict[str, list[_Tagged]] = defaultdict(list)
        elements = cas.spans(cas.select("XMLElement", MARKUP))
        for element, span in sorted(elements, key=lambda found: found[1]):
            pairs = _ATTRIBUTE.findall(element.get("Attributes", ""))
            attributes = {key: html.unescape(value) for key, value in pairs}
            self._by_tag[element.get("Tag", "")].append(_Tagged(*span, attributes))

    def genders(self) -> dict[str, str]:
        """By `xml:id`."""
        return {
            person.attributes["xml:id"]: gender
            for person in self._by_tag["person"]
            for gender, sex in SEXES.items()
            if person.attributes.get("sex", "").upper() == sex and "xml:id" in person.attributes
        }

    def laid_out(self, document: Document, chains: Sequence[Chain]) -> Document:
        """Nothing is skipped that has a mention in it."""
        starts = sorted(parts[0][0] for chain in chains for parts in chain.mentions)
        skipped = [
            Passage(each.start, each.end, each.attributes.get("reason", tag))
            for tag in _SKIPPED
            for each in self._by_tag[tag]
            if bisect_left(starts, each.start) == bisect_left(starts, each.end)
        ]
        skipped.sort(key=lambda passage: passage.start)
        around = [passage for passage in skipped if passage.label in _AROUND_THE_WORK]
        headings = [
            Passage(each.start, each.end, each.attributes.get("n") or self._words(each))
            for each in self._by_tag["head"]
            if not any(other.start <= each.start < other.end for other in around)
        ]
        turns, directions = self._turns()
        return replace(
            document, skipped=skipped, headings=headings, turns=turns, directions=directions
        )

    def speeches(self, chains: Sequence[Chain]) -> list[QuoteSpan]:
        """The quotes that we wrote, and the turns of a play whose headings are mentions."""
        id_at = {(parts[0][0], parts[-1][1]): each.id for each in chains for parts in each.mentions}
        known = {f"#e{chain.id}": chain.id for chain in chains if isinstance(chain.id, int)}

        def holder(said: _Tagged, role: str) -> int | str | None:
            # By a mention first, so that the role follows when entities are merged or split.
            ends = re.fullmatch(r"(\d{1,10}) (\d{1,10})", said.attributes.get(f"{role}At", ""))
            start, end = map(self._cas.utf16.offset, map(int, ends.groups())) if ends else (0, 0)
            return id_at.get((start, end), known.get(said.attributes.get(role, "")))

        found = [
            QuoteSpan(said.start, said.end, *(holder(said, role) for role in ROLES))
            for said in self._by_tag["said"]
        ]
        id_from = {start: chain for (start, _), chain in id_at.items()}
        headings = self._by_tag["speaker"]
        for turn in self._by_tag["sp"]:
            at = bisect_left(headings, turn.start, key=lambda heading: heading.start)
            if at < len(headings) and self._cas.text[headings[at].end : turn.end].strip():
                found.append(QuoteSpan(headings[at].end, turn.end, id_from.get(headings[at].start)))
        return found

    def _turns(self) -> tuple[list[Passage], list[Passage]]:
        """The turns with the stage directions between them, and the directions within them."""
        turns = [
            Passage(each.start, each.end, " ".join(who.removeprefix("#") for who in speakers))
            for each in self._by_tag["sp"]
            if (speakers := each.attributes.get("who", "").split())
        ]
        stages = [Passage(each.start, each.end, STAGE) for each in self._by_tag["stage"]]
        outer: list[Passage] = []
        inner = []
        for turn in sorted(turns + stages, key=lambda turn: (turn.start, -turn.end)):
            if not outer or turn.start >= outer[-1].end:
                outer.append(turn)
            elif turn.label == STAGE:
                inner.append(turn)
        return outer, inner

    def _words(self, element: _Tagged) -> str:
        return " ".join(self._cas.text[element.start : element.end].split())


def droc_chains(cas: Cas) -> list[Chain]:
    mentions: dict[str, list[list[Span]]] = defaultdict(list)
    for element, span in cas.spans(cas.select("NamedEntity", DROC)):
        mentions[_entity_of(element)].append([span])
    return [Chain(spans, entity) for entity, spans in mentions.items()]


def droc_speeches(cas: Cas) -> list[QuoteSpan]:
    speeches = []
    for element, span in cas.spans(cas.select("DirectSpeech", DROC)):
        speaker, addressee = (
            next(map(_entity_of, cas.follow(element, role)), None)
            for role in ("Speaker", "SpokenTo")
        )
        if is_speech(element.get("Category", ""), speaker):
            speeches.append(QuoteSpan(*span, speaker, addressee))
    return speeches


def _entity_of(mention: Element) -> str:
    """A mention without an ID stands alone."""
    return mention.get("ID", "").strip() or f"mention {mention.get(XMI_ID)}"
