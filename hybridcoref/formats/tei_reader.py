"""TEI prose and drama as a Document: its people, who speaks, and the chains that `ref` marks."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from hybridcoref.core.document import STAGE, Document, Passage, Source
from hybridcoref.core.errors import InputError, check_length
from hybridcoref.core.resolution import Resolution
from hybridcoref.entities import Character
from hybridcoref.formats.corpus_files import is_droc, read_droc
from hybridcoref.formats.input_file import decode_xml, parse_xml
from hybridcoref.formats.labels import Chain, Span, resolution_at, tokens_in
from hybridcoref.formats.tei_text import (
    AUTHOR,
    DIVISIONS,
    REFERENCES,
    VERSION,
    Element,
    ReadingText,
    XmlTree,
    is_ours,
    works_in,
)
from hybridcoref.german.function_words import FEMININE, MASCULINE
from hybridcoref.speech.turns import Turn, speaker_mentions

logger = logging.getLogger(__name__)

_LISTED = ("person", "personGrp", "castItem", "role")
_NAMES = ("persName", "name", "role")
_NAME_PARTS = ("forename", "surname", "roleName", "nameLink", "addName", "genName")
_BARE_ID = re.compile(r"[^\W\d][\w-]*")
_SEX = ("sex", "gender")
# TEI leaves the values open. The digits are those of ISO 5218.
_GENDERS = dict.fromkeys(("f", "female", "w", "weiblich", "2"), FEMININE)
_GENDERS |= dict.fromkeys(("m", "male", "männlich", "1"), MASCULINE)

_HINT = 0.5


@dataclass(frozen=True)
class Edition:
    """A whole file. Encoding the `content` gives its bytes again, byte order mark and all."""

    content: str = field(repr=False)
    encoding: str
    file: str


@dataclass(frozen=True)
class Part:
    """One turn of a play. `who` holds the edition's pointers to its speakers, if it has any."""

    span: Span
    heading: Span | None
    label: str
    who: str
    character: Character

    @property
    def is_joint(self) -> bool:
        return " " in self.who


@dataclass(frozen=True)
class TeiSource(Source):
    """The text is that of the edition's work with this `number`."""

    edition: Edition
    number: int
    parts: Sequence[Part] = field(default=(), repr=False)

    @property
    def format(self) -> str:
        return "tei"

    def only_in_file(self, document: Document) -> list[str]:
        return ["the TEI header and markup"]


def is_play(document: Document) -> bool:
    """A novel with a scene in it is none."""
    if not TeiSource.of(document):
        return False
    return sum(turn.end - turn.start for turn in document.turns) > len(document.text) / 2


def turn_of(document: Document, part: Part) -> Turn:
    """The part in tokens."""

    def tokens(span: Span) -> range:
        return tokens_in(document, span[0] - document.offset, span[1] - document.offset)

    spoken = tokens(part.span)
    heading = tokens(part.heading) if part.heading else spoken[:0]
    return Turn(part.label, spoken, heading, is_marked=True)


class People:
    """A file's `listed` people by their pointers, such as `#anna`."""

    def __init__(self, root: Element) -> None:
        self.listed = {pointer: _character(entry) for pointer, entry in _entries(root)}
        # What an earlier run has guessed must not become the cast of the next.
        self._cast = {p: self.listed[p] for p, entry in _entries(root) if not _is_guessed(entry)}

    def by_name(self, work: Element) -> dict[str, str]:
        """The pointers of the work's cast, by their names in lower case, if unique."""
        found: dict[str, list[str]] = {}
        for pointer, _ in _entries(work):
            if pointer in self._cast:
                found.setdefault(self._cast[pointer].name.lower(), []).append(pointer)
        return {name: pointers[0] for name, pointers in found.items() if len(pointers) == 1}

    def parts(self, work: Element, flow: ReadingText) -> Iterator[Part]:
        """Each <sp>. Without a `who`, its <speaker> says who it is."""
        by_name, unlisted = self.by_name(work), dict[str, Character]()
        for speech in flow.elements:
            if speech.name != "sp" or not (span := flow.span_of(speech)):
                continue
            heading = _heading(speech, flow)
            name = _name_in(flow.text[slice(*heading)]) if heading else ""
            who = pointers_in(speech, "who") or by_name.get(name.lower(), "")
            if label := (who.replace("#", "").replace(" ", "+") or name.lower()).replace(" ", "_"):
                character = self._cast.get(who) or unlisted.setdefault(
                    label, Character(name or label, (label,))
                )
                yield Part(span, heading, label, who, character)


