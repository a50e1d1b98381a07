"""Which line ends in a plain text end a paragraph, and which only wrap it."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from hybridcoref.core.document import Passage
from hybridcoref.german.spelling import HYPHENS, INVISIBLE

_BREAKS = r"\r\n\v\f\x85\u2028\u2029"
_LINE = re.compile(rf"([^{_BREAKS}]*)(?:\r\r?\n|[{_BREAKS}]|\Z)")
_UNSEEN = re.compile(f"[{INVISIBLE}]|  (?= )")
_ENDS_SENTENCE = re.compile(r"""[.!?…“”"«»‘’'‹›<>](?:[\s–—)_=~+*¹²³-]|\[\d+\])*$""")
_ENDS_TITLE = re.compile(r"(?:\b[A-ZÄÖÜ]\w*|\d)\)?\.?$")
_COUNTED = re.compile(r"\d{1,3}[.)] ")
_ENDS_IN_WORD = re.compile(rf"\w[{HYPHENS}]$")
_BEGINS_TURN = re.compile(
    r"[–—-]+ ?[A-ZÄÖÜ]"
    r"|[_=~+*]*(?:\d\. )?[A-ZÄÖÜ](?:\w+|[A-ZÄÖÜß ]+|(?: \w)+)[_=~+*]*"
    r"(?: \([^()]*\))?[.:][_=~+*]*(?: |$)"
)
_LINE_END = re.compile(rf"\r\r?\n|[{_BREAKS}]")
_VISIBLE = re.compile(r"\S")
_STANDS_ALONE = re.compile(r"#+\s.*|[-=*_~ ]{3,}")  # a Markdown heading, or a rule
# No editor wraps lines longer than this, so such a line is a whole paragraph.
_LONGEST_WRAPPED_LINE = 160
_SHORTEST_FULL_LINE, _FEWEST_SAMPLES = 50, 10
_MOST_LINES_A_PARAGRAPH = 30  # on average


@dataclass(frozen=True, slots=True)
class Line:
    """A line that is not empty. `text` is as wide as it looks, and `gap` empty lines precede it."""

    start: int
    end: int
    text: str
    indent: int
    gap: int


def blank_out(text: str, passages: Iterable[Passage]) -> str:
    """The text at the same length, with spaces for the passages."""
    parts, done = [], 0
    for start, end in sorted((passage.start, passage.end) for passage in passages):
        if end > done:
            parts += [text[done:start], " " * (end - max(start, done))]
            done = end
    return "".join([*parts, text[done:]])


def blank_out_and_close_gaps(text: str, passages: Iterable[Passage]) -> str:
    """As `blank_out`, but a passage between two paragraphs does not widen the gap between them.

    Nor does it part a sentence, as a picture at the turn of a page would.
    """
    passages = sorted(passages, key=lambda passage: passage.start)
    work, surplus, done = blank_out(text, passages), [], 0
    for passage in passages:
        if passage.start < done or not (before := work[done : passage.start].rstrip()):
            continue
        start = done + len(before)
        done = after.start() if (after := _VISIBLE.search(work, passage.start)) else len(work)
        ends = list(_LINE_END.finditer(work, start, done))
        gaps = Counter(bisect_left(passages, end.start(), key=lambda p: p.start) for end in ends)
        goes_on = work[done : done + 1].islower() and (before[-1].isalnum() or before[-1] == ",")
        if len(gaps) > 1:
            kept = 1 if goes_on else max(gaps.values())
            surplus.append(Passage(start, ends[-kept].start(), passage.label))
    return blank_out(work, surplus)


def lines_of(text: str) -> list[Line]:
    lines, gap = [], 1
    for match in _LINE.finditer(text):
        if seen := unicodedata.normalize("NFC", _UNSEEN.sub("", match[1])).strip():
            indent = len(match[1]) - len(match[1].lstrip())
            lines.append(Line(match.start() + indent, match.end(1), seen, indent, gap))
            gap = 0
        else:
            gap += 1
    return lines


