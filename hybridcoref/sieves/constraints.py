"""Which mentions may be one entity: the vetoes on every rule, and the hybrid's firm constraints.

The vetoes compare entities' pooled traits. They lean on the tree, and part one right pair in
twenty. The firm constraints are their narrow cores, which ask for the word order too. Each must
hold for 99% of its labelled pairs, as `benchmarks/constraints.py` measures them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hybridcoref.entities import BAN
from hybridcoref.german.function_words import DEFINITE, NEUTER, SINGULAR, determiner_kind
from hybridcoref.german.lexicon import Lexicon
from hybridcoref.mentions.profile import (
    NAME,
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
from hybridcoref.speech.quotes import Speech
from hybridcoref.text.marks import CLOSING, OPENING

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


# *Er heißt Hans* and *sie blieb die Herrin* have two nominatives for one person.
_EQUATING = ("sein", "werden", "bleiben", "heißen", "scheinen", "nennen", "spielen", "machen")
_NAMING = ("heißen", "nennen", "Name", "taufen")
# These open another clause or a comparison without a comma.
_JOINTS = ("als", "wie", "und", "oder", "dass", "um")
_HONORIFICS = ("majest", "hoheit", "gnad", "durchlaucht", "exzellenz", "excellenz", "wenigkeit")
_FORMS_OF_ADDRESS = {"Herr": "Herr", "Herrn": "Herr", "Frau": "Frau", "Fräulein": "Fräulein"}
_MOST_WORDS_BETWEEN, _MOST_SENTENCES_BETWEEN, _MOST_MENTIONS_BETWEEN = 4, 3, 12


class Pair(NamedTuple):
    """Two mentions near each other, in text order."""

    first: Profile
    second: Profile
    lexicon: Lexicon

    @property
    def between(self) -> list[str]:
        first, second = self.first.mention, self.second.mention
        return [token.norm for token in first.document.tokens[first.last + 1 : second.first]]

    @property
    def in_one_clause(self) -> bool:
        if self.first.sentence != self.second.sentence or self.first.quote != self.second.quote:
            return False
        is_nested = self.second.mention.first <= self.first.mention.last
        return not is_nested and all(w.isalpha() and w not in _JOINTS for w in self.between)


def _subject_and_object(pair: Pair) -> bool:
    """*Er sah ihn*, *der Wirt rief den Knecht*, *Anna lobte Eva*."""
    subject, other = pair[:2] if pair.first.role == SUBJECT else (pair.second, pair.first)
    document = subject.mention.document
    verb, word = document.parse[subject.head].head, document.parse[other.head]
    if subject.role != SUBJECT or verb is None or verb != word.head or other.person != 3:
        return False
    if document.parse[verb].lemma in _EQUATING or not pair.in_one_clause:
        return False
    before = document.tokens[other.mention.first - 1].norm
    if other.pronoun == PERSONAL:
        # In *der ihm bekannte Weg*, the pronoun belongs to the adjective.
        is_near = len(pair.between) <= _MOST_WORDS_BETWEEN and not determiner_kind(before)
        return word.relation in ("obj", "iobj") or (word.relation == "obl" and is_near)
    if PRONOUN in (subject.kind, other.kind) or word.relation not in ("obj", "iobj"):
        return False
    return before in ("den", "dem") or (subject.kind == other.kind == NAME and bool(pair.between))


def _conjuncts(pair: Pair) -> bool:
    """*Hans und Grete*, *der Wirt und der Knecht kamen*. *Mein Herr und Gebieter* is one."""
    first, second, _ = pair
    if PRONOUN in (first.kind, second.kind) or first.mention.norm == second.mention.norm:
        return False
    match pair.between:
        case ["und"]:
            return first.kind == second.kind == NAME
        case ["und", article]:
            is_subject = first.mention.document.parse[first.head].relation == "nsubj"
            return is_subject and determiner_kind(article) == DEFINITE
    return False


def _owner_and_owned(pair: Pair) -> bool:
    """*Seine Mutter* is not he. But *Seine Majestät* is, and *ihr Kinder* is a call."""
    owner, owned, _ = pair
    if owned.owner != owner.head or owner.pronoun != POSSESSIVE or owned.role == VOCATIVE:
        return False
    is_plain = owner.mention.norm.lower() != "ihr" and not owned.keys[0].startswith(_HONORIFICS)
    return is_plain and owned.compound_head is not None


def _ich_and_du(pair: Pair) -> bool:
    """In one clause, *ich*, *du* and *er* are three."""
    first, second, _ = pair
    if not first.kind == second.kind == PRONOUN or first.person == second.person:
        return False
    third = [each.mention.norm.lower() for each in (first, second) if each.person == 3]
    return all(word in ("er", "ihn", "ihm") for word in third) and pair.in_one_clause


def _first_names(pair: Pair) -> bool:
    """*Anna* and *Berta*, or *Marie Berg* and *Paul Berg*, unless someone is being named."""
    first, second, lexicon = pair
    if not first.kind == second.kind == NAME or first.plain_names[0] in second.plain_names:
        return False
    lists = lexicon["male-names"], lexicon["female-names"]
    are_listed = all(any(each.has(name.names[:1]) for each in lists) for name in (first, second))
    are_kin = len(first.names) == len(second.names) == 2 and first.names[1] == second.names[1]
    is_apart = second.plain_names[0] not in first.plain_names and len(pair.between) > 0
    return (are_listed or are_kin) and is_apart and not _is_naming(second)


def _forms_of_address(pair: Pair) -> bool:
    """*Herr Berg*, *Frau Berg* and *Fräulein Berg*, unless a bride changes her name."""
    first, second, _ = pair
    if not first.kind == second.kind == NAME or _is_naming(second):
        return False
    forms = {_FORMS_OF_ADDRESS.get(each.mention.norm.split()[0]) for each in (first, second)}
    is_sure = "Herr" in forms or first.names[-1] == second.names[-1]
    return len(forms) == 2 and None not in forms and is_sure


def _old_and_new(pair: Pair) -> bool:
    """*Die alte Schule* and *die neue Schule*, or *der erste Sohn* and *der zweite Sohn*."""
    first, second, _ = pair
    if not (first.contrasts and second.contrasts) or first.keys[0] != second.keys[0]:
        return False
    sets = ({entry for entry, _ in each.contrasts} for each in (first, second))
    return first.contrasts.isdisjoint(second.contrasts) and bool(set.intersection(*sets))


def _is_naming(name: Profile) -> bool:
    document = name.mention.document
    return any(document.parse[at].lemma in _NAMING for at in document.sentences[name.sentence])


# Each with the veto whose core it is. A rule file that disables that disables this too.
FIRM: dict[str, tuple[str, Callable[[Pair], bool]]] = {
    "subject and object": ("binding", _subject_and_object),
    "conjuncts": ("binding", _conjuncts),
    "owner and owned": ("binding", _owner_and_owned),
    "ich, du and er": ("binding", _ich_and_du),
    "two first names": ("other-name", _first_names),
    "Herr, Frau and Fräulein": ("other-name", _forms_of_address),
    "the old and the new": ("contrast", _old_and_new),
}


def firm_pairs(
    profiles: Sequence[Profile], lexicon: Lexicon, disabled: Collection[str] = ()
) -> Iterator[tuple[str, Profile, Profile]]:
    """The pairs that are two for sure, each with the name of its constraint."""
    active = {name: holds for name, (veto, holds) in FIRM.items() if veto not in disabled}
    for place, first in enumerate(profiles, start=1):
        for second in profiles[place : place + _MOST_MENTIONS_BETWEEN]:
            distance = second.sentence - first.sentence
            if distance > (_MOST_SENTENCES_BETWEEN if first.kind == NAME or first.contrasts else 0):
                break
            if not distance or second.kind == NAME or second.contrasts:
                pair = Pair(first, second, lexicon)
                if name := next((name for name, holds in active.items() if holds(pair)), None):
                    yield name, first, second


def voice_of(profile: Profile, speeches: Sequence[Speech]) -> str | int | None:
    """For *ich* or *mein*: the speaker that the input gives, or else the number of its quote.

    All mentions of one voice are one. A quote counts only if marks show both its ends.
    """
    if profile.person != 1 or "singular" not in profile.numbers or profile.quote is None:
        return None
    document, quote = profile.mention.document, speeches[profile.quote].quote
    if profile.speaker and document.speakers:
        return profile.speaker
    marks = document.tokens[quote.first].norm, document.tokens[quote.last].norm
    return profile.quote if marks == (OPENING, CLOSING) and not profile.speaker else None
