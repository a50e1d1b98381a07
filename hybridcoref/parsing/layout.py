"""A plain text as the models should see it, with a way back to the user's offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from hybridcoref.core.document import Document
from hybridcoref.core.edits import Edited
from hybridcoref.german.spelling import with_umlauts
from hybridcoref.text.cleaning import cleaned
from hybridcoref.text.lines import closed_up, lines_of, paragraphs_in
from hybridcoref.text.marks import normalise_marks


def paragraphs_of(document: Document) -> list[Edited]:
    """Each paragraph as one clean line, with one style of quotation marks."""
    text = with_umlauts(closed_up(document.text, document.skipped))
    found = (cleaned(text, start, end) for start, end in _spans(document, text))
    paragraphs = [paragraph for paragraph in found if paragraph.text.strip()]
    # What a mark does depends on the whole text.
    marked = normalise_marks("\n".join(paragraph.text for paragraph in paragraphs))
    for paragraph, line in zip(paragraphs, marked.split("\n"), strict=False):
        paragraph.text = line
    return paragraphs


def _spans(document: Document, text: str) -> Iterator[tuple[int, int]]:
    """A heading is a paragraph of its own, and a turn begins one."""
    edges = {edge for heading in document.headings for edge in (heading.start, heading.end)}
    cuts = sorted(edges | {turn.start for turn in document.turns})
    for lines in paragraphs_in(lines_of(text)):
        start, end = lines[0].start, lines[-1].end
        yield from pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
