"""Who is who in a document: mentions, entities, quotes, and the links that made them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hybridcoref.core.document import Document


@dataclass(frozen=True, order=True, slots=True)
class Mention:
    """A view on the tokens `first..last` (inclusive) of a document, less any `gaps`.

    Mentions are equal when they cover the same tokens, and sort by first token, then by last.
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
        return self.document.text[self.start : self.end]

    @property
    def norm(self) -> str:
        if self.first == self.last:
            return self.document.tokens[self.first].norm
        return " ".join(self.document.tokens[index].norm for index in self.indices)


@dataclass(frozen=True, slots=True)
class Entity:
    """A character or group, with its mentions in text order. `gender` is one that a cast gave."""

    id: int
    name: str
    mentions: tuple[Mention, ...]
    gender: str | None = None
    # The name that was made from its mentions, unless the name is known to have been given.
    default_name: str | None = field(default=None, compare=False, repr=False)

    @property
    def is_named(self) -> bool:
        """Whether a cast, a file or a program gave it its name."""
        return bool(self.name) and (self.name != self.default_name or self.gender is not None)


@dataclass(frozen=True, slots=True)
class Quote:
    """Direct speech over the tokens `first..last`, marks included, with the ids of two entities."""

    first: int
    last: int
    speaker: int | None = None
    addressee: int | None = None


@dataclass(frozen=True, slots=True)
class Link:
    """Why two mentions are in one entity: the rule or model that joined them, and its score.

    The merger names the parts that were for and against the link. Its score is a probability,
    unless the result's provenance says that it is not `calibrated`.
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

    `provenance` holds, as plain JSON values, what it takes to cite and repeat the result.
    """

    document: Document
    entities: Sequence[Entity] = ()
    quotes: Sequence[Quote] = ()
    links: Sequence[Link] = field(default=(), repr=False)
    evidence: Evidence = field(default_factory=Evidence, repr=False)
    provenance: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def entity_of(self) -> dict[Mention, Entity]:
        return {mention: entity for entity in self.entities for mention in entity.mentions}

    @cached_property
    def mentions(self) -> list[Mention]:
        """All mentions in text order."""
        return sorted(self.entity_of)
