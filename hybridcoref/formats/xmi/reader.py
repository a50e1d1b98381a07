"""An XMI file of DROC or CorefAnnotator as a labelled document."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from hybridcoref.core.document import Document, ranges_between
from hybridcoref.core.limits import check_length
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.by_offsets import Span, resolution_at, tokens_in, trimmed
from hybridcoref.formats.xmi.annotator import annotator_chains
from hybridcoref.formats.xmi.cas import DROC, SEGMENTATION, Cas
from hybridcoref.formats.xmi.droc import droc_chains, droc_speeches, with_marks
from hybridcoref.formats.xmi.markup import Markup
from hybridcoref.formats.xml_file import parse_xml
from hybridcoref.text.segmentation import segmented
from hybridcoref.text.tokens import tokens_at


def read_xmi(
    data: bytes, file: str, name: str, unusable: list[str] | None = None
) -> list[Resolution]:
    cas = Cas(parse_xml(data, file), file, unusable)
    check_length(cas.text, file)
    markup = Markup(cas)
    chains = annotator_chains(cas, markup.genders()) or droc_chains(cas)
    document = _with_own_tokens(segmented(markup.laid_out(Document(name, cas.text), chains)), cas)
    in_droc = droc_speeches(cas)
    speeches = in_droc or markup.speeches(chains)
    labels = resolution_at(document, chains, speeches, file=file, unusable=unusable)
    return [with_marks(labels) if in_droc else labels]


def _with_own_tokens(makeshift: Document, cas: Cas) -> Document:
    """The file's tokens, sentences and paragraphs. Makeshift ones fill in for what it lacks."""

    def spans_of(*names: str) -> list[Span]:
        found = [each for name in names for each in cas.select(name, DROC, SEGMENTATION)]
        return sorted(span for _, span in cas.spans(found))

    spans = list(_apart(cas.text, spans_of("POS") or spans_of("Token")))
    if not spans:
        return makeshift
    covered = {index for span in spans for index in tokens_in(makeshift, *span)}
    spans += [
        (token.start, token.end)
        for index, token in enumerate(makeshift.tokens)
        if index not in covered and token.text.isprintable() and token.text != "\ufffd"
    ]
    spans.sort()

    def starts(name: str, guessed: Iterable[range]) -> set[int]:
        offsets = [at for span in spans_of(name) for at in span]
        offsets = offsets or [makeshift.tokens[unit.start].start for unit in guessed]
        return {bisect_left(spans, (at, 0)) for at in offsets}

    paragraphs = starts("Paragraph", makeshift.paragraphs)
    sentences = starts("Sentence", makeshift.sentences) | paragraphs
    return replace(
        makeshift,
        tokens=tokens_at(cas.text, spans),
        sentences=ranges_between(sorted(sentences), len(spans)),
        paragraphs=ranges_between(sorted(paragraphs), len(spans)),
        makeshift=False,
    )


def _apart(text: str, spans: Iterable[Span]) -> Iterable[Span]:
    """Without white space at their ends, and without overlaps."""
    reached = 0
    for start, end in spans:
        first, stop = trimmed(text, max(start, reached), end)
        if first < stop:
            yield first, (reached := stop)
