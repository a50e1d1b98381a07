"""Plain text with its headings, and cutting a collection into its tales."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile
from statistics import median_low

from hybridcoref.core.document import Document, Passage
from hybridcoref.core.errors import InputError
from hybridcoref.core.limits import check_length
from hybridcoref.formats.gutenberg import gutenberg_passages
from hybridcoref.german.headings import find_headings, is_untitled
from hybridcoref.german.language import find_damage
from hybridcoref.german.lines import Line, blanked, lines_of

logger = logging.getLogger(__name__)

_CONTENTS = re.compile(r"\W*Inhalt(?:s-?(?:verzeichni(?:ss?|ß)|übersicht))?\W*", re.IGNORECASE)
_NO_TITLE = re.compile(r"\b(?:[IVXLC]+|Seite)\b|[\W\d_]+")
_LONGEST_ENTRY = 120


def read_plain(content: str, file: str, name: str) -> Document:
    """The whole text, with its headings, and with what is no part of the work marked as skipped."""
    check_length(content, file)
    if damage := find_damage(content):
        error = InputError(file, damage.cause, damage.line)
        if not damage.is_slight:
            raise error
        logger.warning("%s", error)
    lines = lines_of(content)
    skipped = sorted([*gutenberg_passages(lines), *_contents(lines)], key=lambda each: each.start)
    work = blanked(content, skipped)
    if skipped:
        labels = " and ".join(dict.fromkeys(passage.label for passage in skipped))
        logger.warning("%s: skipped %s", file, labels)
        lines = lines_of(work)
    return Document(name, content, headings=find_headings(work, lines), skipped=skipped)


def _contents(lines: Sequence[Line]) -> Iterator[Passage]:
    """*Inhalt*, and under it the lines that stand elsewhere in the text as well."""
    first = next((at for at, line in enumerate(lines) if _CONTENTS.fullmatch(line.text)), None)
    if first is None:
        return
    titles = [
        _NO_TITLE.sub("", line.text).casefold() if len(line.text) <= _LONGEST_ENTRY else None
        for line in lines
    ]
    uses, listed, last = Counter(titles), set(), first
    for at, title in enumerate(titles[first + 1 :], start=first + 1):
        if title is None or (title and (uses[title] < 2 or title in listed)):
            break
        if title:
            listed.add(title)
            last = at
    if len(listed) > 1:
        yield Passage(lines[first].start, lines[last].end, "the table of contents")


def split_collection(document: Document) -> list[Document]:
    """One document for each heading with text under it, and one for any text before the first."""
    work = blanked(document.text, document.skipped)
    lines = lines_of(blanked(work, document.headings))
    body = [line.start for line in lines if any(map(str.isalnum, line.text))]
    titles = _titles(document.headings, body)
    if document.tokens or not titles:
        cause = "is already tokenised" if document.tokens else "has no headings to split at"
        logger.warning("%s %s, so it stays one text", document.name, cause)
        return [document]
    starts = [title.start for title in titles]
    names = [title.label for title in titles]
    if body[0] < starts[0]:
        starts, names = [0, *starts], [document.name, *names]
    # The title of the whole goes with the first tale, and a licence with none.
    edges = [len(work) - len(work.lstrip()), *starts[1:], len(work.rstrip())]
    headings, turns, directions, skipped = (
        _shared_out(passages, edges)
        for passages in (document.headings, document.turns, document.directions, document.skipped)
    )
    return [
        replace(
            document,
            name=name,
            text=document.text[edges[number] : edges[number + 1]],
            headings=headings[number],
            turns=turns[number],
            directions=directions[number],
            skipped=skipped[number],
            offset=document.offset + edges[number],
        )
        for number, name in enumerate(_unique(names))
    ]


def _titles(headings: Sequence[Passage], body: Sequence[int]) -> list[Passage]:
    """Headings with no text between them make one title. `body` has the start of each line."""
    by_line: dict[int, list[Passage]] = {}
    for heading in headings:
        by_line.setdefault(bisect_left(body, heading.start), []).append(heading)
    runs = [run for line, run in by_line.items() if line < len(body)]
    titled = [_up_to_last_title(run) for run in runs if _up_to_last_title(run)]
    numbers = [each.label for run in runs for each in run if is_untitled(each.label)]
    # Chapters that are few, or counted anew under each title, are parts of a tale.
    if len(titled) > 1 and (len(titled) > len(runs) / 2 or len(set(numbers)) < len(numbers)):
        runs = titled
    if len(runs) > 1:
        # Over the first tale also stand the book's title and author.
        runs[0] = runs[0][-median_low(map(len, runs[1:])) :]
    return [Passage(run[0].start, run[-1].end, _joined(run)) for run in runs]


def _up_to_last_title(run: list[Passage]) -> list[Passage]:
    return list(dropwhile(lambda heading: is_untitled(heading.label), reversed(run)))[::-1]


def _joined(headings: Sequence[Passage]) -> str:
    return ". ".join(heading.label.rstrip(".") for heading in headings)


def _unique(names: Sequence[str]) -> Iterator[str]:
    """They may become file names, in which case makes no difference."""
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    for name in names:
        unique = name
        while unique.casefold() in taken:
            uses[name] += 1
            unique = f"{name} ({uses[name] + 1})"
        taken.add(unique.casefold())
        yield unique


def _shared_out(passages: Sequence[Passage], edges: Sequence[int]) -> list[list[Passage]]:
    """For each stretch between two edges what it holds of the passages, by its own offsets."""
    shares: list[list[Passage]] = [[] for _ in edges[1:]]
    for passage in passages:
        first = max(0, bisect_right(edges, passage.start) - 1)
        for number in range(first, min(bisect_left(edges, passage.end), len(shares))):
            left, right = edges[number : number + 2]
            start, end = max(passage.start, left), min(passage.end, right)
            shares[number].append(Passage(start - left, end - left, passage.label))
    return shares
