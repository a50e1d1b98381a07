"""What a Document keeps of its TEI file: the edition, its people, and who speaks in a play."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from hybridcoref.core.constraints import Character
from hybridcoref.core.document import Document, Source
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.by_offsets import Span, tokens_in
from hybridcoref.formats.tei.elements import REFERENCES, Element, is_ours
from hybridcoref.formats.tei.flow import ReadingText
from hybridcoref.german.pronouns import FEMININE, MASCULINE
from hybridcoref.speech.turns import Turn, speaker_mentions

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
