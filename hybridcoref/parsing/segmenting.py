"""A text as clean paragraphs and their tokens: the tokenizer proposes cuts, rules mend them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from hybridcoref.core.document import Document
from hybridcoref.core.edits import Edited
from hybridcoref.german.spelling import GENDER_ENDING, with_umlauts
from hybridcoref.text.cleaning import clean_paragraph
from hybridcoref.text.lines import blank_out_and_close_gaps, lines_of, paragraphs_in
from hybridcoref.text.marks import CLOSING, OPENING, normalise_marks
from hybridcoref.text.tokens import WITH_STOP, ends_sentence

Span = tuple[int, int]

# Stanza's time grows with the square of a paragraph's length.
_LONGEST_PIECE = 20_000
_ODD_SPACING = re.compile(
    rf" (?=[{CLOSING},;:!?])|(?<={OPENING}) "
    r"|(?<=\w)(?=–)|(?<=–)(?=\w)"
)
# Stanza fails on tokens longer than its window, so it sees a space in place of a character.
_OVERLONG = re.compile(r"(\S{100})\S(?=\S)")
_WORD = re.compile(rf"\w+(?:-\w+|{GENDER_ENDING.pattern})*")
# The tokenizer would take *SPD.* for an abbreviation.
_SIGN = re.compile(r"[?!]+|[^\w.,:'/-]|(?<=[A-ZÄÖÜ]{3})\.(?= [A-ZÄÖÜ][a-zäöüß]|$)")
_TOKEN = re.compile(rb"\x01\x00*")
_NEVER_FIRST = frozenset(f"{CLOSING},;:!?)")


def paragraphs_of(document: Document) -> list[Edited]:
    """Each paragraph as one clean line, with one style of quotation marks."""
    text = with_umlauts(blank_out_and_close_gaps(document.text, document.skipped))
    found = (clean_paragraph(text, start, end) for start, end in _spans(document, text))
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


class Segmenter:
    """`pieces` go to the tokenizer, and its answers for them to `sentences`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._seen = Edited(text, _ODD_SPACING, lambda match: "" if match[0] == " " else " ")
        self._seen.text = _OVERLONG.sub(r"\1 ", self._seen.text)
        self._spans = list(_pieces(self._seen.text))

    @property
    def pieces(self) -> list[str]:
        return [self._seen.text[start:end] for start, end in self._spans]

    def sentences(self, answers: Iterator[Sequence[Sequence[Span]]]) -> list[list[Span]]:
        """Takes one answer for each piece. Every character but the spaces is in a token."""
        token_starts, sentence_starts = [], set()
        for (offset, _), answer in zip(self._spans, answers, strict=False):
            for sentence in answer:
                starts = [self._seen.start_of(offset + start) for start, _ in sentence]
                token_starts += starts
                sentence_starts.update(starts[:1])
        abbreviations = {
            match.span(match.lastindex or 0) for match in WITH_STOP.finditer(self._text)
        }
        tokens = self._tokens(token_starts, abbreviations)
        sentences = [tokens[:1]]
        for last, token in pairwise(tokens):
            before, word = self._text[slice(*last)], self._text[slice(*token)]
            is_proposed = token[0] in sentence_starts and last not in abbreviations
            if (is_proposed and _may_part(before, word)) or (
                last[0] > 0 and ends_sentence(before, word)
            ):
                sentences.append([])
            sentences[-1].append(token)
        return sentences

    def _tokens(self, proposed: Iterable[int], abbreviations: Iterable[Span]) -> list[Span]:
        text = self._text
        starts = bytearray(len(text) + 1)
        for start in (0, *proposed):
            starts[start] = 1

        def set_apart(spans: Iterable[Span]) -> None:
            for start, end in spans:
                starts[start : end + 1] = b"\x01" + bytes(end - start - 1) + b"\x01"

        set_apart(sign.span() for sign in _SIGN.finditer(text))
        for word in _WORD.finditer(text):
            start, end = word.span()
            starts[start + 1 : end] = bytes(end - start - 1)
        set_apart(abbreviations)
        spans = (token.span() for token in _TOKEN.finditer(starts, 0, len(text)))
        return [span for span in spans if text[span[0]] != " "]


def _may_part(before: str, word: str) -> bool:
    is_inquit = before == CLOSING and word[0].islower()
    return not (is_inquit or before == OPENING or word[0] in _NEVER_FIRST)


def _pieces(text: str) -> Iterator[Span]:
    """The text whole or, if it is very long, cut after a sentence or at least after a word."""
    start = 0
    while (limit := start + _LONGEST_PIECE) < len(text):
        stops = list(re.finditer(r"(?<=[a-zäöüß]{5}[.!?]) (?=[A-ZÄÖÜ„])", text[start:limit]))
        end = start + stops[-1].start() if stops else text.rindex(" ", start, limit)
        yield start, end
        start = end + 1
    yield start, len(text)
