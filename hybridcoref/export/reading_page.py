"""The reading page with its overview, as a file and in a notebook's cell.

`reading-overview.js` draws the two pictures again after a correction, to the same measures.
"""

import gzip
import json
import re
from base64 import b64encode
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from itertools import groupby, pairwise
from math import cos, pi, sin, sqrt
from textwrap import wrap

from markupsafe import Markup

from hybridcoref.characters.cast import misfits_of
from hybridcoref.characters.cast_moves import ADDRESSEE, SPEAKER, Reference, Role, hangs_on
from hybridcoref.characters.profiles import predications_of
from hybridcoref.characters.questions import Question, questions_of
from hybridcoref.characters.roster import MAIN, MINOR, PASSING, RANKS, Figure, others_of, roster_of
from hybridcoref.characters.social_network import Edges, conversations, cooccurrence
from hybridcoref.characters.speeches import directions_in, speeches_of, words_in
from hybridcoref.core.choices import PARAGRAPH, SENTENCE
from hybridcoref.core.document import Document
from hybridcoref.core.escaping import printable
from hybridcoref.core.resolution import Entity, Resolution
from hybridcoref.export.html_pages import (
    Block,
    Mark,
    batches,
    blocks_of,
    layout_marks,
    mention_marks,
    render_blocks,
    render_page,
    render_template,
)
from hybridcoref.formats.labels import tokens_in
from hybridcoref.formats.result_json import write_json
from hybridcoref.german.function_words import SEX_LABELS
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


_OPENING = 1_500  # characters

_LONGEST_BLOCK = 6_000  # characters
_IN_STRIP, _IN_NETWORK = 10, 12
# In fewer paragraphs, everyone meets everyone.
_FEWEST_PARAGRAPHS = 20
_OTHER = "other"
_RANK_TITLES = {
    MAIN: "Main characters",
    MINOR: "Minor characters",
    PASSING: "Passing mentions",
    _OTHER: "Not counted as characters",
}


def write_html(resolutions: Iterable[Resolution]) -> str:
    """One file for all documents, each with its characters, overview and marked text."""
    return render_page("reading", views=[DocumentView(resolution) for resolution in resolutions])


def notebook_html(resolution: Resolution) -> str:
    """The reading page in a sandboxed frame, and a plain summary for viewers that strip frames."""
    view, text = DocumentView(resolution), resolution.document.text
    start = next((token.start for token in resolution.document.tokens), 0)
    end = min(len(text), start + _OPENING)
    # Each piece of the opening, with the numbers of the entities whose mentions end there.
    numbers: dict[int, list[int]] = {}
    for mention in reversed(view.mentions):
        if mention.end <= end:
            entity = resolution.entity_of[mention]
            numbers.setdefault(mention.end, []).append(view.number_of[entity.id])
    cuts = sorted({start, *numbers, end})
    return render_template(
        "notebook",
        view=view,
        page=render_page("reading", views=[view]),
        opening=[(text[a:b], numbers.get(b, [])) for a, b in pairwise(cuts)],
        is_cut=end < len(text),
    )


