"""The text that a reader sees in a <TEI>, with the way back to the markup.

Spaces have to be inferred between the <w> and <pc> of a tokenised edition, and at page breaks.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from hybridcoref.formats.by_offsets import Span
from hybridcoref.formats.tei.elements import (
    ALTERNATIVES,
    LINES,
    PARAGRAPHS,
    Characters,
    Element,
    is_text,
)
from hybridcoref.text.marks import CLOSING, OPENING, normalise_marks

_WORDS_OR_SPACE = re.compile(r"(\S+(?: \S+)*)|\s+")
_HYPHENATED = re.compile(r"[^\W\d][-¬⸗‐\xad]$")
_AFTER_OMISSION = re.compile(r"(?:und|oder|[sſ]owie)\b")  # *Ein- und Ausgang*
_UNDECIDED = "\0"
_START, _OFFSET = attrgetter("start"), attrgetter("offset")

_CLINGS_LEFT = re.compile(rf"[.,;:!?)\]{CLOSING}](?!\.\.)")
_CLINGS_RIGHT = f"([{OPENING}"

_WORD = re.compile(r"\w+")
_LAST_WORD, _FIRST_WORD = re.compile(r"\w*$"), re.compile(r"\w*")
_LONGEST_WORD = 50


@dataclass(slots=True)
class Run:
    """Words that stand at `start..end` in the markup, and at `offset` in the text.

    `gap` comes before them. Runs of one `block` have no paragraph or verse end between them.
    `token` is the outermost <w> or <pc> around them.
    """

    text: str
    start: int
    end: int
    literal: bool
    parent: Element
    block: int
    token: Element | None
    gap: str = ""
    is_after_break: bool = False
    offset: int = 0


class ReadingText:
    """Single spaces part the words, and empty lines the paragraphs."""

    def __init__(self, work: Element) -> None:
        self.runs: list[Run] = []
        self.elements: list[Element] = []
        self._block = 0
        self._pending: set[str] = set()
        self._sentence_end = -1  # the number of runs when the last <s> closed
        for text in work.elements("text"):
            self._read(text, None)
        self._decide_page_breaks()
        self._part_tokens()
        self.text = self._laid_out()

    def span_of(self, element: Element | Run) -> Span | None:
        """Where an element's words are in the text; None if it has none there."""
        first, stop = (
            bisect_left(self.runs, at, key=_START) for at in (element.start, element.end)
        )
        if first == stop:
            return None
        last = self.runs[stop - 1]
        return self.runs[first].offset, last.offset + len(last.text)

    def runs_in(self, span: Span) -> list[Run]:
        first = bisect_right(self.runs, span[0], key=lambda run: run.offset + len(run.text))
        return self.runs[first : bisect_left(self.runs, span[1], key=_OFFSET)]

    def _laid_out(self) -> str:
        """The text. Each run is told its offset in it."""
        length = 0
        for run in self.runs:
            run.offset = length + len(run.gap)
            length = run.offset + len(run.text)
        return "".join(run.gap + run.text for run in self.runs)

    def _read(self, element: Element, token: Element | None) -> None:
        if token is None and _is_token(element):
            token = element
        if element.name == "s" and self._sentence_end == len(self.runs):
            self._pending.add("space")
        if element.name in ("lb", "pb", "cb", "space"):
            self._note_break(element)
        self._note_edge(element)
        if is_text(element):
            self.elements.append(element)
            for child in _chosen(element):
                if isinstance(child, Element):
                    self._read(child, token)
                else:
                    self._add(child, element, token)
        self._note_edge(element)
        if element.name == "s":
            self._sentence_end = len(self.runs)

    def _note_edge(self, element: Element) -> None:
        if element.name in PARAGRAPHS or element.name in LINES:
            self._block += 1
            self._pending.add("paragraph" if element.name in PARAGRAPHS else "line")

    def _note_break(self, element: Element) -> None:
        breaks = element.attributes.get("break")
        if breaks == "no":
            self._pending.add("within word")
        elif element.name == "space":
            self._pending.add("space")
        else:
            self._pending.add("line" if breaks == "yes" or element.name == "lb" else "page")

    def _add(self, characters: Characters, parent: Element, token: Element | None) -> None:
        for found in _WORDS_OR_SPACE.finditer(characters.text):
            if not found[1]:
                self._pending.add("space")
                continue
            start, end = characters.start, characters.end
            if characters.literal:
                start, end = start + found.start(), start + found.end()
            if self.runs and self.runs[-1].token is not token:
                self._note_token_edge(self.runs[-1].token, token)
            gap = self._gap_before(found[1]) if self._pending and self.runs else ""
            run = Run(found[1], start, end, characters.literal, parent, self._block, token, gap)
            run.is_after_break = bool(self._pending)
            self.runs.append(run)
            self._pending.clear()

    def _note_token_edge(self, before: Element | None, after: Element | None) -> None:
        if _are_joined(before, after):
            self._pending.discard("space")
            if self._pending:
                self._pending.add("within word")
        elif before and after and self._pending == {"page"}:
            self._pending.add("line")

    def _gap_before(self, words: str) -> str:
        pending = self._pending
        if "paragraph" in pending:
            return "\n\n"
        tail = "".join(run.gap + run.text[-2:] for run in self.runs[-2:])
        is_hyphenated = pending != {"space"} and _HYPHENATED.search(tail)
        if "within word" in pending or (is_hyphenated and not _AFTER_OMISSION.match(words)):
            if is_hyphenated and (words[0].islower() or tail[-2].isupper() or tail[-1] in "¬\xad"):
                self._drop_hyphen()
            return ""
        return _UNDECIDED if pending == {"page"} and not is_hyphenated else " "

    def _drop_hyphen(self) -> None:
        run = self.runs[-1]
        run.text = run.text[:-1]
        run.end -= run.literal
        if not run.text:
            self.runs.pop()

    def _part_tokens(self) -> None:
        """Spaces between the tokens that touch in the markup, though nothing joins them."""
        words, marks, spaced_words = [], [], 0
        for before, run in pairwise(self.runs):
            if before.token is run.token or _are_joined(before.token, run.token):
                continue
            are_words = _is_word(before) and _is_word(run)
            if run.gap:
                spaced_words += are_words
            elif run.is_after_break:
                continue
            elif not are_words:
                marks.append(run)
            elif before.token and run.token:
                words.append(run)
        for run in words:
            run.gap = " "
        if len(words) <= spaced_words:  # The edition has spaces, and means it where it has none.
            return
        for run in marks:
            run.gap = " "
        if not any(run.token and "join" in run.token.attributes for run in self.runs):
            text = self._laid_out()
            spaces = [run.offset - 1 for run in marks]
            for run, clings in zip(marks, _omitted_spaces(text, spaces), strict=True):
                run.gap = "" if clings else " "

    def _decide_page_breaks(self) -> None:
        pages = "".join(run.gap + run.text for run in self.runs).split(_UNDECIDED)
        undecided = (run for run in self.runs if run.gap == _UNDECIDED)
        for run, gap in zip(undecided, _page_break_gaps(pages), strict=True):
            run.gap = gap


