"""Where two answers for one document disagree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from hybridcoref.core.resolution import Entity, Mention

SAME, OTHER_ENTITY, ONLY_HERE = "=", "x", "+"


class Side:
    """The labels, or a system's answer. Entities are numbered by weight from 1.

    Mentions of different sides count as one if they have the same `place`: the labelled mention
    that they were matched with, or else their own span.
    """

    def __init__(self, entities: Sequence[Entity], labelled: Mapping[Mention, Mention]) -> None:
        self.entities = sorted(entities, key=lambda entity: -len(entity.mentions))
        numbered = sorted(
            (mention, number)
            for number, entity in enumerate(self.entities, start=1)
            for mention in entity.mentions
        )
        self.mentions = [mention for mention, _ in numbered]
        self.number_at = {labelled.get(mention, mention): number for mention, number in numbered}


@dataclass(frozen=True)
class Differences:
    """`numbers` has, for each entity on the right, that of its counterpart or else a new one.

    `left` and `right` have a verdict for each mention of that side.
    """

    numbers: list[int]
    left: str
    right: str


def differences(left: Side, right: Side) -> Differences:
    """Entities are paired one to one, those that share the most mentions first."""
    shared = Counter(
        (number, right.number_at[place])
        for place, number in left.number_at.items()
        if place in right.number_at
    )
    counterparts: dict[int, int] = {}
    taken = set()
    for (one, other), _ in shared.most_common():
        if one not in taken and other not in counterparts:
            counterparts[other] = one
            taken.add(one)
    unused = count(len(left.entities) + 1)
    numbers = [counterparts.get(at + 1) or next(unused) for at in range(len(right.entities))]

    def verdict(place: Mention) -> str:
        if place not in left.number_at or place not in right.number_at:
            return ONLY_HERE
        is_same = left.number_at[place] == numbers[right.number_at[place] - 1]
        return SAME if is_same else OTHER_ENTITY

    return Differences(numbers, *("".join(map(verdict, s.number_at)) for s in (left, right)))
