"""Single places in a text, found by their passage: *entgegnete das junge [Mädchen] leise*.

Passages are compared by their letters alone, in today's spelling. So a place outlasts other tokens,
line ends and quotation marks, and any edit elsewhere in the text.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from hybridcoref.characters.cast_file import Place, plain_word
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Mention
from hybridcoref.german.spelling import legible

# A passage cannot hold a text's own square brackets.
_UNWRITTEN = re.compile(r"[\s\[\]()]+")


@lru_cache(maxsize=200_000)
def _words(text: str) -> tuple[str, ...]:
    return tuple(plain_word(word).casefold() for word in re.findall(r"[^\W_]+", legible(text)))


@dataclass(frozen=True)
class _Letters:
    """A text's words run together. For each word: where it starts there, and its token."""

    text: str
    starts: Sequence[int]
    tokens: Sequence[int]

    def find(self, before: str, marked: str, after: str) -> Iterator[tuple[int, int]]:
        """The first and last token of `marked`, wherever the three together are whole words."""
        wanted = before + marked + after
        at = -1
        while (at := self.text.find(wanted, at + 1)) >= 0:
            if self._is_boundary(at) and self._is_boundary(at + len(wanted)):
                start = at + len(before)
                yield self._token_at(start), self._token_at(start + len(marked) - 1)

    def _is_boundary(self, at: int) -> bool:
        return self.starts[bisect_left(self.starts, at)] == at

    def _token_at(self, at: int) -> int:
        return self.tokens[bisect_right(self.starts, at) - 1]


class PlaceFinder:
    """Finds passages in one document."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def find(self, place: Place) -> list[Mention]:
        """The marked words wherever the passage stands. Its punctuation settles a tie."""
        parts = ["".join(_words(part)) for part in (place.before, place.marked, place.after)]
        spans = list(self._letters.find(*parts))
        if not spans and self._document.skipped:
            spans = list(self._letters_with_skipped.find(*parts))
        found = [self._with_punctuation(Mention(self._document, *span), place) for span in spans]
        return [span for span in found if self._is_verbatim(span, place)] or found

    @cached_property
    def _letters(self) -> _Letters:
        return _letters_of([token.text for token in self._document.tokens])

    @cached_property
    def _letters_with_skipped(self) -> _Letters:
        """A passage may have been copied with a page number or a note in it."""
        text, tokens = self._document.text, self._document.tokens
        ends = [*(token.start for token in tokens[1:]), len(text)]
        return _letters_of(
            [text[each.start : end] for each, end in zip(tokens, ends, strict=False)]
        )

    def _with_punctuation(self, span: Mention, place: Place) -> Mention:
        """The brackets may hold more than words, as in *[Frau v.]* or *[»Ja!«]*."""
        tokens, marked = self._document.tokens, "".join(place.marked.split())
        first, last = span.first, span.last
        opening, closing = re.split(r"[^\W_](?:.*[^\W_])?", marked)
        while first and opening.endswith(tokens[first - 1].text):
            first -= 1
            opening = opening.removesuffix(tokens[first].text)
        while last + 1 < len(tokens) and closing.startswith(tokens[last + 1].text):
            last += 1
            closing = closing.removeprefix(tokens[last].text)
        return Mention(self._document, first, last)

    def _is_verbatim(self, span: Mention, place: Place) -> bool:
        text, reach = self._document.text, 4 * len(str(place))  # with room for indentation
        before = _UNWRITTEN.sub("", text[max(0, span.start - reach) : span.start])
        rest = _UNWRITTEN.sub("", text[span.start : span.start + reach])
        return before.endswith(_UNWRITTEN.sub("", place.before)) and rest.startswith(
            _UNWRITTEN.sub("", place.marked + place.after)
        )


def _letters_of(texts: Sequence[str]) -> _Letters:
    words = [(word, token) for token, text in enumerate(texts) for word in _words(text)]
    starts = list(accumulate((len(word) for word, _ in words), initial=0))
    return _Letters("".join(word for word, _ in words), starts, [token for _, token in words])
