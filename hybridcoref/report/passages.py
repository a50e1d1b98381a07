"""Mentions and links in their context, for people who question a result."""

import re
from collections.abc import Sequence

from hybridcoref.core.resolution import Link, Mention
from hybridcoref.report.chains import printable

_CONTEXT = 5  # tokens on either side


def address(mention: Mention) -> str:
    """How `explain` is told of it: `sie#3` is the third *sie* of the text."""
    tokens = mention.document.tokens
    word = tokens[mention.head].text
    count = sum(token.text == word for token in tokens[: mention.head + 1])
    return printable(f"{word}#{count}")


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
    lines, current = [located(start)], start
    for link in links:
        current = link.antecedent if link.mention == current else link.mention
        lines += [f"  | {link.source} ({link.score:.2f})", located(current)]
    return lines
