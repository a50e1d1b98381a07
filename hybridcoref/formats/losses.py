"""What a labelled document has that a format cannot hold.

Where a format changes a mention itself, its writer says so, also for `resolve`.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from hybridcoref.core.document import Document, parse_features
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.conll import CONLL_SPEAKER, CONLL_WORD, ConllSource
from hybridcoref.formats.conllu import ConlluSource
from hybridcoref.formats.jsonlines import JsonlinesSource
from hybridcoref.formats.sources import heads_in
from hybridcoref.formats.tei.source import TeiSource
from hybridcoref.text.marks import quote_ends

# The others are views on a result, and nobody expects them to hold it.
_READ_BACK = ("json", "conllu", "conll", "semeval", "jsonlines", "tei", "xmi")
_MISC_THAT_IS_READ = {"Entity", "Speaker", "Addressee", "SpaceAfter", "SpokenBy"}
_ENTITY_TYPE = re.compile(r"\([^-()]+-(?!person\b)[a-z]")


def losses(labels: Resolution, format: str) -> list[str]:
    """For a file that is written anew, and is not the user's own with labels put into it."""
    if format not in _READ_BACK:
        return []
    layers = [what for what, (has, lost_in) in _LAYERS.items() if format in lost_in and has(labels)]
    return [*layers, *_only_in_its_file(labels.document)]


def format_read(document: Document) -> str | None:
    """The format whose writer puts labels back into this document's own file."""
    source = document.source
    if isinstance(source, ConllSource):
        return "conll" if source.word_column == CONLL_WORD else "semeval"
    kinds = {ConlluSource: "conllu", JsonlinesSource: "jsonlines", TeiSource: "tei"}
    return kinds.get(type(source))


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


_BARE = ("conll", "semeval", "jsonlines")
# Each layer, how to tell that a document has it, and the formats that lose it.
_LAYERS: dict[str, tuple[Callable[[Resolution], object], tuple[str, ...]]] = {
    "quotes": (lambda labels: labels.quotes, (*_BARE, "tei")),
    "the ends of quotes without marks": (_has_unmarked_ends, ("conllu",)),
    "names of entities": (_has_names, (*_BARE, "conllu")),
    "genders": (_has_genders, (*_BARE, "conllu")),
    "heads of mentions": (_has_heads, (*_BARE, "tei", "xmi")),
    "links": (lambda labels: labels.links, (*_BARE, "conllu", "tei", "xmi")),
    "provenance": (lambda labels: labels.provenance, (*_BARE, "conllu", "tei", "xmi")),
    "the parse": (lambda labels: labels.document.parse, ("conll", "jsonlines", "tei", "xmi")),
    "the speakers of turns": (_has_turns, ("semeval", "tei")),
    "stage directions within turns": (
        lambda labels: labels.document.directions,
        (*_BARE, "conllu", "tei"),
    ),
    "headings": (lambda labels: labels.document.headings, (*_BARE, "conllu")),
    "skipped passages": (lambda labels: labels.document.skipped, (*_BARE, "conllu", "tei")),
    "paragraphs": (_has_paragraphs, _BARE),
    "tokens and sentences": (_has_tokens, ("tei",)),
    "spacing": (lambda labels: "" in _gaps(labels.document), _BARE),
    "line breaks": (_has_line_breaks, (*_BARE, "conllu")),
}


def _only_in_its_file(document: Document) -> Iterator[str]:
    source = document.source
    if isinstance(source, TeiSource):
        yield "the TEI header and markup"
    elif isinstance(source, ConlluSource):
        yield from _only_in_conllu(source, has_parse=bool(document.parse))
    elif isinstance(source, ConllSource):
        speaker = CONLL_SPEAKER if source.word_column == CONLL_WORD else None
        further = (
            value
            for row in source.rows
            for at, value in enumerate(row[:-1])
            if at > source.word_column and at != speaker
        )
        if set(further) - {"-", "_", "*"}:
            yield "further columns"
    elif isinstance(source, JsonlinesSource) and (keys := source.unread_keys):
        yield f"the keys {' and '.join(keys)}"


def _only_in_conllu(source: ConlluSource, has_parse: bool) -> Iterator[str]:
    rows = [line.split("\t") for line in source.lines if line[:1].isdigit()]
    miscs = [parse_features(row[9]) for row in rows]
    found = {
        "the words of multi-word tokens": any("-" in row[0] for row in rows),
        "empty nodes": any("." in row[0] for row in rows),
        "enhanced dependencies": any(row[8] != "_" for row in rows),
        "lemmas and tags": not has_parse and any({*row[2:8]} != {"_"} for row in rows),
        "entity types": any(_ENTITY_TYPE.search(misc.get("Entity", "")) for misc in miscs),
    }
    yield from (what for what, is_there in found.items() if is_there)
    yield from (
        f"{key}=" for key in sorted({key for misc in miscs for key in misc} - _MISC_THAT_IS_READ)
    )
