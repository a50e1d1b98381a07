"""The user's text with its tokens, sentences and optional layers: the parse and the speakers."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from hybridcoref.core.resolution import Mention, Resolution


@dataclass(frozen=True, slots=True)
class Token:
    """A stretch of the text. `norm` is its normalised spelling, the only one that models see."""

    text: str
    start: int
    end: int
    norm: str


@dataclass(frozen=True, slots=True)
class Syntax:
    """One token's analysis in Universal Dependencies. `head` is a token index, None at the root."""

    lemma: str
    upos: str
    xpos: str
    feats: Mapping[str, str]
    head: int | None
    deprel: str

    @property
    def relation(self) -> str:
        """The universal part of the relation: `nsubj` for `nsubj:pass`."""
        return self.deprel.partition(":")[0]


@dataclass(frozen=True, slots=True)
class Passage:
    """A labelled stretch of the text, by offsets, since it is known before the tokens are.

    `level` is the depth that markup gives a heading, as 2 for <h2>. It only serves to split a
    collection, and is not saved.
    """

    start: int
    end: int
    label: str
    level: int = field(default=0, compare=False, repr=False)


class Source:
    """A reader's record of a document's file. This base class is that of a plain text.

    `heads` has the head tokens that the file states for its mentions, and `line_numbers` the line
    of each token, if the file has a line for each.
    """

    heads: "Mapping[Mention, int]" = MappingProxyType({})
    line_numbers: Sequence[int] = ()

    @property
    def format(self) -> str | None:
        """The format whose writer puts labels back into the file."""
        return None

    @classmethod
    def of(cls, document: "Document") -> Self | None:
        """The document's record if it is of this kind, for code that works on that one format."""
        return document.source if isinstance(document.source, cls) else None

    def has_labels(self, resolution: "Resolution") -> bool:
        """Whether these are the file's own labels, and not a resolver's for the same document."""
        return False

    def only_in_file(self, document: "Document") -> Sequence[str]:
        """What the file holds that the document does not, in words for a warning."""
        return ()


NO_SOURCE = Source()


@dataclass(frozen=True, eq=False)
class Document:
    """A text, untouched, with what is known of it.

    Attributes:
        name: What it is called in outputs and messages.
        text: The text, which all offsets count in code points.
        tokens: Plain text has none until it is parsed.
        sentences: Ranges of token indices.
        paragraphs: Ranges of token indices.
        parse: One analysis for each token, or none at all.
        speakers: A play's speaker for each token, or none at all.
        source: A reader's record of the file, with which the writer of the same format puts
            labels back into it.
        headings: The passages that open the chapters.
        turns: A play's speakers by offsets, until there are tokens to carry them.
        skipped: Passages that are no part of the work, and get no tokens.
        offset: Where a tale starts in the collection that it was cut out of.
        makeshift: Whether the file had no tokens, and these were made without a model, only to
            carry its labels.
        directions: The stage directions that a file marks within turns. Their tokens keep the
            turn's speaker, as in the models' training data.
    """

    name: str
    text: str = field(repr=False)
    tokens: Sequence[Token] = field(default=(), repr=False)
    sentences: Sequence[range] = field(default=(), repr=False)
    paragraphs: Sequence[range] = field(default=(), repr=False)
    parse: Sequence[Syntax] = field(default=(), repr=False)
    speakers: Sequence[str | None] = field(default=(), repr=False)
    source: Source = field(default=NO_SOURCE, repr=False)
    headings: Sequence[Passage] = field(default=(), repr=False)
    turns: Sequence[Passage] = field(default=(), repr=False)
    skipped: Sequence[Passage] = field(default=(), repr=False)
    offset: int = field(default=0, repr=False)
    makeshift: bool = field(default=False, repr=False)
    directions: Sequence[Passage] = field(default=(), repr=False)

    @cached_property
    def sentence_of(self) -> list[int]:
        """For each token, the number of its sentence."""
        return [number for number, sentence in enumerate(self.sentences) for _ in sentence]

    @cached_property
    def paragraph_of(self) -> list[int]:
        """For each token, the number of its paragraph."""
        return [number for number, paragraph in enumerate(self.paragraphs) for _ in paragraph]

    @cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parse]
        for index, word in enumerate(self.parse):
            if word.head is not None:
                children[word.head].append(index)
        return children

    def children(self, index: int, *relations: str) -> list[int]:
        """A token's dependents in text order; only those of the given relations, if any."""
        return [
            child
            for child in self._children[index]
            if not relations or self.parse[child].relation in relations
        ]

    def ancestors(self, index: int) -> Iterator[int]:
        """A token's head, its head's head, and so on up to the root."""
        head = self.parse[index].head
        while head is not None:
            yield head
            head = self.parse[head].head


def ranges_between(starts: Sequence[int], end: int) -> list[range]:
    """Cut `0..end` into ranges at the given ascending starts. No range is empty."""
    cuts = [0, *starts, end]
    return [range(a, b) for a, b in pairwise(cuts) if a < b]


# Stands for the speaker of a stage direction, as in GerDraCor-Coref.
STAGE = "_stage"
# Begins the label of a voice in prose: quotes that are known to have one speaker, but not which.
VOICE = "_voice"


def speakers_of(tokens: Sequence[Token], turns: Sequence[Passage]) -> list[str | None]:
    """The speaker column for turns by offsets. Of two that overlap, the inner one counts."""
    if not turns:
        return []
    starts = [token.start for token in tokens]
    speakers: list[str | None] = [None] * len(tokens)
    for turn in sorted(turns, key=lambda turn: (turn.start, -turn.end)):
        first, stop = bisect_left(starts, turn.start), bisect_left(starts, turn.end)
        speakers[first:stop] = [turn.label] * (stop - first)
    return speakers


def collapse_words(words: Sequence[Syntax], token_of: Sequence[int]) -> list[Syntax]:
    """One analysis for each token of a sentence: that of its word nearest to the root.

    The heads of `words` index `words`, and `token_of` gives each word's token in the document.
    """

    def depth(index: int) -> int:
        head, steps = words[index].head, 0
        while head is not None:
            head, steps = words[head].head, steps + 1
        return steps

    chosen: dict[int, int] = {}
    for index, token in enumerate(token_of):
        if token not in chosen or depth(index) < depth(chosen[token]):
            chosen[token] = index
    return [
        word if word.head is None else replace(word, head=token_of[word.head])
        for word in (words[index] for index in chosen.values())
    ]


def parse_features(column: str | None) -> dict[str, str]:
    """`Case=Nom|Number=Sing` as a dictionary."""
    pairs = (item.partition("=") for item in (column or "").split("|"))
    return {key: value for key, _, value in pairs if value}
