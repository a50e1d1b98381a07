"""Tokens with their normalised spellings."""

from collections.abc import Iterable

from hybridcoref.core.document import Token
from hybridcoref.german.marks import normalise_marks
from hybridcoref.german.spelling import normalise_word


def tokens_at(text: str, spans: Iterable[tuple[int, int]]) -> list[Token]:
    """The tokens at the given offsets. What a quotation mark does depends on the whole text."""
    marked = normalise_marks(text)
    return [
        Token(text[start:end], start, end, normalise_word(marked[start:end]))
        for start, end in spans
    ]
