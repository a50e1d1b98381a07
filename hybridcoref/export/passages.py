"""Mentions and links in their context, for people who question a result."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Link, Mention
from hybridcoref.export.terminal import printable

_CONTEXT = 5  # tokens on either side
_LONGEST_RUN = 8  # links by one rule that are shown one by one


def address(mention: Mention) -> str:
    """How `explain` is told of it: `sie#3` is the third *sie* of the text."""
    document, head = mention.document, mention.head
    return printable(f"{document.tokens[head].text}#{_occurrences(document)[head]}")


@lru_cache(maxsize=1)
def _occurrences(document: Document) -> list[int]:
    seen: Counter[str] = Counter()
    numbers = []
    for token in document.tokens:
        seen[token.text] += 1
        numbers.append(seen[token.text])
    return numbers


def passage(mention: Mention) -> str:
    document = mention.document
    start = document.tokens[max(0, mention.first - _CONTEXT)].start
    end = document.tokens[min(len(document.tokens) - 1, mention.last + _CONTEXT)].end
    text = (
        f"{document.text[start : mention.start]}[{mention.text}]{document.text[mention.end : end]}"
    )
    return printable(re.sub(r"\s+", " ", text))


def located(mention: Mention) -> str:
    return f"{address(mention):<16} {passage(mention)}"


def chain_of_links(start: Mention, links: Sequence[Link]) -> list[str]:
    """Each link leads on from the mention that the one before it reached."""
    steps, current = [], start
    for link in links:
        current = link.antecedent if link.mention == current else link.mention
        steps.append((link, current))
    lines = [located(start)]
    for source, grouped in groupby(steps, key=lambda step: step[0].source):
        run = list(grouped)
        # A long run keeps its first link, and its weakest, which is the likeliest mistake.
        weakest = min(range(len(run)), key=lambda at: run[at][0].score)
        shown = range(len(run)) if len(run) <= _LONGEST_RUN else {0, weakest}
        for at, (link, reached) in enumerate(run):
            if at not in shown:
                if at + 1 in shown or at + 1 == len(run):
                    skipped = at - max(number for number in shown if number < at)
                    lines += [f"  | {source}, {skipped} times over", located(reached)]
                continue
            sides = (("for", link.support), ("against", link.objections))
            reasons = "".join(f"; {side}: {', '.join(parts)}" for side, parts in sides if parts)
            lines += [f"  | {source} ({link.score:.2f}){reasons}", located(reached)]
    return lines
