"""Where direct speech begins and ends."""

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Quote
from hybridcoref.text.quotes import quote_ends

_LONGEST_TERM = 3  # tokens


def find_quotes(document: Document) -> list[Quote]:
    """Quoted speech in the order of its opening marks, nested quotes included, without speakers."""
    return [
        Quote(first, last)
        for first, last in quote_ends(document).items()
        if first < last and not _is_term(document, first, last)
    ]


def innermost_quotes(document: Document, quotes: list[Quote]) -> list[int | None]:
    """For each token, the number of the innermost quote around it."""
    numbers: list[int | None] = [None] * len(document.tokens)
    for number, quote in enumerate(quotes):
        numbers[quote.first : quote.last + 1] = [number] * (quote.last + 1 - quote.first)
    return numbers


def _is_term(document: Document, first: int, last: int) -> bool:
    """A title or name in marks is short, unpunctuated, and stands after a word: *das „Lamm“*."""
    if last - first - 1 > _LONGEST_TERM:
        return False
    inside = [token.norm for token in document.tokens[first + 1 : last]]
    before = document.tokens[first - 1].norm if first else ""
    return (
        all(word[0].isalnum() for word in inside)
        and any(word[0].isupper() for word in inside)
        and before.isalpha()
    )
