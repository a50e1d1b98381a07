"""An entity's pooled traits, and the one set of vetoes that holds for every rule."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hybridcoref.german.pronouns import NEUTER, SINGULAR
from hybridcoref.sieves.profile import (
    NAME,
    NOUN,
    PERSONAL,
    PREDICATE,
    PRONOUN,
    REFLEXIVE,
    SUBJECT,
    VOCATIVE,
    Profile,
)

AGREEMENT, NAMES, CONTRAST, SYNTAX = "agreement", "names", "contrast", "syntax"
_ARGUMENTS = ("nsubj", "obj", "iobj", "obl")


@dataclass(slots=True)
class EntityTraits:
    members: set[Profile]
    disjoint: set[Profile]
    agreement: frozenset[str]
    # As `agreement`, but *es* and *sein* may stand for a woman too, if a neuter noun names her.
    loose_agreement: frozenset[str]
    has_neuter_noun: bool
    names: set[tuple[str, ...]]
    contrasts: set[str]

    @classmethod
    def of(cls, profile: Profile, disjoint: set[Profile]) -> "EntityTraits":
        is_neuter, is_pronoun = NEUTER in profile.agreement, profile.kind == PRONOUN
        return cls(
            {profile},
            set(disjoint),
            profile.agreement,
            profile.agreement | SINGULAR if is_neuter and is_pronoun else profile.agreement,
            is_neuter and not is_pronoun,
            {profile.names} if profile.kind == NAME else set(),
            {profile.contrast} if profile.contrast else set(),
        )

    def veto(self, other: "EntityTraits") -> str | None:
        if not self.disjoint.isdisjoint(other.members):
            return SYNTAX
        if not self._agrees(other):
            return AGREEMENT
        if self.names and other.names and not _names_fit(self.names, other.names):
            return NAMES
        if self.contrasts and other.contrasts and self.contrasts.isdisjoint(other.contrasts):
            return CONTRAST
        return None

    def absorb(self, other: "EntityTraits") -> None:
        self.members |= other.members
        self.disjoint |= other.disjoint
        # The merger may join against a veto. The entity then keeps what it was.
        if self._agrees(other):
            self.agreement &= other.agreement
            self.loose_agreement &= other.loose_agreement
        self.has_neuter_noun |= other.has_neuter_noun
        self.names |= other.names
        self.contrasts |= other.contrasts

    def _agrees(self, other: "EntityTraits") -> bool:
        if self.has_neuter_noun or other.has_neuter_noun:
            return not self.loose_agreement.isdisjoint(other.loose_agreement)
        return not self.agreement.isdisjoint(other.agreement)


def _names_fit(ours: set[tuple[str, ...]], theirs: set[tuple[str, ...]]) -> bool:
    """The shorter name must lie within the longer: *Anna Berger* is not *Paul Berger*."""
    a, b = ({part for name in names for part in name} for names in (ours, theirs))
    return a <= b or b <= a


def disjoint_pairs(profiles: Sequence[Profile]) -> dict[Profile, set[Profile]]:
    """For each mention, those that grammar keeps apart from it."""
    disjoint: dict[Profile, set[Profile]] = {profile: set() for profile in profiles}

    def part(a: Profile, b: Profile | None) -> None:
        if b is not None and a is not b:
            disjoint[a].add(b)
            disjoint[b].add(a)

    at_token = {index: profile for profile in profiles for index in profile.mention.indices}
    arguments: dict[int | None, list[Profile]] = defaultdict(list)
    in_quote: dict[int, dict[int, Profile]] = defaultdict(dict)
    for profile in profiles:
        word = profile.mention.document.parse[profile.head]
        # *Seine Mutter* is not he, *die Tochter des Königs* not the king, *Hänsel und Grethel* two.
        if profile.owner is not None:
            part(profile, at_token.get(profile.owner))
        if word.relation in ("nmod", "conj") and word.head is not None:
            if profile.role not in (VOCATIVE, PREDICATE):
                part(profile, at_token.get(word.head))
        # *Er sah ihn*: were they one, it would be *sich*.
        if word.relation in _ARGUMENTS and profile.person == 3 and profile.pronoun != REFLEXIVE:
            if profile.role != VOCATIVE and (
                profile.role == SUBJECT or profile.pronoun == PERSONAL
            ):
                for other in arguments[word.head]:
                    part(profile, other)
                arguments[word.head].append(profile)
        if profile.quote is not None and profile.person < 3:
            in_quote[profile.quote].setdefault(profile.person, profile)
    # Who is *ich* or *du* in a speech is not the other of the two, nor *er* or *sie*.
    for profile in profiles:
        if profile.quote is not None and _is_spoken_of(profile):
            for person, participant in in_quote[profile.quote].items():
                if person != profile.person:
                    part(profile, participant)
    return disjoint


def _is_spoken_of(profile: Profile) -> bool:
    if profile.kind == NOUN or profile.kind == NAME:
        return profile.role == SUBJECT
    return profile.pronoun in (PERSONAL, "possessive")
