"""One document as the reading page shows it."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from markupsafe import Markup

from hybridcoref.characters.roster import Figure, others_of, roster_of
from hybridcoref.characters.social_network import conversations, cooccurrence
from hybridcoref.characters.speeches import directions_in, speeches_of
from hybridcoref.core.choices import PARAGRAPH, SENTENCE
from hybridcoref.core.resolution import Resolution
from hybridcoref.export.page.blocks import Block, batches, blocks_of
from hybridcoref.export.page.graph import Graph, graph_of
from hybridcoref.export.page.marks import Mark, marked, mention_marks, wording
from hybridcoref.export.page.strip import chapters_of, rows_of
from hybridcoref.export.page.typesetting import typesetting

_LONGEST_BLOCK = 6_000  # characters
_IN_STRIP, _IN_NETWORK = 10, 12
# In fewer paragraphs, everyone meets everyone.
_FEWEST_PARAGRAPHS = 20


class Edition:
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
        marks = [*self._quote_marks(), *typesetting(self.document, self.blocks)]
        for at, mention in enumerate(self.mentions):
            number = self.number_of[self.resolution.entity_of[mention].id]
            attributes = {"data-m": at, "title": self.figures[number - 1].label}
            marks += mention_marks(mention, number, attributes)
        return marked(self.document.text, self.blocks, marks)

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
    def apparatus(self) -> dict[str, object]:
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
            "mentions": [[number_of[entity_of[m].id], m.first, wording(m)] for m in self.mentions],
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