def _is_word(run: Run) -> bool:
    """Outside a token, marks and words may be in one run."""
    return any(map(str.isalnum, run.token.text())) if run.token else run.text.isalnum()


def _chosen(element: Element) -> list[Element | Characters]:
    if element.name in ALTERNATIVES:
        return [*(element.elements(*ALTERNATIVES[element.name]) or element.elements())[:1]]
    return element.children


def _is_token(element: Element) -> bool:
    """Older editions have <c> for a mark, which is also the tag of a letter or a space."""
    if element.name == "c":
        return bool(re.fullmatch(r"[^\w\s]+", element.text()))
    return element.name in ("w", "pc")


def _are_joined(before: Element | None, after: Element | None) -> bool:
    """Whether their attributes say that no space parts them. None is text outside any token."""
    left, right = (each.attributes if each else {} for each in (before, after))
    return (
        left.get("join") in ("right", "both")
        or right.get("join") in ("left", "both", "overlap")
        or (left.get("part") in ("I", "M") and right.get("part") in ("M", "F"))
    )


def _omitted_spaces(text: str, spaces: Sequence[int]) -> list[bool]:
    """For each of these spaces, whether a printer would leave it out, as before a comma."""
    marked = normalise_marks(text)
    return [
        marked[at - 1] in _CLINGS_RIGHT or bool(_CLINGS_LEFT.match(marked, at + 1)) for at in spaces
    ]


def _page_break_gaps(pages: Sequence[str]) -> list[str]:
    """For each break a space or nothing.

    TEI says nothing, but some editions drop the space there. They show it by *seit|Jahren*, and
    then two words stay two if the text knows each of them, and does not know them as one.
    """
    breaks = [(a[-_LONGEST_WORD:], b[:_LONGEST_WORD]) for a, b in pairwise(pages)]
    plain = [_plainly_parts(*sides) for sides in breaks]
    if not any(plain):
        return [""] * len(breaks)
    uses = Counter(word for page in pages for word in _WORD.findall(page))

    def are_two_words(before: str, after: str) -> bool:
        left, right = _LAST_WORD.findall(before)[0], _FIRST_WORD.findall(after)[0]
        return uses[left] > 1 and uses[right] > 1 and not uses[left + right]

    return [
        " " if parts or are_two_words(*sides) else ""
        for parts, sides in zip(plain, breaks, strict=True)
    ]


def _plainly_parts(before: str, after: str) -> bool:
    last, first = before[-1], after[0]
    return (last.islower() and first.isupper()) or (last in ",;:.!?" and first.isalpha())
