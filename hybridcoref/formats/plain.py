"""Plain text with its headings, and cutting a collection into its tales."""

import logging
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hybridcoref.core.document import Document, Passage
from hybridcoref.core.errors import InputError
from hybridcoref.core.limits import check_length
from hybridcoref.german.spelling import with_umlauts
from hybridcoref.text.apparatus import apparatus_passages, gutenberg_passages
from hybridcoref.text.headings import find_headings
from hybridcoref.text.language import find_damage
from hybridcoref.text.lines import blank_out_and_close_gaps, lines_of
from hybridcoref.text.titles import Title, find_titles

logger = logging.getLogger(__name__)


def read_plain(content: str, file: str, name: str) -> Document:
    """The whole text, with its headings, and with what is no part of the work marked as skipped."""
    check_length(content, file)
    if damage := find_damage(content):
        error = InputError(file, damage.cause, damage.line)
        if not damage.is_slight:
            raise error
        logger.warning("%s", error)
    lines = lines_of(content)
    skipped = _outermost([*gutenberg_passages(lines), *apparatus_passages(content, lines)])
    if skipped:
        labels = _listed(list(dict.fromkeys(passage.label for passage in skipped)))
        logger.warning("%s: skipped %s", file, labels)
    work = with_umlauts(blank_out_and_close_gaps(content, skipped))
    headings = find_headings(work, lines if work == content else lines_of(work))
    return Document(name, content, headings=headings, skipped=skipped)


def _outermost(passages: Sequence[Passage]) -> list[Passage]:
    kept: list[Passage] = []
    for passage in sorted(passages, key=lambda each: (each.start, -each.end)):
        if not kept or passage.start >= kept[-1].end:
            kept.append(passage)
    return kept


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def split_collection(document: Document) -> list[Document]:
    """One document for each tale, and one each for the title page, a preface and the like."""
    work = blank_out_and_close_gaps(document.text, document.skipped)
    titles = [] if document.tokens else find_titles(work, document.headings)
    if not titles:
        cause = "is already tokenised" if document.tokens else "has no headings to split at"
        logger.warning("%s %s, so it stays one text", document.name, cause)
        return [document]
    names = list(_unique([title.name or document.name for title in titles]))
    _report(document.name, titles)
    # The title of the whole goes with the first tale, and a licence with none.
    starts = [title.start for title in titles]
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
        for number, name in enumerate(names)
    ]


def _report(collection: str, titles: Sequence[Title]) -> None:
    count = sum(title.is_tale for title in titles)
    found = f"{count} {'tale' if count == 1 else 'tales'}"
    others = [title.name or "the text before them" for title in titles if not title.is_tale]
    logger.info(
        "%s: found %s", collection, f"{found}, besides {_listed(others)}" if others else found
    )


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
