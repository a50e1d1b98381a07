"""Which entity is most in the reader's mind (after Lappin and Leass 1994)."""

from collections import defaultdict
from collections.abc import Iterable

from hybridcoref.sieves.profile import (
    PERSONAL,
    POSSESSIVE,
    SUBJECT,
    Profile,
)
from hybridcoref.sieves.state import State

# All weights were chosen on the train and dev splits.
W = dict(
    subject=1.0,
    object=0.6,
    possessor=0.5,
    other=0.4,
    mention=0.85,
    sentence=0.75,
    voice=0.25,
    quotevoice=0.6,
    parallel=1.3,
    possessive=1.5,
    rest=0.3,
    vague=1.0,
    thing=0.3,
)


def by_salience(state: State, profile: Profile, nearest_first: Iterable[Profile]) -> list[Profile]:
    """One mention for each entity, the most salient entity first."""
    weights: dict[int, list[tuple[float, Profile]]] = defaultdict(list)
    for rank, candidate in enumerate(nearest_first):
        weight = _weight(profile, candidate) * W["mention"] ** rank
        weights[id(state.entity(candidate))].append((weight, candidate))

    def salience(found: list[tuple[float, Profile]]) -> float:
        best = max(weight for weight, _ in found)
        return best + W["rest"] * (sum(weight for weight, _ in found) - best)

    return [found[0][1] for found in sorted(weights.values(), key=salience, reverse=True)]


def _weight(profile: Profile, candidate: Profile) -> float:
    weight = W.get(candidate.role, W["other"])
    weight *= W["sentence"] ** (profile.sentence - candidate.sentence)
    if candidate.quote != profile.quote:
        weight *= W["voice"] if profile.quote is None else W["quotevoice"]
    if profile.pronoun == PERSONAL and (candidate.role == SUBJECT) == (profile.role == SUBJECT):
        weight *= W["parallel"]
    if profile.pronoun == POSSESSIVE and candidate.sentence == profile.sentence:
        weight *= W["possessive"]
    if candidate.animate is False:
        weight *= W["thing"]
    if candidate.determiner in ("negative",) or candidate.role == "predicate":
        weight *= W["vague"]
    return weight
