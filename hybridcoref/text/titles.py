"""Which headings of a collection open a tale, and what the tale is called."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from statistics import median_low

from hybridcoref.core.document import Passage
from hybridcoref.german.spelling import is_in_capitals
from hybridcoref.text.headings import is_chapter, is_division, is_untitled, is_volume, number_of
from hybridcoref.text.paragraphs import Line, blank_out, lines_of

_NO_TALE = re.compile(
    r"(?:(?:Vor|Nach|Geleit|Schlu(?:ß|ss))(?:wort|rede|bemerkung)|Einleitung|Widmung|Anhang|Inhalt"
    r"|Inhaltsverzeichni\w+|Anmerkung(?:en)?|Fu(?:ß|ss)noten|Quellen|Register|Impressum"
    r"|(?:Wort)?erklärungen|Erläuterungen|Transcriber|Druck von)\b",
    re.IGNORECASE,
)
_BYLINE = re.compile(r"(?:von|nach|(?:Erzählt|Gesammelt|Übersetzt) von) ")
_THE_END = re.compile(r"(?:Ende|Finis)\W*", re.IGNORECASE)
_MARKDOWN = re.compile(r"(#+)\s")
_LONGEST_TITLE_PAGE = 100  # words
# More headings than this under each title are rather the tales themselves.
_MOST_PARTS = 4


@dataclass(frozen=True)
class Title:
    """A preface, say, is no tale. The pages before the first title have no name."""

    start: int
    name: str | None
    is_tale: bool


@dataclass(frozen=True)
class _Heading:
    """`gap` empty lines stand above it, and `level` is its depth in Markdown or other markup."""

    start: int
    label: str
    gap: int
    level: int


@dataclass(frozen=True, eq=False)
class _HeadingGroup:
    """Headings with no text between them. Under them are `gap_below` empty lines, then text."""

    headings: list[_Heading]
    gap_below: int
    text_start: int
    is_first: bool

    @property
    def gap(self) -> int:
        return max(heading.gap for heading in self.headings)

    @property
    def labels(self) -> list[str]:
        """Less that of the volume, which stands over many tales."""
        labels = [heading.label for heading in self.headings]
        return [label for label in labels if not is_volume(label)] or labels

    @property
    def is_tale(self) -> bool:
        return not _NO_TALE.match(self.labels[-1 if self.is_first else 0])

    @property
    def number(self) -> int | None:
        return number_of(self.labels[0])


def find_titles(text: str, headings: Sequence[Passage]) -> list[Title]:
    """The highest rank of headings that recurs. The text has spaces for what is skipped."""
    body = [
        line for line in lines_of(blank_out(text, headings)) if any(map(str.isalnum, line.text))
    ]
    runs = _runs(text, headings, body)
    if not runs:
        return []
    runs = runs[_title_pages(text, runs) :]
    tales = [run for run in runs if run.is_tale]
    for outranking in (_by_level, _by_space, _by_numbers, _by_capitals):
        tales = outranking(tales)
    chosen = set(tales)
    names = dict(zip(tales, _names(tales), strict=True))
    titles = [
        Title(run.headings[0].start, names.get(run, run.labels[-1].rstrip(".")), run.is_tale)
        for run in runs
        if run in chosen or not (run.is_tale or _is_within(run, tales))
    ]
    if not titles or body[0].start < titles[0].start:
        titles.insert(0, Title(0, None, is_tale=False))
    return titles


def _runs(text: str, headings: Sequence[Passage], body: Sequence[Line]) -> list[_HeadingGroup]:
    lines = lines_of(text)
    starts = [line.start for line in body]

    def line_at(offset: int) -> Line:
        return lines[min(bisect_left(lines, offset + 1, key=attrgetter("end")), len(lines) - 1)]

    by_line: dict[int, list[_Heading]] = {}
    for heading in headings:
        if (below := bisect_left(starts, heading.start)) < len(body):
            line = line_at(heading.start)
            level = len(marks[1]) if (marks := _MARKDOWN.match(line.text)) else heading.level
            gap = 0 if line is lines[0] else line.gap
            by_line.setdefault(below, []).append(_Heading(heading.start, heading.label, gap, level))
    return [
        _HeadingGroup(
            _from_title(run) if at else run, line_at(starts[at]).gap, starts[at], not number
        )
        for number, (at, run) in enumerate(by_line.items())
    ]


def _from_title(run: list[_Heading]) -> list[_Heading]:
    """*Ende* or a signature, close under a tale, is not the beginning of the next one's title."""
    if len(run) > 1 and _THE_END.fullmatch(run[0].label):
        return run[1:]
    is_opening = run[0].level or run[0].gap != 1 or is_division(run[0].label)
    widest = max(run, key=attrgetter("gap"))
    return run if is_opening or widest.gap < 3 else run[run.index(widest) :]


