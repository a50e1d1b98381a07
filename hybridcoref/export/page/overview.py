"""The reading page's two pictures: who appears where, and the network of the main characters."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import cos, pi, sin, sqrt
from textwrap import wrap

from hybridcoref.characters.roster import Figure
from hybridcoref.characters.social_network import Edges
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity

_MOST_BARS = 120
_FEWEST_TOKENS = 5  # in a bar

_RADIUS = 92
_LONGEST_LINE, _LINE_HEIGHT = 15, 14
# How far a curve bends towards the middle, so that it passes no other node.
_BEND = 0.55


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
