"""Which entity is most in the reader's mind (after Lappin and Leass 1994).

Each earlier mention adds weight to its entity. The cues below multiply that weight by the factors
in `resources/salience.json`, which `recipes/salience.py` fits on the train splits.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from hybridcoref.core.resources import RESOURCES
from hybridcoref.german.pronouns import NEUTER, pronoun_of
from hybridcoref.sieves.profile import (
    DEMONSTRATIVE,
    POSSESSIVE,
    PRONOUN,
    RELATIVE,
    SUBJECT,
    Profile,
)
from hybridcoref.sieves.speakers import turns_of
from hybridcoref.sieves.state import State
from hybridcoref.syntax.clauses import finite_verb, predicate_above, subject_of

FACTORS_FILE = RESOURCES / "salience.json"
# The character scheme has no things to fit this on. It is a guess: people outweigh things.
_THING_FACTOR = 0.3
_MOST_MENTIONS = 30
_LONGEST_PAUSE = 25  # tokens between two turns of one exchange

# For each cue, how often it applies: distances count by their logarithm.
Cues = dict[str, float]


@cache
def _log_factors() -> dict[str, float]:
    return {cue: math.log(factor) for cue, factor in json.loads(FACTORS_FILE.read_bytes()).items()}


class Salience:
    def __init__(self, state: State) -> None:
        self._state = state
        turns = turns_of(state)
        self._turn_of = {number: turn for turn in turns for number in turn.quotes}
        self._speaks = {turn.named_speaker for turn in turns}
        self._answers = {
            reply.named_speaker: turn
            for turn, reply in pairwise(turns)
            if reply.first - turn.last <= _LONGEST_PAUSE
        }

    def ranked(self, profile: Profile, nearest_first: Iterable[Profile]) -> list[Profile]:
        """The nearest mention of each entity, the most salient entity first."""
        weights: dict[int, float] = defaultdict(float)
        nearest: dict[int, Profile] = {}
        for candidate, cues in self.described(profile, nearest_first):
            entity = id(self._state.entity(candidate))
            nearest.setdefault(entity, candidate)
            exponent = sum(_log_factors().get(cue, 0.0) * count for cue, count in cues.items())
            weights[entity] += math.exp(exponent) * (
                _THING_FACTOR if candidate.animate is False else 1
            )
        return [nearest[entity] for entity in sorted(weights, key=lambda key: -weights[key])]

    def described(
        self, profile: Profile, nearest_first: Iterable[Profile]
    ) -> Iterator[tuple[Profile, Cues]]:
        state, document = self._state, self._state.document
        use = _use(profile)
        subject, outer_subject = self._subjects_above(profile)
        answered = self._answers.get(profile)
        turn = None if profile.quote is None else self._turn_of[profile.quote]
        verb = self._verb(profile)
        is_reply = verb.startswith(("antwort", "erwider", "erwieder", "entgegn", "versetz"))
        is_order = verb.startswith(("soll", "muss", "möcht", "möge", "dürf", "durft"))
        last_subject = None
        for rank, other in zip(range(_MOST_MENTIONS), nearest_first, strict=False):
            clause = predicate_above(document, other.head)
            relation = "" if clause is None else document.parse[clause].relation
            if last_subject is None and other.role == SUBJECT and other.quote == profile.quote:
                last_subject = other
            holds = {
                f"{use}: the latest subject": other is last_subject,
                "antecedent in a subordinate clause": relation in ("acl", "advcl", "ccomp"),
                "speaks, and the antecedent is a subject": profile in self._speaks
                and other.role == SUBJECT,
                "replies, and the antecedent is a subject": is_reply and other.role == SUBJECT,
                "is ordered, and the antecedent is a subject": is_order
                and use == "subject"
                and other.role == SUBJECT,
                "would speak of itself": turn and state.together(other, turn.named_speaker),
                "would speak of its listener": turn and state.together(other, turn.named_addressee),
                "same word": other.mention.norm.lower() == profile.mention.norm.lower(),
                "entity has no noun": not state.entity(other).has_noun,
                "entity is neuter, and the pronoun need not be": state.entity(other).has_neuter_noun
                and len(profile.agreement) > 1
                and NEUTER in profile.agreement,
                f"{use}: antecedent is {other.role}": True,
                f"{use}: same sentence": other.sentence == profile.sentence,
                f"{use}: subject of its clause": other is subject,
                f"{use}: subject of the clause above": other is outer_subject,
                f"{use}: antecedent is a pronoun": other.kind == PRONOUN,
                f"determiner is {other.determiner}": other.kind != PRONOUN,
                "name": bool(other.names),
                "same kind of pronoun": _family(other) == _family(profile) != "",
                "agrees only by natural gender": len(other.agreement) > 1 and other.kind != PRONOUN,
                "entity is plural, and the pronoun need not be": len(profile.numbers) > 1
                and state.entity(other).agreement == {"plural"},
                "entity has one mention": len(state.entity(other).members) == 1,
                "another paragraph": document.paragraph_of[other.head]
                != document.paragraph_of[profile.head],
                "narration takes up speech": profile.quote is None and other.quote is not None,
                "speech takes up narration": profile.quote is not None and other.quote is None,
                "same speech": profile.quote is not None and other.quote == profile.quote,
                "would answer its own speech": answered
                and state.together(other, answered.named_speaker),
                "was spoken to last": answered and state.together(other, answered.named_addressee),
            }
            cues = {cue: 1.0 for cue, true in holds.items() if true}
            cues[f"{use}: mentions between, doubled"] = math.log2(1 + rank)
            cues["sentences between, doubled"] = math.log2(
                1 + abs(profile.sentence - other.sentence)
            )
            cues["size of the entity, doubled"] = math.log2(
                min(len(state.entity(other).members), 16)
            )
            yield other, cues

    def _verb(self, profile: Profile) -> str:
        document = self._state.document
        clause = predicate_above(document, profile.head)
        verb = None if clause is None else finite_verb(document, clause)
        return "" if verb is None else document.tokens[verb].norm.lower()

    def _subjects_above(self, profile: Profile) -> tuple[Profile | None, Profile | None]:
        document = self._state.document
        clause = predicate_above(document, profile.head)
        outer = None if clause is None else predicate_above(document, clause)
        own, above = (None if at is None else subject_of(document, at) for at in (clause, outer))
        return self._state.at(own), self._state.at(above)


def _use(profile: Profile) -> str:
    """*Er* carries the topic on, *der* and *dieser* change it, and *sein* looks to the subject."""
    if profile.pronoun in (DEMONSTRATIVE, RELATIVE):
        return DEMONSTRATIVE
    if profile.pronoun == POSSESSIVE:
        return POSSESSIVE
    return "subject" if profile.role == SUBJECT or profile.pronoun == "reflexive" else "object"


def _family(profile: Profile) -> str:
    pronoun = pronoun_of(profile.mention.norm)
    return pronoun.family if pronoun else ""
