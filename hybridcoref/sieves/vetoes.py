"""An entity's pooled traits, and the one set of vetoes that holds for every rule."""

from dataclasses import dataclass, field

from hybridcoref.core.constraints import BAN
from hybridcoref.german.pronouns import NEUTER, SINGULAR
from hybridcoref.sieves.profile import PRONOUN, Profile

VETOES = {
    "binding": "grammar keeps two of their mentions apart, as in `er sah ihn` or `seine Mutter`",
    "agreement": "they differ in gender or number",
    "animacy": "one is a person and the other a thing",
    "other-name": "they have different names",
    "contrast": "their modifiers exclude each other, as `älteste` and `jüngste` do",
}


@dataclass(slots=True)
class EntityTraits:
    members: set[Profile]
    agreement: frozenset[str]
    # As `agreement`, but *es* and *sein* may stand for a woman too, if a neuter noun names her.
    loose_agreement: frozenset[str]
    has_neuter_noun: bool
    has_noun: bool
    animate: bool | None
    names: set[str]
    contrasts: set[tuple[str, str]]
    disjoint: set[Profile] = field(default_factory=set)
    firmly_disjoint: set[Profile] = field(default_factory=set)
    # Of a lone *ich*, and the given speakers whose *ich* is among the members.
    voice: str | int | None = None
    speakers: set[str] = field(default_factory=set)
    # The bans whose `mention` (True) or `antecedent` (False) one of the members fits.
    bans: set[tuple[str, bool]] = field(default_factory=set)
    disabled: frozenset[str] = frozenset()

    @classmethod
    def of(cls, profile: Profile) -> "EntityTraits":
        is_neuter, is_pronoun = NEUTER in profile.agreement, profile.kind == PRONOUN
        return cls(
            {profile},
            profile.agreement,
            profile.agreement | SINGULAR if is_neuter and is_pronoun else profile.agreement,
            is_neuter and not is_pronoun and profile.animate is not False,
            not is_pronoun,
            True if profile.person < 3 else profile.animate,
            set(profile.plain_names),
            set(profile.contrasts),
        )

    def forbids(self, other: "EntityTraits") -> bool:
        return not self.firmly_disjoint.isdisjoint(other.members) or self._other_speaker(other)

    def _other_speaker(self, other: "EntityTraits") -> bool:
        return bool(self.speakers and other.speakers) and self.speakers.isdisjoint(other.speakers)

    def veto(self, other: "EntityTraits") -> str | None:
        for name, side in sorted(self.bans):
            if (name, not side) in other.bans:
                return BAN + name
        conflicts = (
            not self.disjoint.isdisjoint(other.members) or self._other_speaker(other),
            not self._agrees(other),
            {self.animate, other.animate} == {True, False},
            # The shorter name must lie within the longer: *Anna Berger* is not *Paul Berger*.
            not (self.names <= other.names or other.names <= self.names),
            self._contrasts_with(other),
        )
        for name, conflict in zip(VETOES, conflicts, strict=True):
            if conflict and name not in self.disabled:
                return name
        return None

    def absorb(self, other: "EntityTraits") -> None:
        self.members |= other.members
        self.disjoint |= other.disjoint
        self.firmly_disjoint |= other.firmly_disjoint
        self.speakers |= other.speakers
        # The merger may join against a veto. The entity then keeps what it was.
        if self._agrees(other):
            self.agreement &= other.agreement
            self.loose_agreement &= other.loose_agreement
        self.has_neuter_noun |= other.has_neuter_noun
        self.has_noun |= other.has_noun
        self.animate = other.animate if self.animate is None else self.animate
        self.names |= other.names
        self.contrasts |= other.contrasts
        self.bans |= other.bans

    def _agrees(self, other: "EntityTraits") -> bool:
        if self.has_neuter_noun or other.has_neuter_noun:
            return not self.loose_agreement.isdisjoint(other.loose_agreement)
        return not self.agreement.isdisjoint(other.agreement)

    def _contrasts_with(self, other: "EntityTraits") -> bool:
        if not (self.contrasts and other.contrasts):
            return False
        shared = self.contrasts & other.contrasts
        ours, theirs, agreed = (
            {entry for entry, _ in c} for c in (self.contrasts, other.contrasts, shared)
        )
        return bool(ours & theirs - agreed)


def describe_veto(veto: str) -> str:
    if veto.startswith(BAN):
        return f"the ban {veto.removeprefix(BAN)} forbids it"
    return f"veto {veto}: {VETOES[veto]}"
