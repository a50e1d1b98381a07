"""The labels that a file gives: what its source keeps of them, and their offsets as tokens."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from operator import attrgetter

from hybridcoref.core.document import VOICE, Document, Source, Syntax, speakers_of
from hybridcoref.core.resolution import Entity, Mention, Quote, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.text.tokens import segment_by_rule, tokens_at

logger = logging.getLogger(__name__)


@dataclass
class LabelledSource(Source):
    """A source that knows the labels read from it, and the heads that it states for mentions."""

    entities: Sequence[Entity] | None = None
    quotes: Sequence[Quote] | None = None
    heads: dict[Mention, int] = field(default_factory=dict)

    def remember(self, labels: Resolution) -> Resolution:
        self.entities, self.quotes = labels.entities, labels.quotes
        return labels

    def has_labels(self, resolution: Resolution) -> bool:
        return self.entities is resolution.entities and self.quotes is resolution.quotes


def is_as_read(resolution: Resolution) -> bool:
    return resolution.document.source.has_labels(resolution)


def heads_in(resolution: Resolution) -> dict[Mention, int]:
    """The head token of each mention. A resolver's result never borrows those of its input."""
    stated = resolution.document.source.heads if is_as_read(resolution) else {}
    return {mention: stated.get(mention, mention.head) for mention in resolution.mentions}


def has_speakers(labels: Resolution) -> bool:
    return any(labels.document.speakers) or any(each.speaker is not None for each in labels.quotes)


def with_gold_speakers(labels: Resolution) -> Document:
    """The document, told which quotes have the same speaker. Who that is, it is not told.

    It is the same document if no quote has a speaker, or if it is a play, which names its own.
    """
    if any(labels.document.speakers) or not has_speakers(labels):
        return labels.document
    column: list[str | None] = [None] * len(labels.document.tokens)
    # Inner quotes come later, and so win.
    for quote in sorted(labels.direct_quotes, key=lambda quote: quote.first):
        voice = None if quote.speaker is None else f"{VOICE}{quote.speaker}"
        column[quote.first : quote.last + 1] = [voice] * (quote.last + 1 - quote.first)
    return replace(labels.document, speakers=column, makeshift=False)


Span = tuple[int, int]
_START, _END = attrgetter("start"), attrgetter("end")


@dataclass(frozen=True)
class Chain:
    """An entity whose mentions each have one or more parts.

    Where all chains have different numbers as `id`, the entities keep them. Otherwise they are
    numbered in order of first appearance, and `id` only serves a `QuoteSpan` to point at.
    """

    mentions: Sequence[Sequence[Span]]
    id: int | str | None = None
    name: str | None = None
    gender: str | None = None


@dataclass(frozen=True)
class QuoteSpan:
    """A quote, with the ids of two chains."""

    start: int
    end: int
    speaker: int | str | None = None
    addressee: int | str | None = None
    indirect: bool = field(default=False, kw_only=True)


def resolution_at(
    document: Document,
    chains: Sequence[Chain],
    speeches: Sequence[QuoteSpan] = (),
    *,
    file: str | None = None,
    unusable: list[str] | None = None,
) -> Resolution:
    """The labels on the document's tokens, or on makeshift ones if it has none.

    A token is cut where a label begins or ends inside it. A label that is left out gives a
    warning that names the `file`, and is noted in `unusable`.
    """

    def leave_out(cause: str) -> None:
        logger.warning("%s: %s", file or document.name, cause)
        if unusable is not None:
            unusable.append(cause)

    spans = [part for chain in chains for parts in chain.mentions for part in parts]
    spans += [(speech.start, speech.end) for speech in speeches]
    document = split_tokens_at(document if document.tokens else segment_by_rule(document), spans)
    if document.turns and not document.speakers:
        document = replace(document, speakers=speakers_of(document.tokens, document.turns))
    number_of: dict[Mention, int] = {}
    groups: list[list[Mention]] = [[] for _ in chains]
    for number, chain in enumerate(chains):
        for parts in chain.mentions:
            if (mention := mention_at(document, parts)) is None:
                leave_out(f"the mention at {_shown(parts)} covers no word; left out")
            elif mention in number_of:
                leave_out(f"the mention at {_shown(parts)} is marked twice; the first one counts")
            else:
                number_of[mention] = number
                groups[number].append(mention)
    keeps_ids = len({chain.id for chain in chains if isinstance(chain.id, int)}) == len(chains)
    entities, new_id = [], {}
    for entity in named_entities(groups):
        chain = chains[number_of[entity.mentions[0]]]
        own_id = chain.id if keeps_ids and isinstance(chain.id, int) else entity.id
        entities.append(
            replace(entity, id=own_id, name=chain.name or entity.name, gender=chain.gender)
        )
        new_id[chain.id] = None if chain.id is None else own_id
    quotes = []
    for speech in sorted(speeches, key=lambda speech: (speech.start, -speech.end)):
        if covered := tokens_in(document, speech.start, speech.end):
            roles = new_id.get(speech.speaker), new_id.get(speech.addressee)
            quotes.append(Quote(covered[0], covered[-1], *roles, indirect=speech.indirect))
        else:
            leave_out(f"the quote at {speech.start}-{speech.end} covers no word; left out")
    return Resolution(document, sorted(entities, key=attrgetter("id")), quotes)


