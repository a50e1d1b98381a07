"""What forbids two entities to be one. The sieves know it, and the merger may ask."""

from collections.abc import Callable
from typing import Any, Protocol

from hybridcoref.core.resolution import Mention

# A veto that begins so is a user's ban, which holds against any evidence.
BAN = "ban:"


class Traits(Protocol):
    """What is known about one entity, pooled over its mentions."""

    def veto(self, other: Any) -> str | None:
        """The kind of conflict between two entities' traits, if there is one."""

    def absorb(self, other: Any) -> None:
        """Add the traits of an entity that joins this one."""


# Gives the traits of an entity that holds nothing but this mention.
Constraints = Callable[[Mention], Traits]
