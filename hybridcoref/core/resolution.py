"""Who is who in a document: mentions, entities, quotes, and the links that made them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from hybridcoref.core.document import Document


@dataclass(frozen=True, order=True, slots=True)
class Mention:
    """A view on some tokens of a document.

    Mentions are equal when they cover the same tokens, and sort by first token, then by last.

    Attributes:
        document: The document whose tokens are meant.
        first: The index of the first token.
        last: The index of the last token, inclusive.
        gaps: The indices between them that a discontinuous mention leaves out.
    """

    document: Document = field(compare=False, repr=False)
    first: int
    last: int
    gaps: tuple[int, ...] = ()

    # It is called millions of times in a novel, and the generated one builds a tuple first.
    # Single words hash to multiples of 31, not 32, since dictionaries go by the lowest bits.
    def __hash__(self) -> int:
        return self.first * 30 + self.last

    @property
    def indices(self) -> list[int]:
        return [index for index in range(self.first, self.last + 1) if index not in self.gaps]

    @property
    def head(self) -> int:
        """The token that stands highest in the parse; the last one where there is no parse."""
        if self.first == self.last or not self.document.parse:
            return self.last
        return min(self.indices, key=lambda index: sum(1 for _ in self.document.ancestors(index)))

    @property
    def start(self) -> int:
        """The offset of the first character, in code points."""
        return self.document.tokens[self.first].start

    @property
    def end(self) -> int:
        """The offset just past the last character."""
        return self.document.tokens[self.last].end

    @property
    def text(self) -> str:
        """The words as they stand in the text."""
        return self.document.text[self.start : self.end]

    @property
    def norm(self) -> str:
        """The words in normalised spelling, parted by spaces."""
        if self.first == self.last:
            return self.document.tokens[self.first].norm
        return " ".join(self.document.tokens[index].norm for index in self.indices)


@dataclass(frozen=True, slots=True)
class Entity:
    """A character, group or thing.

    Attributes:
        id: Its number in the result, from 1.
        name: The name that a cast or a file gave it, or else one made from its mentions.
        mentions: Its mentions in text order.
        gender: The gender that a cast gave it, if any.
        default_name: The name that was made from its mentions, unless one was given.
    """

    id: int
    name: str
    mentions: tuple[Mention, ...]
    gender: str | None = None
    default_name: str | None = field(default=None, compare=False, repr=False)

    @property
    def is_named(self) -> bool:
        """Whether a cast, a file or a program gave it its name."""
        return bool(self.name) and (self.name != self.default_name or self.gender is not None)


@dataclass(frozen=True, slots=True)
class Quote:
    """A stretch of direct speech with its quotation marks, or of indirect speech.

    Attributes:
        first: The index of the first token.
        last: The index of the last token, inclusive.
        speaker: The id of the entity that speaks, if it is known.
        addressee: The id of the entity that is spoken to, if it is known.
        indirect: Whether it is reported in the subjunctive: *Sie sagte, [er komme nicht]*.
        text: The words as they stand in the text. A `Resolution` fills in this and the offsets.
        start: The offset of the first character, in code points.
        end: The offset just past the last character.
    """

    first: int
    last: int
    speaker: int | None = None
    addressee: int | None = None
    indirect: bool = field(default=False, kw_only=True)
    text: str = field(default="", compare=False, kw_only=True)
    start: int = field(default=0, compare=False, repr=False, kw_only=True)
    end: int = field(default=0, compare=False, repr=False, kw_only=True)

    def placed_in(self, document: Document) -> "Quote":
        """The same quote with its text and offsets, if the document has its tokens."""
        if self.last >= len(document.tokens):
            return self
        start, end = document.tokens[self.first].start, document.tokens[self.last].end
        text = document.text[start:end]
        if (start, end, text) == (self.start, self.end, self.text):
            return self
        return replace(self, text=text, start=start, end=end)


@dataclass(frozen=True, slots=True)
class Link:
    """Why two mentions are in one entity.

    Attributes:
        mention: The mention that was resolved.
        antecedent: The mention that it was joined to.
        source: The rule or model that joined them.
        score: How sure that was. The merger's is a probability, unless the result's provenance
            says that it is not `calibrated`.
        support: The parts that were for a link of the merger's.
        objections: The parts that were against it.
    """

    mention: Mention
    antecedent: Mention
    source: str
    score: float
    support: tuple[str, ...] = ()
    objections: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a resolver weighed, losers included. A `None` candidate stands for "no one".

    `speakers` and `addressees` are keyed by the first token of the quote.
    """

    antecedents: Mapping[Mention, Mapping[Mention | None, float]] = field(default_factory=dict)
    speakers: Mapping[int, Mapping[Mention | None, float]] = field(default_factory=dict)
    addressees: Mapping[int, Mapping[Mention | None, float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Resolution:
    """A resolver's answer for one document, or a corpus's labels for it.

    Attributes:
        document: The text with its tokens.
        entities: The entities, each with its mentions.
        quotes: The direct and the indirect speech.
        links: The links that made the entities.
        evidence: The scores of all candidates, for the merger and for `explain`.
        provenance: What it takes to cite and repeat the result, as plain JSON values.
    """

    document: Document
    entities: Sequence[Entity] = ()
    quotes: Sequence[Quote] = ()
    links: Sequence[Link] = field(default=(), repr=False)
    evidence: Evidence = field(default_factory=Evidence, repr=False)
    provenance: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if self.quotes:
            object.__setattr__(self, "quotes", [q.placed_in(self.document) for q in self.quotes])

    @cached_property
    def entity_of(self) -> dict[Mention, Entity]:
        """The entity of each mention."""
        return {mention: entity for entity in self.entities for mention in entity.mentions}

    @cached_property
    def direct_quotes(self) -> list[Quote]:
        """The quotes without the indirect speech."""
        return [quote for quote in self.quotes if not quote.indirect]

    @cached_property
    def mentions(self) -> list[Mention]:
        """All mentions in text order."""
        return sorted(self.entity_of)
