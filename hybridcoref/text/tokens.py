"""Tokens with their normalised spellings."""

from collections.abc import Iterable
from sys import intern

from hybridcoref.core.document import Token
from hybridcoref.core.edits import Edited
from hybridcoref.german.spelling import normalise_word, with_umlauts
from hybridcoref.text.marks import normalise_marks

# The parser pads all the words of a batch to the longest.
_LONGEST_NORM = 100


def tokens_at(text: str, spans: Iterable[tuple[int, int]]) -> list[Token]:
    """The tokens at the given offsets. What a quotation mark does depends on the whole text."""
    marked = normalise_marks(with_umlauts(text))
    return [_token(text, start, end, marked[start:end]) for start, end in spans]


def token_in(paragraph: Edited, span: tuple[int, int], text: str) -> Token:
    """A token of a clean paragraph, at its place in the user's text."""
    start, end = span
    return _token(text, paragraph.start_of(start), paragraph.end_of(end), paragraph.text[start:end])


def _token(text: str, start: int, end: int, clean: str) -> Token:
    # Equal words share one string, which counts in a novel.
    return Token(intern(text[start:end]), start, end, normalise_word(clean[:_LONGEST_NORM]))