def paragraphs_in(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """An empty line ends a paragraph. So does any line end, unless the lines are hard-wrapped."""
    if not lines:
        return
    page, first = _Layout(lines), 0
    for number, (line, following) in enumerate(pairwise(lines), start=1):
        gap_below = lines[number + 1].gap if number + 1 < len(lines) else 0
        if page.ends_paragraph(lines[first], line, following, gap_below):
            yield lines[first:number]
            first = number
    yield lines[first:]


class _Layout:
    """How a text is laid out as a whole."""

    def __init__(self, lines: Sequence[Line]) -> None:
        widths = sorted(len(line.text) for line in lines)
        # A few overlong lines, such as addresses, say nothing of the others.
        self._width = widths[len(widths) * 19 // 20]
        crowded = [len(line.text) for line, following in pairwise(lines) if not following.gap]
        overlong = sum(width for width in crowded if width > _LONGEST_WRAPPED_LINE)
        self._is_unwrapped = overlong > sum(widths) / 4
        # The gap under a title does not show that paragraphs have one.
        gaps = sum(
            bool(following.gap and (not line.gap or len(line.text) >= _SHORTEST_FULL_LINE))
            for line, following in pairwise(lines)
        )
        self._has_gaps = gaps > len(lines) / _MOST_LINES_A_PARAGRAPH
        wrapped = [pair for pair in pairwise(lines) if pair[1].text[0].islower()]
        is_double_spaced = (
            not crowded
            and _SHORTEST_FULL_LINE <= widths[-1] <= _LONGEST_WRAPPED_LINE
            and len(wrapped) > max(2, len(lines) / 5)
        )
        self._spacing = int(is_double_spaced)
        self._indent = mode(line.indent for _, line in wrapped) if wrapped else 0
        # Lines that end within a sentence show how exactly the text was wrapped.
        needed = sorted(_needed_width(*pair) for pair in wrapped)
        exact = needed[len(needed) // 50] if len(needed) >= _FEWEST_SAMPLES else 0
        self._full = max(0.9 * self._width, min(exact, self._width + 1))
        # In a play, a speaker's name may have a line to itself.
        names = Counter(line.text for line in lines if _BEGINS_TURN.fullmatch(line.text))
        self._speakers = set(names) if names.total() > len(lines) / 5 else set()

    def ends_paragraph(self, first: Line, line: Line, following: Line, gap_below: int) -> bool:
        """`first` began the paragraph, and `gap_below` is the one under `following`."""
        goes_on = following.text[0].islower()
        if goes_on and _ENDS_IN_WORD.search(line.text[-2:]):
            return False
        if following.gap > self._spacing or self._is_unwrapped:
            return True
        if _STANDS_ALONE.fullmatch(line.text) or _STANDS_ALONE.fullmatch(following.text):
            return True
        had_room = _needed_width(line, following) < self._full
        if line is first and had_room and not goes_on and self._is_title(line, following):
            return True
        is_closed = not goes_on and bool(_ENDS_SENTENCE.search(line.text[-12:]))
        if self._has_gaps and not self._spacing:
            # Where files were joined, a title may follow the tale before it without a gap.
            is_whole = had_room or len(line.text) > _LONGEST_WRAPPED_LINE
            return is_closed and is_whole and gap_below > 1 and following.text[0].isalnum()
        if following.indent > self._indent:
            return had_room or is_closed
        turn_follows_turn = _BEGINS_TURN.match(first.text) and _BEGINS_TURN.match(following.text)
        return is_closed and (
            had_room or bool(turn_follows_turn) or following.text in self._speakers
        )

    def _is_title(self, line: Line, following: Line) -> bool:
        """A title stands over a full line, and a verse over another short one."""
        is_full = len(following.text) >= min(_SHORTEST_FULL_LINE, 0.75 * self._width)
        return is_full and bool(_ENDS_TITLE.search(line.text[-50:]) or _COUNTED.match(line.text))


def _needed_width(line: Line, following: Line) -> int:
    """Wrapping fills a line until the next word no longer fits."""
    return line.indent + len(line.text) + 1 + len(following.text.partition(" ")[0])
