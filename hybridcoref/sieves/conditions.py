"""What a rule can require of one mention, and what of two."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass

from hybridcoref.german import determiners
from hybridcoref.german.pronouns import FEMININE, MASCULINE, NEUTER, PLURAL
from hybridcoref.sieves.profile import KINDS, PRONOUN_KINDS, ROLES, Profile
from hybridcoref.sieves.state import State


@dataclass(frozen=True)
class Property:
    """A key of `mention` and `antecedent`: its allowed values, and those that a mention has."""

    allowed: Sequence[str]
    values: Callable[[Profile], Collection[str | None]]


PROPERTIES = {
    "kind": Property(KINDS, lambda profile: [profile.kind]),
    "pronoun": Property(PRONOUN_KINDS, lambda profile: [profile.pronoun]),
    "person": Property(("1", "2", "3"), lambda profile: [str(profile.person)]),
    "number": Property(("singular", PLURAL), lambda profile: profile.numbers),
    "gender": Property((MASCULINE, FEMININE, NEUTER), lambda profile: profile.agreement),
    "determiner": Property(determiners.KINDS, lambda profile: [profile.determiner]),
    "role": Property(ROLES, lambda profile: [profile.role]),
    "speech": Property(
        ("quoted", "narrated"), lambda profile: ["narrated" if profile.quote is None else "quoted"]
    ),
}


def _owner(state: State, profile: Profile) -> list[int]:
    owner = state.at(profile.owner)
    return [id(state.entity(owner))] if owner else []


# The keys of `same`. Two mentions are the same in one if they share any of its values.
SHARED: dict[str, Callable[[State, Profile], Collection[Hashable]]] = {
    "head": lambda _, profile: profile.keys,
    "compound-head": lambda _, profile: [profile.compound_head or profile.keys[1]],
    "full-name": lambda _, profile: [profile.names] if profile.names else [],
    "name": lambda _, profile: profile.names,
    "contrast": lambda _, profile: [profile.contrast] if profile.contrast else [],
    "quote": lambda _, profile: [profile.quote],
    "owner": _owner,
    "person": lambda _, profile: [profile.person],
    "number": lambda _, profile: profile.numbers,
    "gender": lambda _, profile: profile.agreement,
}
# Those that narrow the search most, best first. None of them changes while a rule runs.
INDEXED = ("full-name", "name", "head", "compound-head", "contrast", "quote")
