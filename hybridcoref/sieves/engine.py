"""The rule-based resolver: finds mentions, runs the passes, and attributes the speech."""

from collections import defaultdict
from collections.abc import Iterable

from hybridcoref.core.constraints import Constraints
from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Evidence, Mention, Quote, Resolution
from hybridcoref.german.naming import named_entities
from hybridcoref.sieves.mentions import MentionFinder
from hybridcoref.sieves.passes import Pass, Watcher
from hybridcoref.sieves.rules import RuleSet
from hybridcoref.sieves.speakers import attribute_speech
from hybridcoref.sieves.state import State

_NAMED, _INFERRED = 0.9, 0.5  # how far a speaker or addressee is to be trusted

Candidates = dict[Mention | None, float]


class Sieves:
    """Its documents must be parsed."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules

    def find_mentions(self, document: Document) -> list[Mention]:
        return MentionFinder(document, self.rules).mentions

    def resolve(self, document: Document, mentions: Iterable[Mention] | None = None) -> Resolution:
        keep_singletons = mentions is not None or self.rules.mentions.singletons
        return resolution_of(self.run(document, mentions), keep_singletons)

    def resolve_with_constraints(
        self, document: Document, mentions: Iterable[Mention] | None = None
    ) -> tuple[Resolution, Constraints]:
        state = self.run(document, mentions)
        return resolution_of(state, keep_singletons=True), state.lone_traits

    def run(
        self,
        document: Document,
        mentions: Iterable[Mention] | None = None,
        watch: Watcher | None = None,
    ) -> State:
        found = self.find_mentions(document) if mentions is None else sorted(set(mentions))
        state = State(document, found, self.rules)
        for rule in self.rules.rules:
            if not rule.forbid:
                Pass(rule, state).run(watch)
        return state


def resolution_of(state: State, keep_singletons: bool) -> Resolution:
    turn_of = attribute_speech(state)
    speaking = {turn.speaker.mention for turn in turn_of.values() if turn.speaker}
    entities = named_entities(
        group
        for group in state.groups()
        if keep_singletons or len(group) > 1 or group[0] in speaking
    )
    id_of = {mention: entity.id for entity in entities for mention in entity.mentions}
    quotes = []
    speakers: dict[int, Candidates] = {}
    addressees: dict[int, Candidates] = {}
    for number, speech in enumerate(state.speeches):
        turn, first = turn_of[number], speech.quote.first
        speaker, addressee = (
            who.mention if who else None for who in (turn.speaker, turn.addressee)
        )
        speakers[first] = {speaker: _NAMED if turn.named_speaker else _INFERRED}
        addressees[first] = {addressee: _NAMED if turn.named_addressee else _INFERRED}
        ids = (id_of.get(who) if who else None for who in (speaker, addressee))
        quotes.append(Quote(first, speech.quote.last, *ids))
    antecedents: dict[Mention, Candidates] = defaultdict(dict)
    for link in state.links:
        antecedents[link.mention][link.antecedent] = link.score
    evidence = Evidence(dict(antecedents), speakers, addressees)
    return Resolution(state.document, entities, quotes, state.links, evidence)