def _title_pages(text: str, runs: Sequence[_HeadingGroup]) -> int:
    """How many of the first runs have under them only a few words, such as a publisher's name."""
    ends = [*(run.headings[0].start for run in runs[1:]), len(text)]
    words = [len(text[run.text_start : end].split()) for run, end in zip(runs, ends, strict=True)]
    most = min(_LONGEST_TITLE_PAGE, median_low(words) / 10)
    return next(
        at
        for at, run in enumerate(runs)
        if words[at] >= most or (at and run.number and len(run.labels) < 3)
    )


def _is_within(run: _HeadingGroup, tales: Sequence[_HeadingGroup]) -> bool:
    """Each tale may have an introduction or notes of its own."""
    start = run.headings[0].start
    return bool(tales) and tales[0].text_start < start < tales[-1].text_start


def _by_level(runs: list[_HeadingGroup]) -> list[_HeadingGroup]:
    for level in sorted({heading.level for run in runs for heading in run.headings} - {0}):
        upper = [run for run in runs if any(0 < each.level <= level for each in run.headings)]
        has_few_parts = len(runs) - len(upper) <= _MOST_PARTS * len(upper)
        if len(upper) > 1 and has_few_parts and not _are_groups(upper, runs):
            return upper
    return runs


def _by_space(runs: list[_HeadingGroup]) -> list[_HeadingGroup]:
    """An inner heading has less space around it. One line more or less above may be a slip."""
    for gap in sorted({run.gap for run in runs[1:]}, reverse=True):
        wide = [run for run in runs[1:] if run.gap >= gap]
        below = median_low(run.gap_below for run in [runs[0], *wide])
        # Where files were joined, a title may have no space above it at all.
        narrow = [run for run in runs[1:] if run.gap < gap and run.headings[0].gap]
        inner = {run for run in narrow if run.gap_below < below}
        if len(narrow) <= _MOST_PARTS * len(wide) - 2:
            inner |= {run for run in narrow if run.gap <= min(gap - 2, gap / 2)}
        upper = [run for run in runs if run not in inner]
        if inner and not _are_groups(upper, runs):
            return upper
    return runs


def _by_numbers(runs: list[_HeadingGroup]) -> list[_HeadingGroup]:
    """Either the tales are counted, or the chapters within them."""
    numbers = {at: number for at, run in enumerate(runs) if (number := _last_number(run))}
    counted = [run for run in runs if run.number]
    inner = {
        runs[between]
        for (at, number), (following, next_number) in pairwise(numbers.items())
        if next_number == number + 1
        for between in range(at + 1, following)
    }
    named = [run for run in runs if not run.number and run not in inner]
    chapters = [run for run in counted if _is_chapter(run)]
    if len(named) + len(counted) - len(chapters) > 1 and chapters:
        restarts = [_last_number(run) for run in runs].count(1) > 1
        is_few = len(chapters) <= _MOST_PARTS * (len(runs) - len(chapters))
        if is_few or (restarts and is_chapter(chapters[0].labels[0])):
            return [run for run in runs if run not in {*inner, *chapters}]
    if len(named) > 1 and len(counted) <= _MOST_PARTS * len(named):
        if list(numbers.values()).count(1) > 1 or len(named) > len(counted):
            return named
    rest = runs[max(numbers, default=0) + 1 :]
    if len(counted) > 1 and len(rest) <= _MOST_PARTS and set(named) <= {runs[0], *rest}:
        # What follows the last number is part of its tale, unless it has a title's room.
        gap = max(2, median_low(run.gap for run in counted[1:]))
        inner.update(run for run in rest if run.gap < gap)
    return [run for run in runs if run not in inner]


