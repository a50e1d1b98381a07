"""A corpus's own speakers as input to the resolvers, for those who ask for that."""

from dataclasses import replace

from hybridcoref.core.document import VOICE, Document
from hybridcoref.core.resolution import Resolution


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
    for quote in sorted(labels.quotes, key=lambda quote: quote.first):
        voice = None if quote.speaker is None else f"{VOICE}{quote.speaker}"
        column[quote.first : quote.last + 1] = [voice] * (quote.last + 1 - quote.first)
    return replace(labels.document, speakers=column, makeshift=False)
