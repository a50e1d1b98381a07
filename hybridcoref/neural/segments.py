"""A document as segments of word pieces that fit the encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil

from hybridcoref.core.document import Document
from hybridcoref.neural.config import NeuralConfig

# A word is represented by its first piece, so the tail of a monstrous one can go.
_MOST_PIECES_PER_WORD = 12
_ATTACHED = ",.;:!?"


@dataclass(frozen=True)
class Segment:
    tokens: range
    pieces: tuple[int, ...]
    first_pieces: tuple[int, ...]


@dataclass(frozen=True)
class Vocabulary:
    """How an encoder spells words, and its pieces for a segment's ends and for the unknown."""

    spell: Callable[[list[str]], list[list[int]]]
    opening: int
    closing: int
    unknown: int


def segments_of(document: Document, vocabulary: Vocabulary, config: NeuralConfig) -> list[Segment]:
    pieces, frame = word_pieces(document, vocabulary), (vocabulary.opening, vocabulary.closing)
    if config.attach_punctuation:
        marks = _attached_marks(vocabulary)
        tokens = zip(document.tokens, pieces, strict=True)
        pieces = [marks.get(token.norm) or own for token, own in tokens]
    return cut_segments(document, pieces, config.segment_pieces, frame, config.segment_overlap)


def word_pieces(document: Document, vocabulary: Vocabulary) -> list[list[int]]:
    """The pieces of each token, one at least."""
    spellings = {token.norm: {token.norm} for token in document.tokens}
    for word in filter(str.isupper, spellings):
        spellings[word].add(word.capitalize())
    words = list(set().union(*spellings.values()))
    ids_of = dict(zip(words, vocabulary.spell(words) if words else [], strict=True))
    # A heading such as MARINELLI falls into single letters, but SPD is known as it stands.
    pieces_of = {
        word: min((ids_of[spelling] for spelling in sorted(choices)), key=len)
        for word, choices in spellings.items()
    }
    return [pieces_of[token.norm] or [vocabulary.unknown] for token in document.tokens]


def _attached_marks(vocabulary: Vocabulary) -> dict[str, list[int]]:
    """Their pieces after a word. SentencePiece would put a space before a comma on its own."""
    word, *followed = vocabulary.spell([f"er{mark}" for mark in ("", *_ATTACHED)])
    return {mark: pieces[len(word) :] for mark, pieces in zip(_ATTACHED, followed, strict=True)}


def cut_segments(
    document: Document,
    pieces: Sequence[Sequence[int]],
    limit: int,
    frame: tuple[int, int],
    overlap: int = 0,
) -> list[Segment]:
    """Segments of like length, cut at sentence ends unless one sentence alone is too long.

    `pieces` holds each token's word pieces, and `frame` the two that go around a segment.
    Each begins with `overlap` pieces of the text before it, as context alone.
    """
    room = limit - len(frame) - overlap
    pieces = [word[: min(room, _MOST_PIECES_PER_WORD)] for word in pieces]
    flat = [piece for word in pieces for piece in word]
    before = [0, *accumulate(map(len, pieces))]
    sentence_ends = {sentence.stop for sentence in document.sentences}
    segments, start = [], 0
    while start < len(pieces):
        left = before[-1] - before[start]
        even_share = left / ceil(left / room)
        stop = start + 1
        while stop < len(pieces) and before[stop + 1] - before[start] <= room:
            stop += 1
        ends = [end for end in range(start + 1, stop + 1) if end in sentence_ends] or [stop]
        stop = next((end for end in ends if before[end] - before[start] >= even_share), ends[-1])
        tokens, begin = range(start, stop), max(0, before[start] - overlap)
        segments.append(
            Segment(
                tokens,
                (frame[0], *flat[begin : before[stop]], frame[1]),
                tuple(1 + before[index] - begin for index in tokens),
            )
        )
        start = stop
    return segments