def _by_capitals(runs: list[_HeadingGroup]) -> list[_HeadingGroup]:
    upper = [run for run in runs if any(map(_is_title_in_capitals, run.labels))]
    are_titles = len(upper) > 1 and upper[0] is runs[0] and len(runs) <= _MOST_PARTS * len(upper)
    return upper if are_titles and not _are_groups(upper, runs) else runs


def _is_title_in_capitals(label: str) -> bool:
    return is_in_capitals(label) and not is_untitled(label)


def _is_chapter(run: _HeadingGroup) -> bool:
    """*Zweites Kapitel*, or a number without a title."""
    return is_chapter(run.labels[0]) or all(map(is_untitled, run.labels))


def _last_number(run: _HeadingGroup) -> int | None:
    """A first chapter's number stands directly under the title."""
    return run.number or next(filter(None, map(number_of, reversed(run.labels))), None)


def _are_groups(upper: Sequence[_HeadingGroup], runs: Sequence[_HeadingGroup]) -> bool:
    """*Erster Band* or *Tiermärchen* has no text of its own, but a tale's title right under it."""
    chosen = set(upper)
    lower = [run for run in runs if run not in chosen]
    if not lower:
        return False
    if all(any(is_volume(each.label) for each in run.headings) for run in upper):
        return True
    usual = median_low(len(run.headings) for run in lower)
    under = [_without(run.labels, _bylines(upper)) for run in upper]
    return all(len(labels) > usual and not number_of(labels[-1]) for labels in under)


def _bylines(runs: Sequence[_HeadingGroup]) -> Callable[[str], bool]:
    """The author's name, or *Ein Märchen*, stands beside more titles than one."""
    uses = Counter(label for run in runs if len(run.labels) > 1 for label in set(run.labels))
    return lambda label: bool(_BYLINE.match(label)) or (uses[label] > 1 and not number_of(label))


def _without(labels: list[str], is_unwanted: Callable[[str], bool]) -> list[str]:
    return [label for label in labels if not is_unwanted(label)] or labels[:1]


def _names(runs: Sequence[_HeadingGroup]) -> list[str]:
    """A tale's number and title, without the headings over and under them."""
    is_byline = _bylines(runs)
    others = runs[1:] or runs
    usual = median_low([len(_without(run.labels, is_byline)) for run in others] or [1])
    is_like_others = _likeness(others)
    names = []
    for run in runs:
        labels = _without(run.labels, is_byline)
        while is_untitled(labels[-1]) and not all(map(is_untitled, labels)):
            labels = labels[:-1]  # that of its first chapter
        # Over a tale may stand the title of the book, or of a group of tales.
        alike = [
            each.label for each in run.headings if each.label in labels and is_like_others(each)
        ]
        if alike:
            labels = labels[labels.index(alike[-1]) :]
        elif run.is_first:
            while len(labels) > usual and number_of(labels[-1]):
                labels = labels[:-1]
            labels = labels[-usual:]
        count = next((at for at, label in enumerate(labels) if not is_untitled(label)), 0) + 1
        names.append(". ".join(label.rstrip(".") for label in labels[:count]))
    return names


def _likeness(runs: Sequence[_HeadingGroup]) -> Callable[[_Heading], bool]:
    """Whether a heading has what marks the titles of these tales."""
    if level := median_low([run.headings[0].level for run in runs] or [0]):
        return lambda heading: heading.level == level
    if 2 * sum(bool(run.number) for run in runs) > len(runs):
        return lambda heading: bool(number_of(heading.label))
    gap = median_low([run.gap for run in runs] or [0])
    return lambda heading: heading.gap >= gap > 1
