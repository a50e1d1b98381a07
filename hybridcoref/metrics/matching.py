"""Which mention of a response stands for which mention of its key."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Entity, Mention, Resolution

EXACT, HEAD = MATCHES = ("exact", "head")

HeadOf = Callable[[Mention], int]


@dataclass(frozen=True)
class Part:
    """Those mentions of an entity that the other side has in its entity `other`."""

    other: Entity
    mentions: list[Mention]


@dataclass(frozen=True)
class Alignment:
    """The entities that count in one document. `partners` leads from key to response."""

    document: Document
    key: Sequence[Entity]
    response: Sequence[Entity]
    partners: Mapping[Mention, Mention]

    @cached_property
    def swapped(self) -> "Alignment":
        partners = {found: wanted for wanted, found in self.partners.items()}
        return Alignment(self.document, self.response, self.key, partners)

    def parts(self, entity: Entity) -> list[Part]:
        """How the response divides an entity of the key. A missed mention is in no part."""
        parts: dict[int, Part] = {}
        for mention in entity.mentions:
            if mention in self.partners:
                other = self._response_entity_of[self.partners[mention]]
                parts.setdefault(other.id, Part(other, [])).mentions.append(mention)
        return list(parts.values())

    @cached_property
    def _response_entity_of(self) -> dict[Mention, Entity]:
        return {mention: entity for entity in self.response for mention in entity.mentions}


def align(
    key: Resolution, response: Resolution, singletons: bool = True, head_of: HeadOf | None = None
) -> Alignment:
    """By span or, given `head_of`, by head. Singletons that don't count go before matching."""
    sides = [
        [entity for entity in side.entities if singletons or len(entity.mentions) > 1]
        for side in (key, response)
    ]
    wanted, found = ([mention for each in side for mention in each.mentions] for side in sides)
    if head_of is None:
        partners = _same_spans(wanted, found)
    else:
        rivals: dict[int, tuple[list[Mention], list[Mention]]] = defaultdict(lambda: ([], []))
        for side, mentions in enumerate((wanted, found)):
            for mention in sorted(mentions):
                rivals[head_of(mention)][side].append(mention)
        partners = dict(pair for group in rivals.values() for pair in _same_head(*group))
    return Alignment(key.document, sides[0], sides[1], partners)


def _same_spans(key: list[Mention], response: list[Mention]) -> dict[Mention, Mention]:
    found = {mention: mention for mention in response}
    return {mention: found[mention] for mention in key if mention in found}


def _same_head(key: list[Mention], response: list[Mention]) -> Iterator[tuple[Mention, Mention]]:
    """As in the CorefUD scorer: equal spans first, then the rest so as to cover most of the key."""
    from scipy.optimize import linear_sum_assignment

    equal = _same_spans(key, response)
    yield from equal.items()
    key, response = ([each for each in side if each not in equal] for side in (key, response))
    if key and response:
        covered = [
            [len({*wanted.indices} & {*found.indices}) / len(wanted.indices) for found in response]
            for wanted in key
        ]
        for row, column in zip(*linear_sum_assignment(covered, maximize=True), strict=True):
            yield key[row], response[column]