class DocumentView:
    """Entities are numbered from 1: the characters by rank and weight, and then all others."""

    rank_titles = _RANK_TITLES

    def __init__(self, resolution: Resolution) -> None:
        self.resolution, self.document = resolution, resolution.document
        self.characters = sorted(roster_of(resolution), key=lambda each: RANKS.index(each.rank))
        self.figures = self.characters + others_of(resolution, self.characters)
        self.number_of = {figure.entity.id: at for at, figure in enumerate(self.figures, start=1)}
        self.mentions = sorted(resolution.entity_of, key=lambda each: (each.first, -each.last))
        self.quotes = sorted(speeches_of(resolution), key=lambda each: (each.first, -each.last))
        self.blocks = blocks_of(self.document, _LONGEST_BLOCK)
        self.batches = list(batches(self.blocks))
        self.chapters = chapters_of(self.document)
        self.unit = PARAGRAPH if len(self.document.paragraphs) >= _FEWEST_PARAGRAPHS else SENTENCE
        # The script counts the mentions as the result's JSON lists them, and then the roles.
        saved = [mention for entity in resolution.entities for mention in entity.mentions]
        roles = [Role(quote.first, kind) for quote in self.quotes for kind in (SPEAKER, ADDRESSEE)]
        self._references: list[Reference] = [*saved, *roles]
        self._place_of = {reference: at for at, reference in enumerate(self._references)}
        self.questions = questions_of(resolution)
        self.words = sum(token.norm[:1].isalnum() for token in self.document.tokens)

    @cached_property
    def html(self) -> dict[Block, Markup]:
        marks = [*self._quote_marks(), *layout_marks(self.document, self.blocks)]
        for mention in self.mentions:
            number = self.number_of[self.resolution.entity_of[mention].id]
            attributes = {
                "data-m": self._place_of[mention],
                "title": self.figures[number - 1].label,
            }
            marks += mention_marks(mention, number, attributes)
        return render_blocks(self.document.text, self.blocks, marks)

    def rank_of(self, figure: Figure) -> str:
        return figure.rank if self.number_of[figure.entity.id] <= len(self.characters) else _OTHER

    def block_at(self, offset: int) -> Block:
        """The first that ends after it, or else the last."""
        last = len(self.blocks) - 1
        return self.blocks[bisect_right(self.blocks, offset, hi=last, key=lambda each: each.end)]

    @property
    def strip(self) -> list[tuple[Figure, str]]:
        shown = self.characters[:_IN_STRIP]
        rows = rows_of(self.document, [figure.entity for figure in shown])
        return list(zip(shown, rows, strict=True))

    @property
    def graphs(self) -> dict[str, Graph]:
        """The two networks, by what a tie counts."""
        shown = self.characters[:_IN_NETWORK]
        networks = {
            f"Shared {self.unit}s": cooccurrence(self.resolution, shown, self.unit, 1),
            "Speeches": conversations(self.resolution, shown),
        }
        return {name: graph_of(shown, edges) for name, edges in networks.items()}

    @property
    def script_data(self) -> str:
        """The result and what the script cannot work out from it, in Base64 of a fifth the size."""
        members = {each.entity.id: [m.entity.id for m in each.members] for each in self.characters}
        saved = write_json([self.resolution], lambda _: members)
        sizes = [len(each.entity.mentions) for each in self.characters if each.rank == MAIN]
        view = {
            # Corrections are stored under it, and name the figures by their numbers.
            "digest": sha256(f"{saved}{self.number_of}".encode()).hexdigest(),
            "unit": self.unit,
            "ranks": self.rank_titles,
            "fewestOfMain": min(sizes, default=len(self.mentions)),
            "figures": list(map(self._figure_data, self.figures)),
            "speeches": list(self._speech_data()),
            "hangsOn": self._hangs_on(),
            "misfits": {
                label: self._places(misfits_of(self.resolution, gender))
                for gender, label in SEX_LABELS.items()
            },
            "questions": list(map(self._question_data, self.questions)),
            "predications": list(self._predication_data()),
        }
        both = f"[{saved},{json.dumps(view)}]".encode()
        return b64encode(gzip.compress(both, compresslevel=5, mtime=0)).decode()

    def _figure_data(self, figure: Figure) -> dict[str, object]:
        return {
            "id": figure.entity.id,
            "name": printable(figure.label),
            "aliases": list(map(printable, figure.aliases)),
            "gender": figure.gender,
            "isGroup": figure.is_group,
            "isCalled": bool(figure.appellations or figure.is_named),
            "rank": self.rank_of(figure),
        }

    def _speech_data(self) -> Iterator[list[int | None]]:
        directions = directions_in(self.document)
        for quote in self.quotes:
            words = words_in(self.document, quote, directions)
            yield [quote.first, quote.last, words, quote.speaker, quote.addressee]

    def _predication_data(self) -> Iterator[list[object]]:
        for each in predications_of(self.resolution) if self.document.parse else ():
            lemma = f"{each.lemma} (denied)" if each.is_negated else each.lemma
            yield [self._place_of[each.mention], each.role, lemma, each.token]

    def _question_data(self, question: Question) -> dict[str, object]:
        return {
            "kind": question.kind,
            "references": self._places([*question.mentions, *question.roles]),
            "shown": self._places(question.shown),
            "choices": self._places(question.choices),
        }

    def _places(self, references: Iterable[Reference]) -> list[int]:
        """A play's speech that is saved in parts has only the roles of its first."""
        return [self._place_of[each] for each in references if each in self._place_of]

    def _hangs_on(self) -> list[int]:
        """For each mention and role, the place of its parent, or -1."""
        parents = hangs_on(replace(self.resolution, quotes=self.quotes))
        return [
            self._place_of[parents[each]] if each in parents else -1 for each in self._references
        ]

    def _quote_marks(self) -> Iterator[Mark]:
        tokens, directions = self.document.tokens, directions_in(self.document)
        for at, quote in enumerate(self.quotes):
            speaker, addressee = self._number(quote.speaker), self._number(quote.addressee)
            parties = self.figures[speaker - 1].label if speaker else "unknown speaker"
            if addressee:
                parties += f" to {self.figures[addressee - 1].label}"
            runs = groupby(range(quote.first, quote.last + 1), key=directions.__contains__)
            for part in (list(run) for is_direction, run in runs if not is_direction):
                yield Mark(
                    tokens[part[0]].start,
                    tokens[part[-1]].end,
                    {"class": "q", "data-q": at, "title": parties},
                    first={"data-parties": parties} if part[0] == quote.first else {},
                )

    def _number(self, entity_id: int | None) -> int | None:
        return None if entity_id is None else self.number_of.get(entity_id)
