"""Pairing quotation marks."""

from hybridcoref.core.document import Document
from hybridcoref.text.marks import CLOSING, OPENING


def quote_ends(document: Document) -> dict[int, int]:
    """For each opening mark, in text order, the last token of what it quotes.

    A quote that is never closed ends before the next opening mark or with its paragraph, so that
    one stray mark cannot turn the rest of the text inside out.
    """
    paragraph_starts = {paragraph.start for paragraph in document.paragraphs}
    openings: list[int] = []
    unclosed: list[int] = []
    closing_of: dict[int, int] = {}
    for index, token in enumerate(document.tokens):
        if token.norm == OPENING:
            # Speech that runs over paragraphs repeats its opening mark at the start of each.
            if index in paragraph_starts:
                unclosed.clear()
            openings.append(index)
            unclosed.append(index)
        elif token.norm == CLOSING and unclosed:
            closing_of[unclosed.pop()] = index
    ends = {}
    for first, following in zip(openings, [*openings[1:], len(document.tokens)], strict=False):
        paragraph = document.paragraphs[document.paragraph_of[first]]
        ends[first] = closing_of.get(first, min(following, paragraph.stop) - 1)
    return ends
