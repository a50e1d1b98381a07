"""Rebuilding a text from a file that holds only its tokens."""

from hybridcoref.core.document import Document, ranges_between
from hybridcoref.german.tokens import tokens_at


class DocumentAssembler:
    def __init__(self) -> None:
        self._words: list[tuple[str, bool]] = []
        self._sentence_starts: list[int] = []
        self._paragraph_starts: list[int] = []

    def __len__(self) -> int:
        return len(self._words)

    def start_sentence(self, new_paragraph: bool = False) -> None:
        self._sentence_starts.append(len(self))
        if new_paragraph:
            self._paragraph_starts.append(len(self))

    def add(self, word: str, space_after: bool = True) -> None:
        self._words.append((word, space_after))

    def document(self, name: str) -> Document:
        paragraph_starts = set(self._paragraph_starts)
        pieces, spans, offset, separator = [], [], 0, ""
        for index, (word, space_after) in enumerate(self._words):
            if index and index in paragraph_starts:
                separator = "\n\n"
            pieces += [separator, word]
            offset += len(separator) + len(word)
            spans.append((offset - len(word), offset))
            separator = " " if space_after else ""
        text = "".join(pieces)
        return Document(
            name,
            text,
            tokens_at(text, spans),
            ranges_between(self._sentence_starts, len(self)),
            ranges_between(self._paragraph_starts, len(self)),
        )