def moved_to(document: Document, labels: Resolution) -> Resolution:
    """The labels, links and provenance on other tokens of the same text."""
    moved = resolution_at(document, *offsets_of(labels))
    links = [
        replace(link, mention=mention, antecedent=antecedent)
        for link in labels.links
        if (mention := mention_at(moved.document, parts_of(link.mention)))
        and (antecedent := mention_at(moved.document, parts_of(link.antecedent)))
    ]
    return replace(moved, links=links, provenance=labels.provenance)


def as_text(document: Document) -> Document:
    """Without its makeshift tokens, so that the real tokenizer reads it."""
    if not document.makeshift:
        return document
    return replace(
        document, tokens=(), sentences=(), paragraphs=(), parse=(), speakers=(), makeshift=False
    )


def split_tokens_at(document: Document, spans: Iterable[Span]) -> Document:
    """The document with no token across either end of a span."""
    cuts = sorted({at for span in spans for at in span})
    pieces = [_pieces(document.text, each.start, each.end, cuts) for each in document.tokens]
    if all(len(each) == 1 for each in pieces):
        return document
    new_indices = [range(*ends) for ends in pairwise([0, *accumulate(map(len, pieces))])]

    def moved(units: Sequence[range]) -> list[range]:
        return [range(new_indices[unit[0]].start, new_indices[unit[-1]].stop) for unit in units]

    return replace(
        document,
        tokens=tokens_at(document.text, (span for each in pieces for span in each)),
        sentences=moved(document.sentences),
        paragraphs=moved(document.paragraphs),
        parse=list(_cut_parse(document.parse, new_indices)),
        speakers=[who for who, each in zip(document.speakers, pieces, strict=False) for _ in each],
    )


def tokens_in(document: Document, start: int, end: int) -> range:
    """The tokens that have a character in `start..end`."""
    first = bisect_right(document.tokens, start, key=_END)
    return range(first, bisect_left(document.tokens, end, key=_START) if start < end else first)


def mention_at(document: Document, parts: Iterable[Span]) -> Mention | None:
    """The mention of all tokens that the parts touch; None if there is none."""
    covered = sorted({index for part in parts for index in tokens_in(document, *part)})
    if not covered:
        return None
    gaps = tuple(gap for a, b in pairwise(covered) for gap in range(a + 1, b))
    return Mention(document, covered[0], covered[-1], gaps)


def runs_of(mention: Mention) -> list[tuple[int, int]]:
    """The first and the last token of each of the mention's parts."""
    stops = pairwise((mention.first - 1, *mention.gaps, mention.last + 1))
    return [(before + 1, after - 1) for before, after in stops if after - before > 1]


def parts_of(mention: Mention) -> list[Span]:
    tokens = mention.document.tokens
    return [(tokens[first].start, tokens[last].end) for first, last in runs_of(mention)]


def offsets_of(labels: Resolution) -> tuple[list[Chain], list[QuoteSpan]]:
    """What `resolution_at` takes to lay these labels over other tokens of the same text."""
    tokens = labels.document.tokens
    chains = [
        Chain([parts_of(mention) for mention in each.mentions], each.id, each.name, each.gender)
        for each in labels.entities
    ]
    speeches = [
        QuoteSpan(
            tokens[each.first].start,
            tokens[each.last].end,
            each.speaker,
            each.addressee,
            indirect=each.indirect,
        )
        for each in labels.quotes
    ]
    return chains, speeches


def strip_span(text: str, start: int, end: int) -> Span:
    """Without the white space at its ends."""
    stretch = text[start:end].lstrip()
    return end - len(stretch), end - len(stretch) + len(stretch.rstrip())


def _shown(parts: Sequence[Span]) -> str:
    return ", ".join(f"{start}-{end}" for start, end in parts)


def _cut_parse(parse: Sequence[Syntax], new_indices: Sequence[range]) -> Iterator[Syntax]:
    """A token's first piece takes its place in the tree, and the others hang on that."""
    for word, (first, *others) in zip(parse, new_indices, strict=False):
        yield word if word.head is None else replace(word, head=new_indices[word.head].start)
        yield from [Syntax("_", "X", "_", {}, first, "goeswith")] * len(others)


def _pieces(text: str, start: int, end: int, cuts: Sequence[int]) -> list[Span]:
    inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
    if not inside:
        return [(start, end)]
    # A word that a line end parts has white space in it.
    pieces = (strip_span(text, *piece) for piece in pairwise((start, *inside, end)))
    return [(a, b) for a, b in pieces if a < b] or [(start, end)]
