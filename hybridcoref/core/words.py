"""From syntactic words to surface tokens: *zu* + *dem* back to *zum*."""

from collections.abc import Sequence
from dataclasses import replace

from hybridcoref.core.document import Syntax


def collapse_words(words: Sequence[Syntax], token_of: Sequence[int]) -> list[Syntax]:
    """One analysis for each token of a sentence: that of its word nearest to the root.

    The heads of `words` index `words`, and `token_of` gives each word's token in the document.
    """

    def depth(index: int) -> int:
        head, steps = words[index].head, 0
        while head is not None:
            head, steps = words[head].head, steps + 1
        return steps

    chosen: dict[int, int] = {}
    for index, token in enumerate(token_of):
        if token not in chosen or depth(index) < depth(chosen[token]):
            chosen[token] = index
    return [
        word if word.head is None else replace(word, head=token_of[word.head])
        for word in (words[index] for index in chosen.values())
    ]


def parse_features(column: str | None) -> dict[str, str]:
    """`Case=Nom|Number=Sing` as a dictionary."""
    pairs = (item.partition("=") for item in (column or "").split("|"))
    return {key: value for key, _, value in pairs if value}
