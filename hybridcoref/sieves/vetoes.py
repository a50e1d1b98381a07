"""The vetoes that hold for every rule: an entity's pooled traits, and the pairs that bind."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from hybridcoref.core.constraints import BAN
from hybridcoref.german.pronouns import NEUTER, SINGULAR
from hybridcoref.mentions.profile import (
    OBJECT,
    PERSONAL,
    POSSESSIVE,
    PREDICATE,
    PRONOUN,
    REFLEXIVE,
    SUBJECT,
    VOCATIVE,
    Profile,
)
from hybridcoref.parsing.clauses import subject_of

VETOES = {
    "binding": "grammar keeps two of their mentions apart, as in `er sah ihn` or `seine Mutter`",
    "agreement": "they differ in gender or number",
    "animacy": "one is a person and the other a thing",
    "other-name": "they have different names",
    "contrast": "their modifiers exclude each other, as `älteste` and `jüngste` do",
}

_ARGUMENTS = ("nsubj", "obj", "iobj", "obl")

Pairs = Iterator[tuple[Profile, Profile | None]]


@dataclass(slots=True)
class EntityTraits:
    """What the profiles of an entity's mentions say together."""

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


def disjoint_pairs(
    profiles: Sequence[Profile], at_token: Mapping[int, Profile]
) -> dict[Profile, set[Profile]]:
    disjoint: dict[Profile, set[Profile]] = {profile: set() for profile in profiles}
    for a, b in (
        *_in_phrases(profiles, at_token),
        *_in_clauses(profiles),
        *_in_conjuncts(profiles, at_token),
        *_in_quotes(profiles),
    ):
        if b is not None and a is not b:
            disjoint[a].add(b)
            disjoint[b].add(a)
    return disjoint


def _in_phrases(profiles: Sequence[Profile], at_token: Mapping[int, Profile]) -> Pairs:
    """*Seine Mutter* is not he, *die Tochter des Königs* not the king, *Hans und Grete* are two."""
    for profile in profiles:
        word = profile.mention.document.parse[profile.head]
        if profile.owner is not None:
            yield profile, at_token.get(profile.owner)
        if word.relation in ("nmod", "conj") and word.head is not None:
            other = at_token.get(word.head)
            # A word that is repeated is more likely misparsed than meant for two.
            if other and other.keys != profile.keys and profile.role not in (VOCATIVE, PREDICATE):
                yield profile, other


def _in_clauses(profiles: Sequence[Profile]) -> Pairs:
    """*Er sah ihn*: were they one, it would be *sich*."""
    arguments: dict[int | None, list[Profile]] = defaultdict(list)
    for profile in profiles:
        word = profile.mention.document.parse[profile.head]
        is_argument = word.relation in _ARGUMENTS and profile.person == 3
        if is_argument and (profile.role == SUBJECT or profile.pronoun == PERSONAL):
            # A verb has one subject. A second one is the parser's mistake.
            for other in arguments[word.head]:
                if not profile.role == other.role == SUBJECT:
                    yield profile, other
            arguments[word.head].append(profile)
        elif is_argument and profile.pronoun != REFLEXIVE and word.relation in ("obj", "iobj"):
            yield from ((profile, other) for other in arguments[word.head] if other.role == SUBJECT)


def _in_conjuncts(profiles: Sequence[Profile], at_token: Mapping[int, Profile]) -> Pairs:
    """*Er kam und sah ihn*: the second verb shares the first one's subject."""
    for profile in profiles:
        document = profile.mention.document
        verb = document.parse[profile.head].head
        if profile.pronoun == PERSONAL and profile.person == 3 and profile.role == OBJECT:
            if verb is not None and document.parse[verb].relation == "conj":
                subject = subject_of(document, verb)
                yield profile, None if subject is None else at_token.get(subject)


def _in_quotes(profiles: Sequence[Profile]) -> Pairs:
    """Who is *ich* or *du* in a speech is not the other of the two, nor *er* or *sie*."""
    participants: dict[int | None, dict[int, Profile]] = defaultdict(dict)
    for profile in profiles:
        if profile.quote is not None and profile.person < 3:
            participants[profile.quote].setdefault(profile.person, profile)
    for profile in profiles:
        if profile.pronoun in (PERSONAL, POSSESSIVE) or (
            profile.kind != PRONOUN and profile.role == SUBJECT
        ):
            for person, participant in participants[profile.quote].items():
                if person != profile.person:
                    yield profile, participant
