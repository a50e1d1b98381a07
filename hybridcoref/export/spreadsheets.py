"""The tables of a result, as data frames and as CSV for German Excel."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import pairwise
from types import NoneType
from typing import TYPE_CHECKING

from hybridcoref.characters.profiles import ROLES, predications_of
from hybridcoref.characters.roster import labels_of, numbered, roster_of
from hybridcoref.characters.social_network import Centralities, centralities_of, networks_of
from hybridcoref.characters.speeches import (
    chapter_of,
    directions_in,
    speeches_of,
    spoken_in,
    words_by_pair,
    words_in,
)
from hybridcoref.core.choices import NetworkOptions
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.escaping import escape_formula
from hybridcoref.core.resolution import Link, Resolution
from hybridcoref.german.spelling import on_one_line
from hybridcoref.speech.quotes import innermost_quotes

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)

Row = Sequence[object]

_PLACE = "start end chapter paragraph sentence"
_CONTEXT = 6  # tokens on either side of a mention
_PASSAGE = 25  # tokens of its sentence on either side of a word in a profile
_LONGEST_CELL = 32_000  # Excel's limit is 32,767 UTF-16 units, and the rest spills into new rows
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f]+")


@dataclass(frozen=True)
class Table:
    """`columns` are parted by spaces. A first one, `document`, is added to them."""

    columns: str
    rows_of: Callable[[Resolution], Iterable[Row]]
    resolutions: Sequence[Resolution]

    def as_csv(self) -> str:
        """With semicolons and decimal commas."""
        output = io.StringIO()
        writer = csv.writer(output, delimiter=";")
        writer.writerow(self._header)
        writer.writerows([_cell(value, str(row[0])) for value in row] for row in self._rows())
        return output.getvalue()

    def as_data_frame(self) -> "DataFrame":
        """Texts are whole and unescaped. An id stays an integer in a column that has gaps."""
        try:
            from pandas import DataFrame
        except ImportError as error:
            cause = "a data frame needs pandas; install hybridcoref with its extra `pandas`"
            raise HybridcorefError(cause) from error
        rows = [[float(v) if isinstance(v, Decimal) else v for v in row] for row in self._rows()]
        frame = DataFrame(rows, columns=self._header)
        for name, values in zip(self._header, zip(*rows, strict=True), strict=False):
            if {*map(type, values)} == {int, NoneType}:
                frame[name] = frame[name].astype("Int64")
        return frame

    @property
    def _header(self) -> list[str]:
        return ["document", *self.columns.split()]

    def _rows(self) -> Iterator[Row]:
        keys = numbered([resolution.document.name for resolution in self.resolutions])
        for key, resolution in zip(keys, self.resolutions, strict=True):
            yield from ((key, *row) for row in self.rows_of(resolution))


def characters_table(resolutions: Sequence[Resolution]) -> Table:
    columns = "entity name aliases kind gender mentions speeches rank words members member_names"
    return Table(columns, _characters, resolutions)


def mentions_table(resolutions: Sequence[Resolution]) -> Table:
    return Table(f"entity name kind before text after {_PLACE} rule score", _mentions, resolutions)


def quotes_table(resolutions: Sequence[Resolution]) -> Table:
    columns = f"speaker speaker_name addressee addressee_name text words {_PLACE} indirect"
    return Table(columns, _quotes, resolutions)


def conversations_table(resolutions: Sequence[Resolution]) -> Table:
    columns = "speaker speaker_name addressee addressee_name speeches words"
    return Table(columns, _conversations, resolutions)


def profiles_table(resolutions: Sequence[Resolution]) -> Table:
    columns = f"entity name role lemma negated word mention passage speaker_name {_PLACE}"
    return Table(columns, _profiles, resolutions)


def centralities_table(resolutions: Sequence[Resolution], options: NetworkOptions) -> Table:
    columns = f"chapter heading entity name rank mentions speeches {' '.join(Centralities._fields)}"
    return Table(columns, partial(_centralities, options), resolutions)


def _characters(resolution: Resolution) -> Iterator[Row]:
    for figure in roster_of(resolution):
        names = figure.entity.id, figure.label, " | ".join(figure.aliases)
        counts = len(figure.entity.mentions), figure.speeches
        ids = " | ".join(str(member.entity.id) for member in figure.members)
        members = ids, " | ".join(member.label for member in figure.members)
        yield *names, figure.kind, figure.gender, *counts, figure.rank, figure.words, *members


def _mentions(resolution: Resolution) -> Iterator[Row]:
    document, figures = resolution.document, roster_of(resolution)
    labels = labels_of(resolution, figures)
    kinds = {figure.entity.id: figure.kind for figure in figures}
    links = {link.mention: link for link in reversed(resolution.links)}
    tokens = range(len(document.tokens))
    for mention in resolution.mentions:
        entity, first, last = resolution.entity_of[mention].id, mention.first, mention.last
        before = tokens[max(0, first - _CONTEXT) : first]
        after = tokens[last + 1 : last + 1 + _CONTEXT]
        yield (
            *(entity, labels[entity], kinds.get(entity, "other")),
            *(_wording(document, part) for part in (before, mention.indices, after)),
            *_place(document, first, last),
            *_reason(links.get(mention)),
        )


def _quotes(resolution: Resolution) -> Iterator[Row]:
    document = resolution.document
    labels = labels_of(resolution, roster_of(resolution))
    directions = directions_in(document)
    indirect = [quote for quote in resolution.quotes if quote.indirect]
    for quote in sorted([*speeches_of(resolution), *indirect], key=lambda quote: quote.first):
        yield (
            *_party(quote.speaker, labels),
            *_party(quote.addressee, labels),
            _wording(document, spoken_in(quote, directions)),
            words_in(document, quote, directions),
            *_place(document, quote.first, quote.last),
            "yes" if quote.indirect else "no",
        )


def _conversations(resolution: Resolution) -> Iterator[Row]:
    labels = labels_of(resolution, roster_of(resolution))
    pairs = sorted(words_by_pair(resolution).items(), key=lambda item: -sum(item[1]))
    for (speaker, addressee), lengths in pairs:
        yield *_party(speaker, labels), *_party(addressee, labels), len(lengths), sum(lengths)


def _centralities(options: NetworkOptions, resolution: Resolution) -> Iterator[Row]:
    for network in networks_of(resolution, options):
        centralities = centralities_of(network)
        for figure in network.figures:
            degree, weighted_degree, *shares = centralities[figure.entity.id]
            yield (
                *(network.chapter, network.heading, figure.entity.id, figure.label, figure.rank),
                *(len(figure.entity.mentions), figure.speeches, degree, weighted_degree),
                *(_decimal(share, places=4) for share in shares),
            )


def _party(entity: int | None, labels: Mapping[int, str]) -> Row:
    return (None, None) if entity is None else (entity, labels.get(entity))


def _profiles(resolution: Resolution) -> Iterator[Row]:
    """Character by character, in the order of their list."""
    document, figures = resolution.document, roster_of(resolution)
    labels, speeches = labels_of(resolution, figures), speeches_of(resolution)
    speech_of = innermost_quotes(document, speeches)
    order = {figure.entity.id: at for at, figure in enumerate(figures)}
    found = [each for each in predications_of(resolution) if each.entity in order]
    for each in sorted(found, key=lambda each: (order[each.entity], ROLES.index(each.role))):
        at, speech = each.token, speech_of[each.token]
        sentence = document.sentences[document.sentence_of[at]]
        passage = range(max(sentence.start, at - _PASSAGE), min(sentence.stop, at + _PASSAGE + 1))
        yield (
            *(each.entity, labels[each.entity], each.role, each.lemma, int(each.is_negated)),
            *(_wording(document, part) for part in ([at], each.mention.indices, passage)),
            None if speech is None else _party(speeches[speech].speaker, labels)[1] or "unknown",
            *_place(document, at, at),
        )


def _wording(document: Document, indices: Sequence[int]) -> str:
    """On one line, with `…` for a gap. Token by token, so that *Haus- und Hof* keeps its hyphen."""
    tokens = document.tokens
    pieces = [on_one_line(tokens[at].text) for at in indices[:1]]
    for before, at in pairwise(indices):
        space = " " if tokens[before].end < tokens[at].start else ""
        pieces += [" … " if at > before + 1 else space, on_one_line(tokens[at].text)]
    return "".join(pieces)


def _place(document: Document, first: int, last: int) -> Row:
    """Offsets count from the start of the user's text, also for a tale of a collection."""
    return (
        document.offset + document.tokens[first].start,
        document.offset + document.tokens[last].end,
        chapter_of(document, first),
        document.paragraph_of[first] + 1,
        document.sentence_of[first] + 1,
    )


def _reason(link: Link | None) -> Row:
    return (link.source, _decimal(link.score, places=3)) if link else (None, None)


def _decimal(value: float, places: int) -> Decimal:
    return Decimal(f"{value:.{places}f}")


def _cell(value: object, document: str) -> object:
    if isinstance(value, Decimal):  # German Excel would take 1.05 for the first of May
        return f"{value:f}".replace(".", ",")
    if not isinstance(value, str):
        return value
    text = _BLANKS.sub(" ", value).strip()
    if len(text) > _LONGEST_CELL:
        logger.warning("%s: shortened a text that is too long for a cell: %.40s…", document, text)
        text = text[:_LONGEST_CELL] + "…"
    return escape_formula(text)
