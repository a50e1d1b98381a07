"""Who appears with whom, and who speaks to whom."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from math import comb

from hybridcoref.characters.roster import Figure
from hybridcoref.characters.speeches import chapter_of, speeches_of
from hybridcoref.core.choices import CHAPTER, PARAGRAPH, SENTENCE
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.limits import MOST_PAIRS
from hybridcoref.core.resolution import Resolution

Edges = dict[tuple[int, int], int]


def cooccurrence(
    resolution: Resolution, figures: Sequence[Figure], unit: str | int, threshold: int
) -> Edges:
    """For two entity ids, the lower first, the number of units that mention both."""
    present = defaultdict(set)
    for figure in figures:
        for mention in figure.entity.mentions:
            present[_unit_at(resolution.document, mention.first, unit)].add(figure.entity.id)
    counts: Counter[tuple[int, int]] = Counter()
    for ids in sorted(present.values(), key=len, reverse=True):
        if max(len(counts), comb(len(ids), 2)) > MOST_PAIRS:
            cause = f"over {MOST_PAIRS:,} pairs of characters meet, too many for a network"
            raise HybridcorefError(f"{cause}; try {smaller_unit(unit)}")
        counts.update(combinations(sorted(ids), 2))
    return _strong(counts, threshold)


def smaller_unit(unit: str | int) -> str:
    if isinstance(unit, int):
        return f"--unit {max(1, unit // 10)}"
    return {CHAPTER: "--unit paragraph", PARAGRAPH: "--unit sentence"}.get(unit, "--unit 20")


def conversations(resolution: Resolution, figures: Sequence[Figure], threshold: int = 1) -> Edges:
    """For a speaker's and an addressee's entity id, the number of speeches."""
    ids = {figure.entity.id for figure in figures}
    pairs = ((speech.speaker, speech.addressee) for speech in speeches_of(resolution))
    return _strong(Counter((a, b) for a, b in pairs if a in ids and b in ids and a != b), threshold)


def _unit_at(document: Document, token: int, unit: str | int) -> int:
    if unit == SENTENCE:
        return document.sentence_of[token]
    if unit == PARAGRAPH:
        return document.paragraph_of[token]
    return chapter_of(document, token) if unit == CHAPTER else token // int(unit)


def _strong(counts: Counter[tuple[int, int]], threshold: int) -> Edges:
    return dict(sorted(item for item in counts.items() if item[1] >= threshold))
