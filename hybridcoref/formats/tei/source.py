"""What a Document keeps of its TEI file, with the turns of a play."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hybridcoref.core.constraints import Character
from hybridcoref.core.document import Document, Source
from hybridcoref.formats.by_offsets import Span, tokens_in
from hybridcoref.speech.turns import Turn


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
