"""Relations that lead from a mention straight to its antecedent, by syntax or by speech."""

from collections.abc import Callable, Iterable

from hybridcoref.parsing.clauses import is_coordinated, predicate_above, subject_of
from hybridcoref.sieves.profile import PREDICATE, PRONOUN, Profile
from hybridcoref.sieves.pronouns import relative_head
from hybridcoref.sieves.speakers import Turn, attribute_speech
from hybridcoref.sieves.state import State

# Made once for each pass, so that it can work out what it needs from the entities so far.
Finder = Callable[[Profile], Iterable[Profile | None]]
Relation = Callable[[State], Finder]


def _apposition(state: State) -> Finder:
    """*Sein Bruder Hans*, and *Hans, sein Bruder*."""
    document = state.document

    def find(profile: Profile) -> Iterable[Profile | None]:
        word, mention = document.parse[profile.head], profile.mention
        following = state.at(mention.last + 1)
        if following and following.names and not profile.names and profile.kind != PRONOUN:
            yield following
        if word.relation == "appos":
            yield state.at(word.head)
        for child in document.children(profile.head, "appos"):
            yield state.at(child)

    return find


def _predicate(state: State) -> Finder:
    """*Er war ein Schneider*, unless it is denied."""
    document = state.document

    def find(profile: Profile) -> Iterable[Profile | None]:
        words = [document.tokens[child].norm for child in document.children(profile.head)]
        if profile.role == PREDICATE and {"nicht", "wie", "als"}.isdisjoint(words):
            yield state.at(subject_of(document, profile.head))

    return find


def _clause_subject(state: State) -> Finder:
    document = state.document

    def find(profile: Profile) -> Iterable[Profile | None]:
        predicate = predicate_above(document, profile.head)
        subject = None if predicate is None else subject_of(document, predicate)
        if subject is not None and not is_coordinated(document, subject):
            yield state.at(subject)

    return find


def _relative_head(state: State) -> Finder:
    return lambda profile: [state.at(relative_head(state.document, profile.head))]


def _of_turn(choose: Callable[[Turn], Iterable[Profile | None]]) -> Relation:
    def relation(state: State) -> Finder:
        turn_of = attribute_speech(state)
        return lambda profile: [] if profile.quote is None else choose(turn_of[profile.quote])

    return relation


RELATIONS: dict[str, Relation] = {
    "apposition": _apposition,
    "predicate": _predicate,
    "clause-subject": _clause_subject,
    "relative-head": _relative_head,
    "named-speaker": _of_turn(lambda turn: [turn.named_speaker]),
    "named-addressee": _of_turn(lambda turn: [*turn.vocatives, turn.named_addressee]),
    "speaker": _of_turn(lambda turn: [turn.speaker]),
    "addressee": _of_turn(lambda turn: [turn.addressee]),
}
