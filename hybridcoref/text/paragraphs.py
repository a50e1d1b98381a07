"""A plain text's lines as paragraphs, each one clean line however it was typed and wrapped.

Plain-text editions and Markdown mark emphasis, notes, links and hyphens with signs. A sign is
hidden by putting an invisible character in its place, so that all offsets stay.
"""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

from hybridcoref.core.document import Passage
from hybridcoref.german.spelling import (
    CONJUNCTION,
    DASHES,
    HIDDEN,
    HYPHENS,
    INVISIBLE,
    LINE_END,
    NO_CONJUNCTION,
    with_dots_attached,
    without_letterspacing,
)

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


class Edited:
    """A text in which each match is replaced by one character or none.

    Only the places of the edits are stored: two pairs of offsets each, the new and the old.
    `offset` is where the source starts in a longer text.
    """

    __slots__ = ("_new", "_old", "text")

    def __init__(
        self,
        source: str,
        pattern: re.Pattern[str],
        replace: Callable[[re.Match[str]], str],
        offset: int = 0,
    ) -> None:
        self._new, self._old = array("l", [0]), array("l", [offset])

        def note(match: re.Match[str]) -> str:
            replacement = replace(match)
            start, end = offset + match.start(), offset + match.end()
            at = self._new[-1] + start - self._old[-1]
            self._new.extend((at, at + len(replacement)))
            self._old.extend((start, end))
            return replacement

        self.text = pattern.sub(note, source)

    def start_of(self, at: int) -> int:
        """The old offset of what starts here, after anything that was deleted."""
        edit = bisect_right(self._new, at) - 1
        return self._old[edit] + at - self._new[edit]

    def end_of(self, at: int) -> int:
        """The old offset of what ends here, before anything that was deleted."""
        edit = bisect_left(self._new, at)
        if edit < len(self._new) and self._new[edit] == at:
            return self._old[edit]
        return self.start_of(at)


_ACCENTS = "\u0300-\u036f\ufe00-\ufe0f"
_SPACES = r"\s\x00-\x1f\x7f-\x9f\ud800-\udfff"
_GAP = _SPACES + INVISIBLE
_AFTER_WORD = rf"(?<=[\w{_ACCENTS}])"
_AFTER_LETTER = rf"(?:(?<=[^\W\d_])|(?<=[{_ACCENTS}]))"
_TYPED = {"--": "–", ">>": "»", "<<": "«", ",,": "„", "``": "“", "''": '"'}
_PLAIN = str.maketrans({"ſ": "s", "ꝛ": "r", "—": "–", "―": "–", "‐": "-", "‑": "-", "⸗": "-"})

_IRREGULAR = re.compile(
    # Most characters start no irregularity, and are passed over at once.
    rf"(?![a-zA-Z][^{_ACCENTS}]|(?<=.) [a-zA-Z])(?:"
    rf"(?P<nothing>{_AFTER_LETTER}[{DASHES}\xad](?:{LINE_END}{NO_CONJUNCTION})?(?=[a-zäöüßſ])"
    rf"|{_AFTER_WORD}\xad{LINE_END}"
    rf"|(?<=[A-ZÄÖÜ\u0308]{{2}})[{DASHES}]{LINE_END}(?=[A-ZÄÖÜ][A-ZÄÖÜ\u0308])"
    # *Lord-Protektor* keeps its hyphen, and loses only the line end.
    rf"|(?<=[\w{_ACCENTS}][{DASHES}]){LINE_END}{NO_CONJUNCTION}(?=\w)"
    r"|\x1b\[[\d;]*m"  # a terminal's colour
    # Project Gutenberg marks _emphasis_, and Markdown its headings.
    rf"|(?<!\w)_(?=[^{_GAP}_])|(?<=[^{_GAP}_])_(?!\w)|^[{_GAP}]*#+[ \xa0][{_GAP}]*)"
    rf"|(?P<gap>[{_GAP}]{{2,}}|(?! )[{_GAP}]|^ | $)"
    rf"|(?P<accented>\w[{_ACCENTS}]+|[^\w\s][\ufe00-\ufe0f])"
    rf"|(?P<typed>{'|'.join(_TYPED)})-*)"
)

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOOTNOTE_MARK = (
    r"(?:\[(?:\d{1,3}[a-z]?|[A-Z]|[*†]{1,3}|\^\w{1,20})\](?![^\W\d_])"
    rf"|(?<![(*†])[*†]{{1,4}}\)|[{_SUPERSCRIPTS}]{{1,3}}\)?)"
)
_LONGEST_EMPHASIS = 2000  # characters


