"""How well a response has a book's main characters, which CoNLL F1 hides among the singletons."""

from collections import Counter
from dataclasses import dataclass

from hybridcoref.core.resolution import Entity
from hybridcoref.metrics.breakdowns import kind_of
from hybridcoref.metrics.matching import Alignment, Part

# A main character has this share of the key's mentions.
LEAST_SHARE = 0.005
# Repeats are counted among this many of the response's entities.
LARGEST = 15


@dataclass(frozen=True)
class MainCharacters:
    """The figures of one document.

    Attributes:
        count: How many main characters the key has.
        mentions: Their mentions, by kind.
        right: Those of them that lie in their character's partner in the response, by kind.
        repeats: How many of the response's largest entities are mostly someone whom a larger one
            mostly is.
    """

    count: int
    mentions: Counter[str]
    right: Counter[str]
    repeats: int


def main_characters(alignment: Alignment) -> MainCharacters:
    total = sum(len(entity.mentions) for entity in alignment.key)
    main = [entity for entity in alignment.key if len(entity.mentions) >= LEAST_SHARE * total]
    return MainCharacters(
        len(main),
        Counter(kind_of(mention) for entity in main for mention in entity.mentions),
        Counter(kind_of(mention) for part in paired(alignment, main) for mention in part.mentions),
        _repeats(alignment.swapped),
    )


def paired(alignment: Alignment, main: list[Entity]) -> list[Part]:
    """What each character shares with its partner, paired one to one so that most is shared."""
    from scipy.optimize import linear_sum_assignment

    parts = [{part.other.id: part for part in alignment.parts(entity)} for entity in main]
    ids = sorted({id for by_id in parts for id in by_id})
    if not ids:
        return []
    shared = [[len(by_id[id].mentions) if id in by_id else 0 for id in ids] for by_id in parts]
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    return [parts[row][ids[column]] for row, column in pairs if shared[row][column]]


def _repeats(swapped: Alignment) -> int:
    largest = sorted(swapped.key, key=lambda entity: -len(entity.mentions))[:LARGEST]
    characters = [
        max(parts, key=lambda part: len(part.mentions)).other.id
        for entity in largest
        if (parts := swapped.parts(entity))
    ]
    return len(characters) - len(set(characters))
