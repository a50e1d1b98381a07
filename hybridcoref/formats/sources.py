"""What a labelled file itself says: its own labels, heads and speakers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hybridcoref.core.document import VOICE, Document, Source
from hybridcoref.core.resolution import Entity, Mention, Quote, Resolution


@dataclass
class LabelledSource(Source):
    """A source that knows the labels read from it, and the heads that it states for mentions."""

    entities: Sequence[Entity] | None = None
    quotes: Sequence[Quote] | None = None
    heads: dict[Mention, int] = field(default_factory=dict)

    def remember(self, labels: Resolution) -> Resolution:
        self.entities, self.quotes = labels.entities, labels.quotes
        return labels

    def has_labels(self, resolution: Resolution) -> bool:
        return self.entities is resolution.entities and self.quotes is resolution.quotes


def is_as_read(resolution: Resolution) -> bool:
    return resolution.document.source.has_labels(resolution)


def heads_in(resolution: Resolution) -> dict[Mention, int]:
    """The head token of each mention. A resolver's result never borrows those of its input."""
    stated = resolution.document.source.heads if is_as_read(resolution) else {}
    return {mention: stated.get(mention, mention.head) for mention in resolution.mentions}


def has_speakers(labels: Resolution) -> bool:
    return any(labels.document.speakers) or any(each.speaker is not None for each in labels.quotes)


def with_gold_speakers(labels: Resolution) -> Document:
    """The document, told which quotes have the same speaker. Who that is, it is not told.

    It is the same document if no quote has a speaker, or if it is a play, which names its own.
    """
    if any(labels.document.speakers) or not has_speakers(labels):
        return labels.document
    column: list[str | None] = [None] * len(labels.document.tokens)
    # Inner quotes come later, and so win.
    for quote in sorted(labels.direct_quotes, key=lambda quote: quote.first):
        voice = None if quote.speaker is None else f"{VOICE}{quote.speaker}"
        column[quote.first : quote.last + 1] = [voice] * (quote.last + 1 - quote.first)
    return replace(labels.document, speakers=column, makeshift=False)
