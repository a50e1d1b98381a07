"""The rule-based resolver, and what a user's own rules demand of the hybrid."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from hybridcoref.core.choices import PHRASES
from hybridcoref.core.document import Document
from hybridcoref.core.files import is_bundled
from hybridcoref.core.progress import RULES, in_stage
from hybridcoref.core.resolution import Evidence, Mention, Quote, Resolution
from hybridcoref.entities import Demands, named_entities
from hybridcoref.mentions.profile import PRONOUN, Constraints
from hybridcoref.mentions.profiling import is_double_name
from hybridcoref.parsing.clauses import is_speech_verb
from hybridcoref.sieves.attribution import (
    ACTS,
    GUESSED,
    IN_TURN,
    NAMED,
    attribute_speech,
    attributions_of,
)
from hybridcoref.sieves.detection import FalseNames, MentionFinder
from hybridcoref.sieves.passes import Pass, Watcher
from hybridcoref.sieves.rules import RuleSet
from hybridcoref.sieves.state import State
from hybridcoref.speech.indirect import find_reports
from hybridcoref.speech.quotes import find_speech

# How far a speaker or addressee is to be trusted, by how it was found.
_TRUST = {NAMED: 1.0, ACTS: 0.9, IN_TURN: 0.9, GUESSED: 0.4}

Candidates = dict[Mention | None, float]


class Sieves:
    """Finds the mentions of a parsed document, runs each rule's pass, and attributes speech."""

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
        return resolution_of(state, keep_singletons=True), state

    def run(
        self,
        document: Document,
        mentions: Iterable[Mention] | None = None,
        watch: Watcher | None = None,
    ) -> State:
        found = self.find_mentions(document) if mentions is None else sorted(set(mentions))
        state = State(document, found, self.rules)
        for rule in in_stage(RULES, self.rules.rules):
            if not rule.forbid:
                Pass(rule, state).run(watch)
        return state


def resolution_of(state: State, keep_singletons: bool) -> Resolution:
    attribution_of = attribute_speech(state)
    speaking = {turn.speaker.mention for turn in attribution_of.values() if turn.speaker}
    reported = (state.at(each.speaker) for each in find_reports(state.document, state.lexicon))
    speaking |= {profile.mention for profile in reported if profile}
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
        turn, first = attribution_of[number], speech.quote.first
        speaker, addressee = (
            who.mention if who else None for who in (turn.speaker, turn.addressee)
        )
        speakers[first] = {speaker: _TRUST[turn.reason]}
        addressees[first] = {addressee: _TRUST[turn.addressee_reason]}
        ids = (id_of.get(who) if who else None for who in (speaker, addressee))
        quotes.append(Quote(first, speech.quote.last, *ids))
    antecedents: dict[Mention, Candidates] = defaultdict(dict)
    for link in state.links:
        antecedents[link.mention][link.antecedent] = link.score
    evidence = Evidence(dict(antecedents), speakers, addressees)
    return Resolution(state.document, entities, quotes, state.links, evidence)


def demands_of(rules: RuleSet) -> Demands:
    """A rule of confidence 1 is hard. What the other built-in ones are worth has been learnt."""
    hard = {rule.name for rule in rules.rules if rule.confidence == 1}
    own = {rule.name for rule in rules.rules if not is_bundled(rule.file)}
    return Demands(frozenset(hard), frozenset(own - hard))


def mention_verdicts(
    sieves: Sieves, document: Document, by_rules: Collection[Mention], proposed: Collection[Mention]
) -> dict[Mention, bool]:
    """The spans that must be mentions, or must not: as names, by `words`, or for a hard link."""
    rules, things = sieves.rules, sieves.rules.mentions.scheme == PHRASES
    false_names = FalseNames(document, rules.lexicon, things)
    verdicts = {span: False for span in proposed if false_names.objection(span.first, span.last)}
    if not things:
        # The networks have hardly seen such names, and read each as a compound noun.
        verdicts |= {
            span: True
            for span in by_rules
            if any(is_double_name(document, at, rules.lexicon) for at in span.indices)
        }
    else:
        # The phrase model learns no singletons, and would leave *sagte ein Sprecher* to no one.
        verdicts |= dict.fromkeys(_speakers_among(sorted(by_rules), document, rules), True)
    for span in (*proposed, *by_rules) if rules.own_words else ():
        keys = rules.lexicon.stated_keys(document, span.head)
        own_keys = [key for key in keys if key in rules.own_words]
        stated = rules.lexicon.fact(own_keys, "mention")
        if stated == "false" or (stated and span in by_rules):
            verdicts[span] = stated == "true"
    hard = {
        r.name for r in rules.rules if r.confidence == 1 and not (r.forbid or is_bundled(r.file))
    }
    for link in sieves.run(document, sorted(by_rules)).links if hard else ():
        if link.source in hard:
            verdicts[link.mention] = verdicts[link.antecedent] = True
    return verdicts


def _speakers_among(mentions: list[Mention], document: Document, rules: RuleSet) -> list[Mention]:
    """The nouns and names that a verb of saying names as speakers."""
    reports = find_reports(document, rules.lexicon)
    if not reports and all(speech.turn for speech in find_speech(document, rules.lexicon)):
        return []
    state = State(document, mentions, rules)
    inquits = (turn.inquit for turn in attributions_of(state))
    speakers = [
        each.speaker
        for each in inquits
        if each and is_speech_verb(document, each.verb, rules.lexicon)
    ]
    speakers += [state.at(report.speaker) for report in reports]
    return [each.mention for each in speakers if each and each.kind != PRONOUN]


def broken_bans(
    sieves: Sieves, result: Resolution, named: Collection[Mention]
) -> Iterator[tuple[Mention, str]]:
    """For the entities of `named` mentions: one of these, and a ban that the entity breaks."""
    if not any(rule.forbid for rule in sieves.rules.rules):
        return
    state = State(result.document, result.mentions, sieves.rules)
    for mention in {result.entity_of[each].id: each for each in named}.values():
        sides: set[tuple[str, bool]] = set()
        broken = set()
        for member in result.entity_of[mention].mentions:
            own = state.lone_traits(member).bans
            broken |= {ban for ban, side in own if (ban, not side) in sides}
            sides |= own
        yield from ((mention, ban) for ban in sorted(broken))
