"""What a Document keeps of its TEI file, and what a play's markup tells a resolver."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from hybridcoref.core.constraints import Character
from hybridcoref.core.document import Document, Source
from hybridcoref.core.resolution import Mention
from hybridcoref.formats.by_offsets import Span, tokens_in
from hybridcoref.german.pronouns import pronoun_of
from hybridcoref.text.marks import OPENING

_FIRST = attrgetter("first")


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


def with_speakers(
    document: Document, mentions: Iterable[Mention], named: Mapping[Mention, Character], add: bool
) -> dict[Mention, Character]:
    """Those that a user's cast has `named`, and who the speakers of a TEI play are.

    It may `add` a speaker heading that is no mention yet.
    """
    if not isinstance(document.source, TeiSource):
        return dict(named)
    ordered = sorted({*mentions, *named})
    speakers = {
        mention: part.character
        for part in document.source.parts
        if not part.is_joint
        for mention in speaker_mentions(document, ordered, part, add)
    }
    # An entry that matches one of a speaker's headings stands for that speaker in all turns.
    entry_for = {who: named[mention] for mention, who in speakers.items() if mention in named}
    return {mention: entry_for.get(who, who) for mention, who in speakers.items()} | dict(named)


def speaker_mentions(
    document: Document, ordered: Sequence[Mention], part: Part, add: bool = False
) -> list[Mention]:
    """The longest mention in the turn's heading, and its first *ich*, unless that is quoted."""
    heading, turn = _tokens(document, part.heading or (0, 0)), _tokens(document, part.span)
    words = [at for at in heading if document.tokens[at].norm[:1].isalnum()]
    new = Mention(document, words[0], words[-1]) if add and words else None
    name = max(_within(ordered, heading), key=lambda m: m.last - m.first, default=new)
    quote = next((at for at in turn if document.tokens[at].norm == OPENING), turn.stop)
    pronoun = next(filter(_is_ich, _within(ordered, range(turn.start, quote))), None)
    return [mention for mention in (name, pronoun) if mention]


def _tokens(document: Document, span: Span) -> range:
    return tokens_in(document, span[0] - document.offset, span[1] - document.offset)


def _within(ordered: Sequence[Mention], tokens: range) -> list[Mention]:
    first, stop = (bisect_left(ordered, at, key=_FIRST) for at in (tokens.start, tokens.stop))
    return [mention for mention in ordered[first:stop] if mention.last < tokens.stop]


def _is_ich(mention: Mention) -> bool:
    pronoun = pronoun_of(mention.norm)
    return pronoun is not None and pronoun.family == "ich"
