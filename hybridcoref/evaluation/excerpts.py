"""Cutting a document into shorter ones, and moving mentions between the two."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from hybridcoref.core.document import Document, ranges_between
from hybridcoref.core.resolution import Mention, Resolution


def stretches(labels: Resolution, longest: int) -> list[range]:
    """All tokens, in stretches of at most `longest` that end where a sentence does.

    No labelled mention is cut in two. A stretch that has no place for a cut runs over.
    """
    inside = {at for each in labels.mentions for at in range(each.first + 1, each.last + 1)}
    ends = [each.stop for each in labels.document.sentences if each.stop not in inside]
    starts = [0]
    for end, next_end in pairwise(ends):
        if next_end - starts[-1] > longest:
            starts.append(end)
    return ranges_between(starts, len(labels.document.tokens))


def excerpt(document: Document, stretch: range) -> Document:
    """Whole sentences as a document of their own, with the parse that they have."""
    first, stop = stretch.start, stretch.stop
    tokens = document.tokens[first:stop]
    offset = tokens[0].start

    def cut(units: Sequence[range]) -> list[range]:
        return ranges_between([u.start - first for u in units if u.start in stretch], len(stretch))

    return Document(
        document.name,
        document.text[offset : tokens[-1].end],
        [replace(token, start=token.start - offset, end=token.end - offset) for token in tokens],
        cut(document.sentences),
        cut(document.paragraphs),
        [
            word if word.head is None else replace(word, head=word.head - first)
            for word in document.parse[first:stop]
        ],
        document.speakers[first:stop],
    )


def labelled_excerpt(labels: Resolution, stretch: range) -> Resolution:
    """The excerpt with its mentions and quotes, none of which may cross its ends."""
    first = stretch.start
    quotes = [
        replace(quote, first=quote.first - first, last=quote.last - first)
        for quote in labels.quotes
        if quote.first in stretch
    ]
    own = moved(within(labels, stretch), excerpt(labels.document, stretch), -first)
    return replace(own, quotes=quotes)


def within(labels: Resolution, stretch: range) -> Resolution:
    """The entities with those of their mentions that start in the stretch."""
    entities = [
        replace(entity, mentions=mentions)
        for entity in labels.entities
        if (mentions := tuple(each for each in entity.mentions if each.first in stretch))
    ]
    return Resolution(labels.document, entities)


def moved(labels: Resolution, document: Document, by: int = 0) -> Resolution:
    """The entities as views on another document, in which their tokens come `by` places later."""

    def shifted(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
        return tuple(
            Mention(document, each.first + by, each.last + by, tuple(at + by for at in each.gaps))
            for each in mentions
        )

    entities = [replace(entity, mentions=shifted(entity.mentions)) for entity in labels.entities]
    return Resolution(document, entities)
