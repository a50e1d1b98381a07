"""What forbids two entities to be one, and what a user demands. The merger may ask for both."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from hybridcoref.core.grouping import successive
from hybridcoref.core.resolution import Link, Mention

# A veto that begins so is a user's ban, which holds against any evidence.
BAN = "ban:"
CAST = "cast"


class Traits(Protocol):
    """What is known about one entity, pooled over its mentions."""

    @property
    def voice(self) -> Hashable | None:
        """For a lone *ich*: its speaker or its quote. The mentions of one voice are one entity."""

    @property
    def speakers(self) -> Collection[str]:
        """The given speakers whose *ich* is among its mentions."""

    @property
    def bans(self) -> Collection[tuple[str, bool]]:
        """A user's bans that one of its mentions fits, each with the side that it fits."""

    @property
    def disjoint(self) -> Collection[Any]:
        """The profiles of the mentions that grammar keeps apart from it."""

    @property
    def firmly_disjoint(self) -> Collection[Any]:
        """Those that a firm constraint keeps apart from it."""

    def forbids(self, other: Any) -> bool:
        """Whether a firm constraint parts the two entities, whatever speaks for joining them."""

    def veto(self, other: Any) -> str | None:
        """The kind of conflict between two entities' traits, if there is one."""

    def absorb(self, other: Any) -> None:
        """Add the traits of an entity that joins this one."""


@dataclass(frozen=True)
class Character:
    """An entry of a user's cast. Its name is an alias too.

    One that `is_exact` lists all that it is given: no pronoun follows a place or is set aside.
    """

    name: str
    aliases: tuple[str, ...] = ()
    gender: str | None = None
    line: int | None = None
    is_exact: bool = field(default=False, kw_only=True)

    @property
    def all_aliases(self) -> tuple[str, ...]:
        return self.name, *self.aliases


@dataclass(frozen=True)
class Demands:
    """The names of a user's rules whose links are `hard` or `weighed`, and who is who for sure."""

    hard: frozenset[str] = frozenset()
    weighed: frozenset[str] = frozenset()
    cast: Mapping[Mention, Character] = field(default_factory=dict)


def cast_links(cast: Mapping[Mention, Character]) -> list[Link]:
    return [Link(mention, before, CAST, 1.0) for mention, before in successive(cast)]