def pointers_in(element: Element, attribute: str) -> str:
    """An attribute's pointers in one order, with the `#` that older editions leave out."""
    found = element.attributes.get(attribute, "").split()
    return " ".join(sorted({f"#{each}" if _BARE_ID.fullmatch(each) else each for each in found}))


def _entries(within: Element) -> Iterator[tuple[str, Element]]:
    found = (each for each in within.descendants() if each.name in _LISTED and each.id)
    return ((f"#{entry.id}", entry) for entry in found)


def _is_guessed(entry: Element) -> bool:
    return entry.parent is not None and is_ours(entry.parent)


def _character(entry: Element) -> Character:
    """Its id as an alias keeps two people of one name apart."""
    names = entry.elements(*_NAMES) or ([entry] if entry.name in ("role", "castItem") else [])
    name = " ".join(_spelled(names[0]).split()).rstrip(",.") if names else ""
    return Character(name or str(entry.id), (str(entry.id),), _gender(entry))


def _gender(entry: Element) -> str | None:
    """A group has none: men together are *sie*, and never *er*."""
    if entry.name == "personGrp":
        return None
    holders = [entry, *entry.elements("role"), *([entry.parent] if entry.parent else [])]
    values = [each.attributes.get(key, "") for each in holders for key in _SEX]
    values += [each.attributes.get("value", each.text()) for each in entry.elements(*_SEX)]
    return next(filter(None, (_GENDERS.get(value.strip().lower()) for value in values)), None)


def _spelled(name: Element) -> str:
    inner = "".join(
        _spelled(child) if isinstance(child, Element) else child.text for child in name.children
    )
    return "" if name.name == "note" else f" {inner} " if name.name in _NAME_PARTS else inner


def _heading(speech: Element, flow: ReadingText) -> Span | None:
    """Without the direction in *ANNA (zu ihrem Bruder)*."""
    if not (span := next(map(flow.span_of, speech.elements("speaker")), None)):
        return None
    bracket = flow.text.find("(", span[0] + 1, span[1])
    return span if bracket < 0 else (span[0], bracket)


def _name_in(heading: str) -> str:
    name = " ".join(heading.split()).rstrip(" .:,")
    return name.title() if name.replace("ß", "").isupper() else name


def own_references(flow: ReadingText) -> dict[Span, str]:
    """The pointers of the edition's own tags, by the text that they stand around."""
    return {
        span: pointer
        for element in flow.elements
        if element.name in REFERENCES
        and (pointer := pointers_in(element, "ref"))
        and (span := flow.span_of(element))
    }


def known_pointers(
    result: Resolution,
    parts: Sequence[Part],
    references: Mapping[Span, str],
    by_name: Mapping[str, str],
) -> dict[int, str]:
    """By entity id: told by speaker headings, the edition's own tags, and last by names.

    No two entities get the same pointer, since they would be read back as one.
    """
    document = result.document
    votes: dict[tuple[int, str], float] = defaultdict(float)
    for part in parts:
        if not part.who:
            continue
        for mention in filter(None, speaker_mentions(turn_of(document, part), result.mentions)):
            # Of a joint heading, only one name may have been found.
            votes[result.entity_of[mention].id, part.who] += _HINT if part.is_joint else 1
    for entity in sorted(result.entities, key=lambda entity: -len(entity.mentions)):
        if pointer := by_name.get(entity.name.lower()):
            votes[entity.id, pointer] += _HINT
        for mention in entity.mentions:
            span = (mention.start + document.offset, mention.end + document.offset)
            if pointer := references.get(span):
                votes[entity.id, pointer] += 1
    pointers: dict[int, str] = {}
    given = set()
    for entity_id, pointer in sorted(votes, key=lambda pair: -votes[pair]):
        if entity_id not in pointers and pointer not in given:
            pointers[entity_id] = pointer
            given.add(pointer)
    return pointers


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
