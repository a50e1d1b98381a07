"""Rebuilding a text from a file that holds only its tokens."""

from collections.abc import Sequence
from typing import NamedTuple

from hybridcoref.core.document import Document, ranges_between
from hybridcoref.text.tokens import tokens_at


def speaker_named(name: object) -> str | None:
    """A speaker as a file gives it. Files fill the place of none with a dash or an underscore."""
    label = "" if name is None else " ".join(str(name).split())
    return None if label in ("", "-", "_") else label


class DocumentAssembler:
    """Where a file marks no paragraph, a sentence of a new speaker opens one."""

    def __init__(self) -> None:
        self._words: list[tuple[str, bool]] = []
        self._speakers: list[str | None] = []
        self._sentence_starts: list[int] = []
        self._paragraph_starts: list[int] = []

    def __len__(self) -> int:
        return len(self._words)

    def start_sentence(self, new_paragraph: bool = False) -> None:
        self._sentence_starts.append(len(self))
        if new_paragraph:
            self._paragraph_starts.append(len(self))

    def add(self, word: str, space_after: bool = True, speaker: str | None = None) -> None:
        self._words.append((word, space_after))
        self._speakers.append(speaker)

    def document(self, name: str) -> Document:
        paragraph_starts = set(self._paragraph_starts or self._turn_starts())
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
            ranges_between(sorted(paragraph_starts), len(self)),
            speakers=self._speakers if any(self._speakers) else (),
        )

    def _turn_starts(self) -> list[int]:
        starts = (at for at in self._sentence_starts if 0 < at < len(self))
        return [at for at in starts if self._speakers[at - 1] != self._speakers[at]]


class Word(NamedTuple):
    text: str
    sentence: int
    speaker: str | None = None


def document_of(name: str, words: Sequence[Word]) -> Document:
    """Spaces part the words."""
    text = DocumentAssembler()
    for before, word in zip([None, *words], words, strict=False):
        if before and before.sentence != word.sentence:
            text.start_sentence()
        text.add(word.text, speaker=word.speaker)
    return text.document(name)
