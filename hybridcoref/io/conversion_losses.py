"""What a labelled document has that a format cannot hold.

Where a format changes a mention itself, its writer says so, also for `resolve`.
"""

from collections.abc import Callable
from itertools import pairwise

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.sources import heads_in
from hybridcoref.io.format_table import Layer, OutputFormat
from hybridcoref.text.marks import quote_ends


def losses(labels: Resolution, format: OutputFormat) -> list[str]:
    """For a file that is written anew, and is not the user's own with labels put into it."""
    if format.loses is None:
        return []
    document = labels.document
    lost = [name for layer, (name, has) in _LAYERS.items() if layer in format.loses and has(labels)]
    return [*lost, *document.source.only_in_file(document)]


def _gaps(document: Document) -> set[str]:
    """What stands between the tokens of a paragraph."""
    return {
        document.text[document.tokens[a].end : document.tokens[b].start]
        for paragraph in document.paragraphs
        for a, b in pairwise(paragraph)
    }


def _has_line_breaks(labels: Resolution) -> bool:
    is_broken = any("\n" in token.text for token in labels.document.tokens)
    return is_broken or bool(_gaps(labels.document) - {"", " "})


def _has_paragraphs(labels: Resolution) -> bool:
    """Those that a new speaker opens come back with the speakers."""
    speakers = labels.document.speakers
    starts = [paragraph.start for paragraph in labels.document.paragraphs[1:]]
    return any(not speakers or speakers[at - 1] == speakers[at] for at in starts)


def _has_unmarked_ends(labels: Resolution) -> bool:
    ends = quote_ends(labels.document)
    return any(ends.get(quote.first, quote.first) != quote.last for quote in labels.quotes)


def _has_names(labels: Resolution) -> bool:
    return any(entity.is_named for entity in labels.entities)


def _has_genders(labels: Resolution) -> bool:
    return any(entity.gender for entity in labels.entities)


def _has_turns(labels: Resolution) -> bool:
    return bool(labels.document.turns) or any(labels.document.speakers)


def _has_tokens(labels: Resolution) -> bool:
    return bool(labels.document.tokens) and not labels.document.makeshift


def _has_heads(labels: Resolution) -> bool:
    return any(head != mention.head for mention, head in heads_in(labels).items())


# What a warning calls each layer, and how to tell that a document has it.
_LAYERS: dict[Layer, tuple[str, Callable[[Resolution], object]]] = {
    Layer.QUOTES: ("quotes", lambda labels: labels.quotes),
    Layer.QUOTE_ENDS: ("the ends of quotes without marks", _has_unmarked_ends),
    Layer.NAMES: ("names of entities", _has_names),
    Layer.GENDERS: ("genders", _has_genders),
    Layer.HEADS: ("heads of mentions", _has_heads),
    Layer.LINKS: ("links", lambda labels: labels.links),
    Layer.PROVENANCE: ("provenance", lambda labels: labels.provenance),
    Layer.PARSE: ("the parse", lambda labels: labels.document.parse),
    Layer.TURNS: ("the speakers of turns", _has_turns),
    Layer.DIRECTIONS: ("stage directions within turns", lambda labels: labels.document.directions),
    Layer.HEADINGS: ("headings", lambda labels: labels.document.headings),
    Layer.SKIPPED: ("skipped passages", lambda labels: labels.document.skipped),
    Layer.PARAGRAPHS: ("paragraphs", _has_paragraphs),
    Layer.TOKENS: ("tokens and sentences", _has_tokens),
    Layer.SPACING: ("spacing", lambda labels: "" in _gaps(labels.document)),
    Layer.LINE_BREAKS: ("line breaks", _has_line_breaks),
}
