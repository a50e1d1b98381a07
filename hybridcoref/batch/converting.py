"""Files from one format into another."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hybridcoref.batch.outputs import write_outputs
from hybridcoref.characters.cast import Cast
from hybridcoref.characters.cast_file import read_cast
from hybridcoref.characters.roster import lexicon_of, marks_phrases
from hybridcoref.core.document import NO_SOURCE, ranges_between
from hybridcoref.core.hashes import files_digest
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.by_offsets import as_text, moved_to
from hybridcoref.io.conversion_losses import losses
from hybridcoref.io.format_table import OUTPUT_FORMATS, format_of
from hybridcoref.io.loading import read_file
from hybridcoref.parsing.parser import Parser
from hybridcoref.pipeline.options import Options
from hybridcoref.pipeline.parts import parser_for

logger = logging.getLogger(__name__)


def convert_files(
    inputs: Sequence[Path],
    output: str | None,
    format: str | None,
    parse: bool,
    options: Options,
    cast: Path | None = None,
    **style: Any,
) -> None:
    """`style` holds further arguments of `render`. The parser is loaded only if it is needed."""
    place = output or "-"
    format = format or format_of(Path(place), place.endswith(("/", "\\")) or Path(place).is_dir())
    parser, parse = parser_for(options), parse or OUTPUT_FORMATS[format].needs_parse
    if cast:
        read_cast(cast)  # a fault in it would strike every file
    converted = partial(_converted, format, parser, parse, cast)
    write_outputs(inputs, converted, output, format, others=[cast] if cast else [], **style)


def _converted(
    format: str, parser: Parser, parse: bool, cast: Path | None, file: Path
) -> list[Resolution]:
    documents = read_file(file)
    if not any(labels.entities or labels.quotes for labels in documents):
        logger.warning("%s has no labels; `hybridcoref resolve` finds them", file)
    prepared = [_prepared(labels, format, parser, parse, cast) for labels in documents]
    if lost := dict.fromkeys(what for _, own in prepared for what in own):
        logger.warning("%s: not kept in %s: %s", file, format, ", ".join(lost))
    return [labels for labels, _ in prepared]


def _prepared(
    labels: Resolution, format: str, parser: Parser, parse: bool, cast: Path | None
) -> tuple[Resolution, list[str]]:
    """The document as the format needs it, and what will be lost of it."""
    document = labels.document
    lacks_parse = parse and not document.parse
    # A writer hands back the file's own lines, which would lack the new trees.
    keeps_file = document.source.format == format and not (lacks_parse and format == "conllu")
    if (parse or cast or OUTPUT_FORMATS[format].needs_tokens) and (
        document.makeshift or not document.tokens
    ):
        labels = _in_whole_sentences(moved_to(parser.tokenise(as_text(document)), labels))
    if lacks_parse:
        labels = moved_to(parser.parse(labels.document), labels)
    if cast:
        labels = _with_cast(labels, cast)
    if keeps_file:
        return labels, []
    lost = losses(labels, OUTPUT_FORMATS[format])
    # Else `conll` would be written in SemEval's columns, and `conllu` without the trees.
    is_in_the_way = format in ("conll", "conllu") and document.source.format
    return _without_source(labels) if is_in_the_way else labels, lost


def _with_cast(labels: Resolution, file: Path) -> Resolution:
    casting = Cast(file, lexicon_of(labels)).on(labels.document, marks_phrases(labels))
    provenance = dict(labels.provenance)
    provenance["casts_applied"] = [*provenance.get("casts_applied", ()), files_digest(file)]
    return replace(casting.applied(labels), provenance=provenance)


def _in_whole_sentences(labels: Resolution) -> Resolution:
    """The tokenizer has ended a sentence wrongly where a mention runs over that end."""
    document = labels.document
    inside = {at for each in labels.mentions for at in range(each.first + 1, each.last + 1)}
    if inside.isdisjoint(sentence.start for sentence in document.sentences):
        return labels
    sentences, paragraphs = (
        ranges_between([unit.start for unit in units if unit.start not in inside], units[-1].stop)
        for units in (document.sentences, document.paragraphs)
    )
    return moved_to(replace(document, sentences=sentences, paragraphs=paragraphs), labels)


def _without_source(labels: Resolution) -> Resolution:
    return replace(labels, document=replace(labels.document, source=NO_SOURCE))
