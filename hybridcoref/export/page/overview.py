"""The reading page's overview: the contents, who appears where, and the network.

`reading-overview.js` draws the two pictures again after a correction, to the same measures.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import cos, pi, sin, sqrt
from textwrap import wrap

from hybridcoref.characters.roster import Figure
from hybridcoref.characters.social_network import Edges
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity
from hybridcoref.formats.by_offsets import tokens_in
from hybridcoref.text.headings import UNCOUNTED, is_volume, number_of

# These stand beside the acts, and not among an act's scenes.
_ACT = re.compile(
    r"(?i)(?:\S+ ){0,2}(?:(?:zwischen)?a[kc]t|aufzug)\b|(?:vor|zwischen|nach)spiel|prolog|epilog"
)

_MOST_BARS = 120
_FEWEST_TOKENS = 5  # in a bar

_RADIUS = 92
_LONGEST_LINE, _LINE_HEIGHT = 15, 14
# How far a curve bends towards the middle, so that it passes no other node.
_BEND = 0.55


@dataclass
class Chapter:
    """It begins at the offset `start`. `left` and `width` are percentages of all tokens.

    `number` is the one that its heading gives, and `parts` are a volume's chapters or an act's
    scenes.
    """

    label: str
    start: int
    left: float
    width: float = 0
    number: int | None = None
    parts: list["Chapter"] = field(default_factory=list)


def chapters_of(document: Document) -> list[Chapter]:
    """The table of contents, nested by what the headings say, since a result saves no levels."""
    whole = Chapter("", 0, 0, 100)
    enclosing = [(-1, whole)]
    for chapter in _headed_chapters(document):
        depth = _depth(chapter.label)
        while enclosing[-1][0] >= depth:
            enclosing.pop()
        enclosing[-1][1].parts.append(chapter)
        # A prologue does not hold the chapters that follow it.
        if chapter.number is not None:
            enclosing.append((depth, chapter))
    _measure(whole)
    return whole.parts


def _headed_chapters(document: Document) -> list[Chapter]:
    """Without the title lines. A chapter's number and the title under it are one heading."""
    tokens, headings = document.tokens, sorted(document.headings, key=lambda each: each.start)
    chapters: list[Chapter] = []
    adjoins = [not tokens_in(document, a.end, b.start) for a, b in pairwise(headings)]
    for at, heading in enumerate(headings):
        number = number_of(heading.label)
        is_plain = number is None
        if is_plain and not chapters and at < len(adjoins) and adjoins[at]:
            continue
        if is_plain and chapters and adjoins[at - 1] and not is_volume(chapters[-1].label):
            chapters[-1].label += f" · {heading.label}"
            continue
        first = bisect_left(tokens, heading.start, key=lambda token: token.start)
        left = 100 * first / max(1, len(tokens))
        chapters.append(Chapter(heading.label, heading.start, left, number=number))
    return chapters


def _depth(label: str) -> int:
    return 0 if is_volume(label) else 1 if _ACT.match(label) else 2


def _measure(whole: Chapter) -> None:
    """Gives its parts their widths and numbers. Where no heading has a number, they are counted."""
    stated = [part.number for part in whole.parts]
    edges = [*(part.left for part in whole.parts), whole.left + whole.width]
    count = 0
    for part, number, (left, right) in zip(whole.parts, stated, pairwise(edges), strict=True):
        if number is not None or not any(stated):
            part.number = count = count + 1 if number in (None, UNCOUNTED) else number
        part.left, part.width = round(left, 2), round(right - left, 2)
        _measure(part)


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


@dataclass(frozen=True)
class Node:
    """`lines` has its label, each line with its offset down. `ties` has partners and weights."""

    number: int
    figure: Figure
    x: float
    y: float
    radius: float
    lines: list[tuple[str, float]]
    dx: float
    anchor: str
    ties: list[tuple[str, int]]


@dataclass(frozen=True)
class Tie:
    one: Node
    other: Node
    weight: int
    width: float

    @property
    def path(self) -> str:
        a, b = self.one, self.other
        x, y = ((1 - _BEND) * total / 2 for total in (a.x + b.x, a.y + b.y))
        return f"M{a.x} {a.y}Q{x:.1f} {y:.1f} {b.x} {b.y}"


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    ties: list[Tie]


def graph_of(figures: Sequence[Figure], edges: Edges) -> Graph:
    """The figures are numbered from 1, and stand clockwise. Both ways of an edge count as one."""
    place = {figure.entity.id: at for at, figure in enumerate(figures)}
    weights: Counter[tuple[int, ...]] = Counter()
    for pair, weight in edges.items():
        weights[tuple(sorted(place[entity] for entity in pair))] += weight
    strongest_first = dict(weights.most_common())
    nodes = [_node(figures, at, strongest_first) for at in range(len(figures))]
    # Where no tie is strong, none should look it.
    scale = max([8, *weights.values()])
    ties = [
        Tie(nodes[one], nodes[other], weight, round(0.4 + 7 * weight / scale, 1))
        for (one, other), weight in reversed(strongest_first.items())
    ]
    return Graph(nodes, ties)


def _node(figures: Sequence[Figure], at: int, weights: Mapping[tuple[int, ...], int]) -> Node:
    figure, angle = figures[at], 2 * pi * at / len(figures)
    across, down = sin(angle), -cos(angle)
    most = max(len(each.entity.mentions) for each in figures)
    radius = 8 + 7 * sqrt(len(figure.entity.mentions) / most)
    is_upright = abs(across) < 0.1
    # At the top and the foot there is room only to the sides.
    width, rows = (_LONGEST_LINE * 3 // 2, 1) if is_upright else (_LONGEST_LINE, 2)
    lines = wrap(figure.label, width, max_lines=rows, placeholder="…")
    top = (radius + 9) * down - _LINE_HEIGHT * (len(lines) - 1) * (1 - down) / 2
    return Node(
        at + 1,
        figure,
        round(_RADIUS * across, 1),
        round(_RADIUS * down, 1),
        round(radius, 1),
        [(line, round(top + row * _LINE_HEIGHT, 1)) for row, line in enumerate(lines)],
        round((radius + 5) * across, 1),
        "middle" if is_upright else "start" if across > 0 else "end",
        [(figures[sum(pair) - at].label, weight) for pair, weight in weights.items() if at in pair],
    )
