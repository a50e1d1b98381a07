"""The reading page, as a file and in a notebook's cell."""

import gzip
import json
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from itertools import groupby, pairwise

from markupsafe import Markup

from hybridcoref.characters.cast import misfits_of
from hybridcoref.characters.cast_moves import ADDRESSEE, SPEAKER, Reference, Role, hangs_on
from hybridcoref.characters.profiles import predications_of
from hybridcoref.characters.questions import Question, questions_of
from hybridcoref.characters.roster import MAIN, MINOR, PASSING, RANKS, Figure, others_of, roster_of
from hybridcoref.characters.social_network import conversations, cooccurrence
from hybridcoref.characters.speeches import directions_in, speeches_of, words_in
from hybridcoref.core.choices import PARAGRAPH, SENTENCE
from hybridcoref.core.resolution import Resolution
from hybridcoref.export.escaping import printable
from hybridcoref.export.page.overview import Graph, chapters_of, graph_of, rows_of
from hybridcoref.export.page.templates import render_page, render_template
from hybridcoref.export.page.typesetting import (
    Block,
    Mark,
    batches,
    blocks_of,
    layout_marks,
    mention_marks,
    render_blocks,
)
from hybridcoref.formats.result_json import write_json
from hybridcoref.german.pronouns import SEX_LABELS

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
