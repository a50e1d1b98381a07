"""The reading page, as a file and in a notebook's cell."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, pairwise

from markupsafe import Markup

from hybridcoref.characters.roster import Figure, others_of, roster_of
from hybridcoref.characters.social_network import conversations, cooccurrence
from hybridcoref.characters.speeches import directions_in, speeches_of
from hybridcoref.core.choices import PARAGRAPH, SENTENCE
from hybridcoref.core.resolution import Resolution
from hybridcoref.export.page.overview import Graph, chapters_of, graph_of, rows_of
from hybridcoref.export.page.templates import render_page, render_template
from hybridcoref.export.page.typesetting import (
    Block,
    Mark,
    batches,
    blocks_of,
    layout_marks,
    mention_marks,
    mention_text,
    render_blocks,
)

_OPENING = 1_500  # characters

_LONGEST_BLOCK = 6_000  # characters
_IN_STRIP, _IN_NETWORK = 10, 12
# In fewer paragraphs, everyone meets everyone.
_FEWEST_PARAGRAPHS = 20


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
    """Entities are numbered by weight from 1: the characters first, and then all others."""

    def __init__(self, resolution: Resolution) -> None:
        self.resolution, self.document = resolution, resolution.document
        self.characters = roster_of(resolution)
        self.figures = self.characters + others_of(resolution, self.characters)
        self.number_of = {figure.entity.id: at for at, figure in enumerate(self.figures, start=1)}
        self.mentions = sorted(resolution.entity_of, key=lambda each: (each.first, -each.last))
        self.quotes = sorted(speeches_of(resolution), key=lambda each: (each.first, -each.last))
        self.blocks = blocks_of(self.document, _LONGEST_BLOCK)
        self.batches = list(batches(self.blocks))
        self.chapters = chapters_of(self.document)
        self.words = sum(token.norm[:1].isalnum() for token in self.document.tokens)

    @cached_property
    def html(self) -> dict[Block, Markup]:
        marks = [*self._quote_marks(), *layout_marks(self.document, self.blocks)]
        for at, mention in enumerate(self.mentions):
            number = self.number_of[self.resolution.entity_of[mention].id]
            attributes = {"data-m": at, "title": self.figures[number - 1].label}
            marks += mention_marks(mention, number, attributes)
        return render_blocks(self.document.text, self.blocks, marks)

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
        """Each network that has a tie, by what a tie counts."""
        shown = self.characters[:_IN_NETWORK]
        unit = PARAGRAPH if len(self.document.paragraphs) >= _FEWEST_PARAGRAPHS else SENTENCE
        networks = {
            f"Shared {unit}s": cooccurrence(self.resolution, shown, unit, 1),
            "Speeches": conversations(self.resolution, shown),
        }
        return {name: graph_of(shown, edges) for name, edges in networks.items() if edges}

    @property
    def script_data(self) -> dict[str, object]:
        """What the script needs to know. Mentions and quotes go by their places in these lists."""
        place = {mention: at for at, mention in enumerate(self.mentions)}
        links: dict[int, list[object]] = {}
        for link in self.resolution.links:
            if link.mention in place and link.antecedent in place:
                reasons = [link.source, f"{link.score:.2f}", link.support, link.objections]
                links.setdefault(place[link.mention], []).append([place[link.antecedent], *reasons])
        entity_of, number_of = self.resolution.entity_of, self.number_of
        return {
            "tokens": len(self.document.tokens),
            "mentions": [
                [number_of[entity_of[m].id], m.first, mention_text(m)] for m in self.mentions
            ],
            "links": links,
            "quotes": [
                [quote.first, self._number(quote.speaker), self._number(quote.addressee)]
                for quote in self.quotes
            ],
        }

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
