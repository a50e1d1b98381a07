"""A document as segments of word pieces that fit the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil

from hybridcoref.core.document import Document

# A word is represented by its first piece, so the tail of a monstrous one can go.
_MOST_PIECES_PER_WORD = 12


@dataclass(frozen=True)
class Segment:
    tokens: range
    pieces: tuple[int, ...]
    first_pieces: tuple[int, ...]


def cut_segments(
    document: Document, pieces: Sequence[Sequence[int]], limit: int, frame: tuple[int, int]
) -> list[Segment]:
    """Segments of like length, cut at sentence ends unless one sentence alone is too long.

    `pieces` holds each token's word pieces, and `frame` the two that go around a segment.
    """
    pieces = [word[:_MOST_PIECES_PER_WORD] for word in pieces]
    before = [0, *accumulate(map(len, pieces))]
    sentence_ends = {sentence.stop for sentence in document.sentences}
    room = limit - len(frame)
    segments, start = [], 0
    while start < len(pieces):
        left = before[-1] - before[start]
        even_share = left / ceil(left / room)
        stop = start + 1
        while stop < len(pieces) and before[stop + 1] - before[start] <= room:
            stop += 1
        ends = [end for end in range(start + 1, stop + 1) if end in sentence_ends] or [stop]
        stop = next((end for end in ends if before[end] - before[start] >= even_share), ends[-1])
        tokens = range(start, stop)
        segments.append(
            Segment(
                tokens,
                (frame[0], *(piece for index in tokens for piece in pieces[index]), frame[1]),
                tuple(1 + before[index] - before[start] for index in tokens),
            )
        )
        start = stop
    return segments
