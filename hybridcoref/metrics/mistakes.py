"""The entities that a response tears apart, and those that it runs together."""

from collections.abc import Iterable
from dataclasses import dataclass

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity
from hybridcoref.metrics.matching import Alignment, Part


@dataclass(frozen=True)
class Mistake:
    """An entity of one side that the other side has in several parts, the largest first."""

    document: Document
    entity: Entity
    parts: list[Part]

    @property
    def misplaced(self) -> int:
        return sum(len(part.mentions) for part in self.parts[1:])


def splits(alignments: Iterable[Alignment]) -> list[Mistake]:
    """The entities of the key that the response divides, the worst first."""
    found = [
        Mistake(alignment.document, entity, sorted(parts, key=lambda part: -len(part.mentions)))
        for alignment in alignments
        for entity in alignment.key
        if len(parts := alignment.parts(entity)) > 1
    ]
    return sorted(found, key=lambda mistake: -mistake.misplaced)


def fusions(alignments: Iterable[Alignment]) -> list[Mistake]:
    """The entities of the response that hold several of the key, the worst first."""
    return splits(alignment.swapped for alignment in alignments)
