"""The pairs of mentions that grammar keeps apart."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hybridcoref.parsing.clauses import subject_of
from hybridcoref.sieves.profile import (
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

_ARGUMENTS = ("nsubj", "obj", "iobj", "obl")

Pairs = Iterator[tuple[Profile, Profile | None]]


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
