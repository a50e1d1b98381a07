"""`resolve` and `convert` over many files: here, in several processes, or on a cluster."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from hybridcoref.batch.outputs import write_outputs
from hybridcoref.batch.workers import Runner, captured_log, in_processes, on_cluster, run_serially
from hybridcoref.characters.cast import Cast
from hybridcoref.characters.cast_file import casts_beside, read_cast, warn_of_stray_casts
from hybridcoref.characters.roster import lexicon_of, marks_phrases
from hybridcoref.core.document import NO_SOURCE, Document, ranges_between
from hybridcoref.core.errors import HybridcorefError, InputError
from hybridcoref.core.hashes import files_digest
from hybridcoref.core.resolution import Resolution
from hybridcoref.format_table import OUTPUT_FORMATS, Layer, OutputFormat, format_of
from hybridcoref.formats.input_file import STANDARD_INPUT
from hybridcoref.formats.labels import as_text, heads_in, moved_to
from hybridcoref.io import read_file
from hybridcoref.parsing.parser import Parser
from hybridcoref.pipeline.api import Pipeline
from hybridcoref.pipeline.options import (
    FileOptions,
    Options,
    files_named_in,
    paths_in,
    with_absolute_paths,
)
from hybridcoref.pipeline.parts import parser_for
from hybridcoref.text.marks import quote_ends

logger = logging.getLogger(__name__)


def resolve_files(
    inputs: Sequence[Path],
    output: str | None,
    system: str,
    options: Options,
    how: FileOptions,
    style: Mapping[str, Any],
    jobs: int = 1,
    scheduler: str | None = None,
) -> None:
    """What `hybridcoref resolve` does. `style` holds the arguments of `render`."""
    pipeline = Pipeline(system=system, **vars(options))
    shared = [*paths_in(options).values(), *paths_in(how).values()]
    results_of = partial(_resolve, pipeline, how, shared)
    runner: Runner = run_serially
    if scheduler or (jobs > 1 and (len(inputs) > 1 or inputs[0].is_dir())):
        runner = _runner(inputs, output, jobs, scheduler)
        # A cluster's workers stand in a folder of their own.
        sent_how = with_absolute_paths(how) if scheduler else how
        shared = [*shared, *(path.absolute() for path in shared)]
        results_of = partial(_resolve_in_worker, pipeline, sent_how, shared)
    if not how.cast:
        uncast = (path for path in inputs if path != STANDARD_INPUT and not casts_beside(path))
        warn_of_stray_casts(sorted({path if path.is_dir() else path.parent for path in uncast}))
    hash_of = cache(files_digest)

    def dependencies(file: Path) -> object:
        casts = [hash_of(cast) for cast in ([Path(how.cast)] if how.cast else casts_beside(file))]
        encoder = hash_of(Path(options.encoder)) if options.encoder else None
        return pipeline.provenance, vars(how) | {"cast": casts}, encoder

    others = [*files_named_in(options), *files_named_in(how)]
    write_outputs(
        inputs, results_of, output, others=others, dependencies=dependencies, runner=runner, **style
    )


def _runner(inputs: Sequence[Path], output: str | None, jobs: int, scheduler: str | None) -> Runner:
    flag = "--scheduler" if scheduler else "--jobs"
    if scheduler and jobs > 1:
        raise HybridcorefError("a cluster has its own workers; give --scheduler or --jobs")
    if output in (None, "-"):
        raise HybridcorefError(f"{flag} needs a folder for the results; give -o")
    for path in inputs:
        if path == STANDARD_INPUT or path.is_fifo():
            raise InputError(path, f"{flag} takes files and folders, and this is a pipe")
    if scheduler:
        return partial(on_cluster, scheduler)
    return partial(in_processes, jobs)


def _resolve(
    pipeline: Pipeline, how: FileOptions, shared: Sequence[Path], file: Path
) -> list[Resolution]:
    try:
        return pipeline.resolve_file(file, **vars(how))
    except InputError as error:
        culprit = Path(error.file)
        if culprit != file and (culprit in shared or culprit.parent in shared):
            raise HybridcorefError(error) from error  # it would strike every file
        raise


def _resolve_in_worker(
    pipeline: Pipeline, how: FileOptions, shared: Sequence[Path], file: Path
) -> list[Resolution]:
    with captured_log():  # the parent has loaded the same rules, and given their warnings
        _ = pipeline.provenance
    return _resolve(pipeline, how, shared, file)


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
    document, chosen = labels.document, OUTPUT_FORMATS[format]
    lacks_parse = parse and not document.parse
    keeps_file = document.source.format == format and not (
        lacks_parse and chosen.drops_unparsed_source
    )
    if (parse or cast or chosen.needs_tokens) and (document.makeshift or not document.tokens):
        labels = _in_whole_sentences(moved_to(parser.tokenise(as_text(document)), labels))
    if lacks_parse:
        labels = moved_to(parser.parse(labels.document), labels)
    if cast:
        labels = _with_cast(labels, cast)
    if keeps_file:
        return labels, []
    lost = _losses(labels, chosen)
    is_in_the_way = chosen.drops_other_source and document.source.format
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


def _losses(labels: Resolution, format: OutputFormat) -> list[str]:
    """For a file that is written anew, and is not the user's own with labels put into it.

    Where a format changes a mention itself, its writer says so, also for `resolve`.
    """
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
    return any(ends.get(quote.first, quote.first) != quote.last for quote in labels.direct_quotes)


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
    Layer.QUOTES: ("quotes", lambda labels: labels.direct_quotes),
    Layer.INDIRECT: ("indirect speech", lambda labels: any(q.indirect for q in labels.quotes)),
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
