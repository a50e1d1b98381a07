"""The incremental model's memory: a few entities in play, and the others by their names."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from torch import Tensor

from hybridcoref.neural.heads import RECALLED_FOR_A_NAME


@dataclass(eq=False)
class Remembered:
    """An entity. `names` has the latest rows of each stem that it was called by."""

    vector: Tensor  # [hidden]
    forms: Tensor  # [forms]: how often it was *er*, *ich*, a noun and so on
    last: int
    names: dict[int, list[int]] = field(default_factory=dict)
    uses: Counter[int] = field(default_factory=Counter)
    labels: Counter[int] = field(default_factory=Counter)  # in training: its mentions' entities

    def called(self, name: int, row: int) -> None:
        self.names[name] = [*self.names.get(name, ()), row][-RECALLED_FOR_A_NAME:]
        self.uses[name] += 1


class Memory:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.in_play: list[Remembered] = []
        self.entity_at: dict[int, Remembered] = {}
        self._away: dict[int, list[Remembered]] = {}

    def turn_to(self, names: Iterable[int], rows: Iterable[int]) -> None:
        """Keep the latest entities in play and those that bear `names`, and only these rows."""
        self.in_play.sort(key=lambda entity: entity.last, reverse=True)
        for entity in self.in_play[self._capacity :]:
            for name in entity.names:
                self._send_away(entity, name)
        recalled = (entity for name in names for entity in self._away.get(name, ()))
        self.in_play = list(dict.fromkeys([*self.in_play[: self._capacity], *recalled]))
        known = self.entity_at | {
            row: entity for entity in self.in_play for each in entity.names.values() for row in each
        }
        self.entity_at = {row: known[row] for row in rows if row in known}

    def _send_away(self, entity: Remembered, name: int) -> None:
        """A name recalls its latest bearer and those who bore it most: *Mann* fits hundreds."""
        others = [other for other in self._away.get(name, ()) if other is not entity]
        latest, *earlier = sorted([entity, *others], key=lambda each: -each.names[name][-1])
        earlier.sort(key=lambda each: -each.uses[name])
        self._away[name] = [latest, *earlier[: RECALLED_FOR_A_NAME - 1]]
