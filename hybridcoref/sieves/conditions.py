"""What a rule can require of one mention, and what of two."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Mention
from hybridcoref.german import determiners
from hybridcoref.german.pronouns import FEMININE, MASCULINE, NEUTER, PLURAL
from hybridcoref.sieves.profile import KINDS, PRONOUN_KINDS, ROLES, Profile

if TYPE_CHECKING:
    from hybridcoref.sieves.state import State

TRUTH = ("true", "false")


@dataclass(frozen=True)
class Property:
    """A key of `mention` and `antecedent`: its allowed values, and those that a mention has."""

    allowed: Sequence[str]
    values: Callable[[Profile], Collection[str | None]]


def _whether(test: Callable[[Profile], object]) -> Property:
    return Property(TRUTH, lambda profile: ["true" if test(profile) else "false"])


PROPERTIES = {
    "kind": Property(KINDS, lambda profile: [profile.kind]),
    "pronoun": Property(PRONOUN_KINDS, lambda profile: [profile.pronoun]),
    "person": Property(("1", "2", "3"), lambda profile: [str(profile.person)]),
    "number": Property(("singular", PLURAL), lambda profile: profile.numbers),
    "gender": Property((MASCULINE, FEMININE, NEUTER), lambda profile: profile.agreement),
    "determiner": Property(determiners.KINDS, lambda profile: [profile.determiner]),
    "role": Property(ROLES, lambda profile: [profile.role]),
    "quoted": _whether(lambda profile: profile.quote is not None),
    "animate": _whether(lambda profile: profile.animate is not False),
    "after-coordination": _whether(lambda profile: profile.conjuncts),
}
_BUILT_IN = frozenset({*PROPERTIES, "head", "not"})


def register_condition(name: str, test: Callable[[Mention], bool]) -> None:
    """Let rule files that are loaded from now on say `name: true` or `name: false` of a mention."""
    if name in _BUILT_IN:
        raise HybridcorefError(f"{name!r} is a built-in condition; choose another name")
    PROPERTIES[name] = _whether(lambda profile: test(profile.mention))


def _owner(state: "State", profile: Profile) -> list[int]:
    owner = state.at(profile.owner)
    return [id(state.entity(owner))] if owner else []


def _synonyms(state: "State", profile: Profile) -> list[str]:
    return [entry for entry, _ in state.lexicon["synonyms"].sets_of(profile.keys)]


# The keys of `same`. Two mentions are the same in one if they share any of its values.
SHARED: dict[str, Callable[["State", Profile], Collection[Hashable]]] = {
    "full-name": lambda _, profile: [profile.names] if profile.names else [],
    "name": lambda _, profile: profile.names,
    "nickname": lambda _, profile: profile.plain_names,
    "head": lambda _, profile: profile.keys,
    "compound-head": lambda _, profile: [profile.compound_head or profile.keys[1]],
    "synonym": _synonyms,
    "modifier": lambda _, profile: profile.contrasts,
    "conjuncts": lambda _, profile: [profile.conjuncts] if profile.conjuncts else [],
    "speaker": lambda _, profile: [profile.speaker] if profile.speaker else [],
    "quote": lambda _, profile: [profile.quote],
    "owner": _owner,
    "person": lambda _, profile: [profile.person],
    "number": lambda _, profile: profile.numbers,
    "gender": lambda _, profile: profile.agreement,
}
# Those that narrow a search, best first. None of them changes while a rule runs.
INDEXED = tuple(SHARED)[: tuple(SHARED).index("owner")]
