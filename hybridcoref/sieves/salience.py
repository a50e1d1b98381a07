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

from hybridcoref.core.files import RESOURCES
from hybridcoref.german.function_words import NEUTER, PLURAL, pronoun_of
from hybridcoref.mentions.profile import (
    DEMONSTRATIVE,
    POSSESSIVE,
    PRONOUN,
    RELATIVE,
    SUBJECT,
    Profile,
)
from hybridcoref.parsing.clauses import finite_verb, predicate_above, subject_of
from hybridcoref.sieves.attribution import attributions_of
from hybridcoref.sieves.state import State

FACTORS_FILE = RESOURCES / "salience.json"
# The character scheme has no things to fit this on. It is a guess: people outweigh things.
_THING_FACTOR = 0.3
_MOST_MENTIONS = 30
_LONGEST_PAUSE = 25  # tokens between two turns of one exchange
_REPLIES = ("antwort", "erwider", "erwieder", "entgegn", "versetz")
_ORDERS = ("soll", "muss", "möcht", "möge", "dürf", "durft")

# For each cue, how often it applies: distances count by their logarithm.
Cues = dict[str, float]


@cache
def _log_factors() -> dict[str, float]:
    return {cue: math.log(factor) for cue, factor in json.loads(FACTORS_FILE.read_bytes()).items()}


class Salience:
    def __init__(self, state: State) -> None:
        self._state = state
        turns = attributions_of(state)
        self._attribution_of = {number: turn for turn in turns for number in turn.quotes}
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
        use, verb, above = _use(profile), self._verb(profile), self._subjects_above(profile)
        last_subject = None
        for rank, other in zip(range(_MOST_MENTIONS), nearest_first, strict=False):
            if last_subject is None and other.role == SUBJECT and other.quote == profile.quote:
                last_subject = other
            by_use = {
                f"antecedent is {other.role}": True,
                "antecedent is a pronoun": other.kind == PRONOUN,
                "same sentence": other.sentence == profile.sentence,
                "the latest subject": other is last_subject,
                "subject of its clause": other is above[0],
                "subject of the clause above": other is above[1],
                "mentions between, doubled": math.log2(1 + rank),
            }
            cues = {f"{use}: {cue}": count for cue, count in by_use.items()}
            cues |= self._place_cues(profile, other) | self._form_cues(profile, other)
            cues |= self._speech_cues(profile, other, verb)
            yield other, {cue: float(count) for cue, count in cues.items() if count}

    def _place_cues(self, profile: Profile, other: Profile) -> Cues:
        document = self._state.document
        clause, paragraph_of = predicate_above(document, other.head), document.paragraph_of
        relation = "" if clause is None else document.parse[clause].relation
        return {
            "antecedent in a subordinate clause": relation in ("acl", "advcl", "ccomp"),
            "another paragraph": paragraph_of[other.head] != paragraph_of[profile.head],
            "sentences between, doubled": math.log2(1 + abs(profile.sentence - other.sentence)),
        }

    def _form_cues(self, profile: Profile, other: Profile) -> Cues:
        entity, is_noun = self._state.entity(other), other.kind != PRONOUN
        may_be_neuter = len(profile.agreement) > 1 and NEUTER in profile.agreement
        picks_plural = len(profile.numbers) > 1 and entity.agreement == {PLURAL}
        return {
            f"determiner is {other.determiner}": is_noun,
            "name": bool(other.names),
            "same word": other.mention.norm.lower() == profile.mention.norm.lower(),
            "same kind of pronoun": _family(other) == _family(profile) != "",
            "agrees only by natural gender": is_noun and len(other.agreement) > 1,
            "entity is neuter, and the pronoun need not be": may_be_neuter
            and entity.has_neuter_noun,
            "entity is plural, and the pronoun need not be": picks_plural,
            "entity has no noun": not entity.has_noun,
            "entity has one mention": len(entity.members) == 1,
            "size of the entity, doubled": math.log2(min(len(entity.members), 16)),
        }

    def _speech_cues(self, profile: Profile, other: Profile, verb: str) -> Cues:
        together, is_quoted = self._state.together, profile.quote is not None
        cues: Cues = {
            "narration takes up speech": not is_quoted and other.quote is not None,
            "speech takes up narration": is_quoted and other.quote is None,
            "same speech": is_quoted and other.quote == profile.quote,
        }
        if other.role == SUBJECT:
            # Who replies, or is told what to do, is seldom the one who has just acted.
            is_ordered = verb.startswith(_ORDERS) and _use(profile) == "subject"
            cues["speaks, and the antecedent is a subject"] = profile in self._speaks
            cues["replies, and the antecedent is a subject"] = verb.startswith(_REPLIES)
            cues["is ordered, and the antecedent is a subject"] = is_ordered
        if profile.quote is not None:
            turn = self._attribution_of[profile.quote]
            cues["would speak of itself"] = together(other, turn.named_speaker)
            cues["would speak of its listener"] = together(other, turn.named_addressee)
        if answered := self._answers.get(profile):
            cues["would answer its own speech"] = together(other, answered.named_speaker)
            cues["was spoken to last"] = together(other, answered.named_addressee)
        return cues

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
