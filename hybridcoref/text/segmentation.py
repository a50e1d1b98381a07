"""Tokens, sentences and paragraphs by rule of thumb, for files that have labels but no tokens."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from hybridcoref.core.document import Document, Token, ranges_between
from hybridcoref.text.abbreviations import WITH_STOP, ends_sentence
from hybridcoref.text.lines import blanked, lines_of, paragraphs_in
from hybridcoref.text.marks import CLOSING
from hybridcoref.text.tokens import tokens_at

_LETTERS = r"[\w\u0300-\u036f\u00ad]+"
_JOINT = r"[-'’](?=\w)|[-¬][ \t]*[\r\n]\s*(?!und\b|oder\b)(?=[a-zäöüß])|(?<=\d)[.,](?=\d)"
_TOKEN = re.compile(rf"{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*|\.{{2,}}|-{{2,}}|\S")
_STOPS = (".", "!", "?", "...")


def segmented(document: Document) -> Document:
    """The document with makeshift tokens. A skipped passage has none."""
    text = blanked(document.text, document.skipped)
    borders = {0, len(text), *(lines[0].start for lines in paragraphs_in(lines_of(text)))}
    borders |= {at for each in document.headings for at in (each.start, each.end)}
    borders |= {turn.start for turn in document.turns}
    cuts = sorted(borders)
    spans = [span for start, end in pairwise(cuts) for span in _spans(text[start:end], start)]
    tokens = tokens_at(document.text, spans)
    paragraph_starts = [bisect_left(spans, (cut, 0)) for cut in cuts]
    return replace(
        document,
        tokens=tokens,
        sentences=ranges_between(
            sorted([*paragraph_starts, *_sentence_starts(tokens)]), len(spans)
        ),
        paragraphs=ranges_between(paragraph_starts, len(spans)),
        makeshift=True,
    )


def _spans(paragraph: str, offset: int) -> list[tuple[int, int]]:
    after_shortened = {found.end() for found in WITH_STOP.finditer(paragraph)}
    spans: list[tuple[int, int]] = []
    for found in _TOKEN.finditer(paragraph):
        keeps_stop = found[0] == "." and found.end() in after_shortened
        spans.append(
            (spans.pop()[0] if keeps_stop else offset + found.start(), offset + found.end())
        )
    return spans


def _sentence_starts(tokens: Sequence[Token]) -> Iterator[int]:
    """A stop and the marks that close after it end a sentence, but not before *rief er*."""
    has_stopped = False
    for index, (before, token) in enumerate(pairwise(tokens), start=1):
        has_stopped |= before.norm in _STOPS or ends_sentence(before.norm, token.norm)
        if has_stopped and token.norm not in (CLOSING, ")", "–", *_STOPS):
            has_stopped = False
            if not token.norm[0].islower() and token.norm not in ",;:":
                yield index