def clean_paragraph(text: str, start: int, end: int) -> Edited:
    """Single spaces, composed umlauts, no markup, nothing invisible, no word parted by a line end.

    A hyphen before a small letter goes even within a line, since wrapping would make it look
    like one that parts a word.
    """
    unmarked = _hide_markup(with_dots_attached(text[start:end]))
    paragraph = Edited(unmarked, _IRREGULAR, _regular, start)
    paragraph.text = paragraph.text.translate(_PLAIN)
    return paragraph


def _regular(match: re.Match[str]) -> str:
    if match["gap"]:
        is_inside = match.start() > 0 and match.end() < len(match.string)
        return " " if is_inside and match[0].strip(INVISIBLE) else ""
    if match["accented"]:
        # Old founts put a small e where we put two dots.
        return unicodedata.normalize("NFC", match[0].replace("\u0364", "\u0308"))[0]
    return _TYPED.get(match["typed"], "")


def _emphasis(sign: str) -> re.Pattern[str]:
    sign = re.escape(sign)
    return re.compile(
        rf"(?<![^\W_])(?<!{sign})(?!\+\d\d)({sign}{{1,3}})(?=[\w„“‚»«›‹\"'(\[=~+*#>{HIDDEN}])"
        # The sign within *=Ober=Förster=* closes nothing.
        rf"(?:[^{sign}]|(?<=\w){sign}(?=[A-ZÄÖÜ])){{1,{_LONGEST_EMPHASIS}}}+(?<=\S)(\1)"
        rf"(?!{sign})"
    )


_EMPHASES = [_emphasis(sign) for sign in "=~+*#_"]
_SIGN = re.compile(rf"[=~+*#_[({{†>\\{_SUPERSCRIPTS}]")
_LINK = re.compile(r"(\[)[^][]{1,300}(\]\((?:[^\s()]|\([^\s()]*\)){1,500}(?: \"[^\"]*\")?\))")
_NOTE_MARK = re.compile(
    # Neither *m²* nor *10³* has a footnote, and *Graf B*** has lost the rest of his name.
    rf"(?:(?<=[^\W\d]{{2}})(?<!\b[kcdm]m)|(?<![^\W_]))({FOOTNOTE_MARK})"
    r"|(?<=[a-zäöüß]{3})(\*|\(\d{1,2}\)|\{\d{1,3}\})(?![\w*])"
    r"|(?<=\w)(\[\d{1,3}\])"
    r"|(\[(?:S\.|Seite|Pg\.?) ?\d{1,4}\])"
)
# Markdown's block quotes, escapes, and underlining of a title.
_LAYOUT = re.compile(r"(?<![^\r\n])(>+)(?=\s)(?![^<]{0,3000}<)|(\\)(?=[^\w \\])|\A(={3,})\s*\Z")
_EQUALS_HYPHEN = re.compile(
    rf"(?<=[^\W\d_]{{2}}|\w\u0308)=(?=(?:{LINE_END})?[^\W\d_]|,| {CONJUNCTION})"
)


def _hide_markup(paragraph: str) -> str:
    """At the same length, with `-` for a `=` that parts or joins words, and other signs hidden."""
    if _SIGN.search(paragraph):  # most paragraphs have none, and are spared the slower patterns
        for pattern in (_LINK, *_EMPHASES, _NOTE_MARK, _LAYOUT):
            paragraph = pattern.sub(_groups_hidden, paragraph)
        paragraph = _EQUALS_HYPHEN.sub("-", paragraph)
    return without_letterspacing(paragraph)


def _groups_hidden(match: re.Match[str]) -> str:
    characters = list(match[0])
    for group, signs in enumerate(match.groups(), start=1):
        if signs:
            start = match.start(group) - match.start()
            characters[start : start + len(signs)] = HIDDEN * len(signs)
    return "".join(characters)
