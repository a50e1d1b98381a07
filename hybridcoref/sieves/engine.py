"""Runs the rules, one pass each, on whole entities."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from heapq import merge
from itertools import islice, takewhile

from hybridcoref.core.constraints import Constraints
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Evidence, Mention, Quote, Resolution
from hybridcoref.german.naming import named_entities
from hybridcoref.sieves.conditions import INDEXED, SHARED
from hybridcoref.sieves.mentions import find_mentions
from hybridcoref.sieves.profile import Profile
from hybridcoref.sieves.relations import RELATIONS
from hybridcoref.sieves.rules import SALIENT, Rule, RuleSet
from hybridcoref.sieves.salience import by_salience
from hybridcoref.sieves.speakers import attribute_speech
from hybridcoref.sieves.state import State

# Bounds the search of a rule without `within`, so that a novel takes linear time.
_MOST_CANDIDATES = 300
_NAMED, _INFERRED = 0.9, 0.5  # how far a speaker or addressee is to be trusted


class Sieves:
    """The rule-based resolver. Its documents must be parsed."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules, self._lists = rules.rules, rules.lists()

    def find_mentions(self, document: Document) -> list[Mention]:
        return find_mentions(document, self._lists)

    def resolve(self, document: Document, mentions: Iterable[Mention] | None = None) -> Resolution:
        return self.resolve_with_constraints(document, mentions)[0]

    def resolve_with_constraints(
        self, document: Document, mentions: Iterable[Mention] | None = None
    ) -> tuple[Resolution, Constraints]:
        found = self.find_mentions(document) if mentions is None else sorted(set(mentions))
        state = State(document, found, self._lists)
        for rule in self._rules:
            _Pass(rule, state).run()
        return _resolution(state), state.lone_traits


class _Pass:
    def __init__(self, rule: Rule, state: State) -> None:
        self._rule, self._state = rule, state
        antecedents = rule.antecedent.select(state.profiles, state.lists)
        self._antecedents = set(antecedents)
        self._related = RELATIONS[rule.relation](state) if rule.relation else None
        self._index_key = next((key for key in INDEXED if key in rule.same), None)
        self._index: dict[Hashable, list[Profile]] = defaultdict(list)
        for antecedent in antecedents:
            for key in self._keys(antecedent):
                self._index[key].append(antecedent)

    def run(self) -> None:
        rule, state = self._rule, self._state
        for profile in rule.mention.select(state.profiles, state.lists):
            if profile in state.linked and not rule.relink:
                continue
            candidates: Iterable[Profile] = (
                candidate
                for candidate in self._candidates(profile)
                if self._shares_all(profile, candidate) and not state.veto(profile, candidate)
            )
            if rule.prefer == SALIENT:
                candidates = by_salience(state, profile, candidates)
            # A mention that is in its antecedent's entity already got there from the other side.
            best = next((c for c in candidates if not state.together(profile, c)), None)
            if best is not None:
                state.link(profile, best, rule.name, rule.confidence)

    def _keys(self, profile: Profile) -> set[Hashable]:
        return set(SHARED[self._index_key](self._state, profile)) if self._index_key else {None}

    def _candidates(self, profile: Profile) -> Iterator[Profile]:
        """Those that the rule's relation leads to, or else the earlier mentions, nearest first."""
        reach = self._rule.within_sentences

        def in_reach(other: Profile) -> bool:
            return reach is None or abs(profile.sentence - other.sentence) <= reach

        if self._related is not None:
            related = self._related(profile)
            return (
                other
                for other in related
                if other and other in self._antecedents and in_reach(other)
            )
        earlier = [_before(self._index.get(key, []), profile) for key in self._keys(profile)]
        nearest_first = merge(*earlier, key=lambda other: other.mention, reverse=True)
        return islice(takewhile(in_reach, nearest_first), _MOST_CANDIDATES)

    def _shares_all(self, profile: Profile, other: Profile) -> bool:
        return all(
            not set(SHARED[key](self._state, profile)).isdisjoint(SHARED[key](self._state, other))
            for key in self._rule.same
        )


def _before(profiles: list[Profile], profile: Profile) -> Iterator[Profile]:
    stop = bisect_left(profiles, profile.mention, key=lambda other: other.mention)
    return (profiles[at] for at in range(stop - 1, -1, -1))


def _resolution(state: State) -> Resolution:
    entities = named_entities(state.groups())
    id_of = {mention: entity.id for entity in entities for mention in entity.mentions}
    turn_of = attribute_speech(state)
    quotes = []
    speakers: dict[int, dict[Mention | None, float]] = {}
    addressees: dict[int, dict[Mention | None, float]] = {}
    for number, quote in enumerate(state.quotes):
        turn = turn_of[number]
        speaker, addressee = (
            who.mention if who else None for who in (turn.speaker, turn.addressee)
        )
        speakers[quote.first] = {speaker: _NAMED if turn.named_speaker else _INFERRED}
        addressees[quote.first] = {addressee: _NAMED if turn.named_addressee else _INFERRED}
        ids = (id_of[who] if who else None for who in (speaker, addressee))
        quotes.append(Quote(quote.first, quote.last, *ids))
    antecedents: dict[Mention, dict[Mention | None, float]] = defaultdict(dict)
    for link in state.links:
        antecedents[link.mention][link.antecedent] = link.score
    evidence = Evidence(dict(antecedents), speakers, addressees)
    return Resolution(state.document, entities, quotes, state.links, evidence)
