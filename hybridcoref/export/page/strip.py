"""Who appears where: a row of bars for each character, over the whole text."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity

_MOST_BARS = 120
_FEWEST_TOKENS = 5  # in a bar


@dataclass(frozen=True)
class Chapter:
    """It begins at the offset `start`. `left` and `width` are percentages of all tokens."""

    label: str
    start: int
    left: float
    width: float


def chapters_of(document: Document) -> list[Chapter]:
    tokens, headings = document.tokens, sorted(document.headings, key=lambda each: each.start)
    firsts = [bisect_left(tokens, each.start, key=lambda token: token.start) for each in headings]
    lefts = [100 * first / max(1, len(tokens)) for first in firsts]
    return [
        Chapter(heading.label, heading.start, round(left, 2), round(right - left, 2))
        for heading, (left, right) in zip(headings, pairwise([*lefts, 100]), strict=True)
    ]


def rows_of(document: Document, entities: Sequence[Entity]) -> list[str]:
    """SVG paths in a square of 100. All share one scale, the root of the number of mentions."""
    length = len(document.tokens)
    bars = min(_MOST_BARS, 1 + length // _FEWEST_TOKENS)
    counts = [Counter(each.first * bars // length for each in e.mentions) for e in entities]
    highest = max((count for row in counts for count in row.values()), default=1)
    width = 100 / bars
    return [
        "".join(
            f"M{bar * width:.2f} 100v-{100 * sqrt(count / highest):.0f}h{0.8 * width:.2f}V100z"
            for bar, count in sorted(row.items())
        )
        for row in counts
    ]
