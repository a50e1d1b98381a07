"""Two sets of labels for one text, whose tokens differ, brought onto the same tokens."""

import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.formats.by_offsets import Chain, Span, cut_at, mention_at, resolution_at, runs_of
from hybridcoref.formats.sources import LabelledSource

# Quotation marks, apostrophes, dashes, what parts a word, and what stands in for the invisible.
_IGNORED = "„“”‟\"»«›‹‚'’‘`´ʼ¬\ufffd"
_IGNORED_CATEGORIES = ("Pd", "Cc", "Cf")


class Letters:
    """The characters of a document's tokens, less those in which two copies of a text differ."""

    def __init__(self, document: Document) -> None:
        self.document = document
        words = [_compared(token.text) for token in document.tokens]
        self.string = "".join(words)
        self.starts = [0, *accumulate(map(len, words))]

    def token_at(self, place: int) -> int:
        """The token that holds a letter. Past the last letter, it is the number of tokens."""
        return bisect_right(self.starts, place) - 1

    def places(self, first: int, last: int) -> range:
        return range(self.starts[first], self.starts[last + 1])

    def span(self, places: range) -> Span:
        """Where some letters stand in the text."""
        return (self._offset(places[0]), self._offset(places[-1]) + 1) if places else (0, 0)

    def _offset(self, place: int) -> int:
        token = self.document.tokens[index := self.token_at(place)]
        counts = list(accumulate(len(_compared(character)) for character in token.text))
        return token.start + bisect_left(counts, place - self.starts[index] + 1)


def on_common_tokens(*sides: tuple[Resolution, Letters]) -> list[Resolution]:
    """The labels over the first side's tokens that have a parse, or else over the very first's.

    These are cut where another side's mention needs it, so that only equal characters match.
    """
    base = next((letters for _, letters in sides if letters.document.parse), sides[0][1])
    all_chains = [
        [
            Chain([_parts(each, letters, base) for each in entity.mentions], entity.id, entity.name)
            for entity in labels.entities
        ]
        for labels, letters in sides
    ]
    parts = (part for chains in all_chains for c in chains for each in c.mentions for part in each)
    common = cut_at(base.document, parts)
    return [
        resolution_at(_for_side(common, letters, base), chains)
        for (_, letters), chains in zip(sides, all_chains, strict=True)
    ]


def _parts(mention: Mention, own: Letters, base: Letters) -> list[Span]:
    return [base.span(own.places(first, last)) for first, last in runs_of(mention)]


def _for_side(common: Document, own: Letters, base: Letters) -> Document:
    """With the side's own name, and with the heads that its file states."""
    source = own.document.source
    if source.heads:
        heads = {}
        for mention, head in source.heads.items():
            moved = mention_at(common, _parts(mention, own, base))
            word = mention_at(common, [base.span(own.places(head, head))])
            if moved and word:
                heads[moved] = word.first
        source = LabelledSource(heads=heads)
    return replace(common, name=own.document.name, source=source)


@lru_cache(maxsize=200_000)
def _compared(word: str) -> str:
    """Decomposed, which also spells out ſ, … and ligatures."""
    return "".join(
        unicodedata.normalize("NFKD", character)
        for character in word
        if not (
            character.isspace()
            or character in _IGNORED
            or unicodedata.category(character) in _IGNORED_CATEGORIES
        )
    )
