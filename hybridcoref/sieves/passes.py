"""One rule's pass over a document, with the keys that it can compare and its relations."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cached_property
from heapq import merge
from itertools import groupby, islice, takewhile

from hybridcoref.german.lexicon import endings_of
from hybridcoref.mentions.profile import PREDICATE, PRONOUN, Profile
from hybridcoref.mentions.pronouns import relative_head
from hybridcoref.parsing.clauses import is_coordinated, predicate_above, subject_of
from hybridcoref.sieves.attribution import Attribution, attribute_speech
from hybridcoref.sieves.constraints import describe_veto
from hybridcoref.sieves.rules import SALIENT, Rule
from hybridcoref.sieves.salience import Salience
from hybridcoref.sieves.state import State, noun_of

# Made once for each pass, so that it can work out what it needs from the entities so far.
Finder = Callable[[Profile], Iterable[Profile | None]]
Relation = Callable[[State], Finder]

# Bounds a search that finds nothing, so that a novel takes linear time.
_MOST_CANDIDATES = 1000

Watcher = Callable[["Pass", Profile], None]


def _owner(state: State, profile: Profile) -> list[int]:
    owner = state.at(profile.owner)
    return [id(state.entity(owner))] if owner else []


def _synonyms(state: State, profile: Profile) -> list[str]:
    return [entry for entry, _ in state.lexicon["synonyms"].sets_of(profile.keys)]


def _compound_heads(state: State, profile: Profile) -> list[str]:
    """Its noun, and then the shorter ones of this text that it ends in."""
    noun = noun_of(profile)
    endings = endings_of(noun) if profile.animate is not False else ()
    return [noun, *(ending for ending in endings if ending in state.specific_nouns)]


# The keys of `same` and `different`. Two mentions are the same in one if they share any value.
SHARED: dict[str, Callable[[State, Profile], Collection[Hashable]]] = {
    "full-name": lambda _, profile: [profile.names] if profile.names else [],
    "name": lambda _, profile: profile.names,
    "nickname": lambda _, profile: profile.plain_names,
    "head": lambda _, profile: profile.keys,
    "compound-head": _compound_heads,
    "synonym": _synonyms,
    "modifier": lambda _, profile: profile.contrasts,
    "conjuncts": lambda _, profile: [profile.conjuncts] if profile.conjuncts else [],
    "speaker": lambda _, profile: [profile.speaker] if profile.speaker else [],
    "quote": lambda _, profile: [profile.quote],
    "owner": _owner,
    "person": lambda _, profile: [profile.person],
    "number": lambda _, profile: profile.numbers,
    "gender": lambda _, profile: profile.agreement,
}
# Those that narrow a search, best first. None of them changes while a rule runs.
INDEXED = tuple(SHARED)[: tuple(SHARED).index("owner")]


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


def _by_attribution(choose: Callable[[Attribution], Iterable[Profile | None]]) -> Relation:
    def relation(state: State) -> Finder:
        attribution_of = attribute_speech(state)
        return lambda profile: (
            [] if profile.quote is None else choose(attribution_of[profile.quote])
        )

    return relation


RELATIONS: dict[str, Relation] = {
    "apposition": _apposition,
    "predicate": _predicate,
    "clause-subject": _clause_subject,
    "relative-head": _relative_head,
    "named-speaker": _by_attribution(lambda turn: [turn.named_speaker]),
    "named-addressee": _by_attribution(lambda turn: [*turn.vocatives, turn.named_addressee]),
    "speaker": _by_attribution(lambda turn: [turn.speaker]),
    "addressee": _by_attribution(lambda turn: [turn.addressee]),
}


class Pass:
    """One rule applied to each mention that fits it, in text order."""

    def __init__(self, rule: Rule, state: State) -> None:
        self.rule, self.state = rule, state
        antecedents = rule.antecedent.select(state.profiles, state.lexicon)
        self._antecedents = set(antecedents)
        self._related = RELATIONS[rule.relation](state) if rule.relation else None
        self._index_key = next((key for key in INDEXED if key in rule.same), None)
        self._index: dict[Hashable, list[Profile]] = defaultdict(list)
        for antecedent in antecedents:
            for key in self._keys(antecedent):
                self._index[key].append(antecedent)

    @cached_property
    def salience(self) -> Salience:
        return Salience(self.state)

    def run(self, watch: Watcher | None = None) -> None:
        """`watch` sees each mention that fits the rule, just before its turn."""
        rule, state = self.rule, self.state
        for profile in rule.mention.select(state.profiles, state.lexicon):
            if watch:
                watch(self, profile)
            if (best := self._choose(profile)) is not None:
                state.link(profile, best, rule.name, rule.confidence)

    def objection(self, profile: Profile, other: Profile) -> str:
        """Why the rule does not link these two now, given that the first fits its `mention`."""
        rule, state = self.rule, self.state
        if failed := rule.antecedent.objection(other, state.lexicon):
            return f"for {other.mention.text!r}, {failed}"
        if self._related is not None and other not in self._related(profile):
            return f"the relation {rule.relation} does not lead to it"
        if mismatch := self._mismatch(profile, other):
            return mismatch
        if not self._in_reach(profile, other):
            distance = abs(profile.sentence - other.sentence)
            return f"they are {distance} sentences apart, more than {rule.within_sentences}"
        if veto := state.veto(profile, other):
            return describe_veto(veto)
        if not rule.relink and (link := state.linked.get(profile)):
            return f"{link.source} had linked the mention to {link.antecedent.text!r} already"
        best = self._choose(profile)
        return f"it preferred {best.mention.text!r}" if best else "too many mentions lie between"

    def allowed(self, profile: Profile) -> Iterator[Profile]:
        """The antecedents that meet all conditions and no veto."""
        for other in self._candidates(profile):
            if not self._mismatch(profile, other) and not self.state.veto(profile, other):
                yield other

    def _choose(self, profile: Profile) -> Profile | None:
        state = self.state
        if profile in state.linked and not self.rule.relink:
            return None
        candidates: Iterable[Profile] = self.allowed(profile)
        if self.rule.prefer == SALIENT:
            candidates = self.salience.ranked(profile, candidates)
        for candidate in candidates:
            if not state.together(profile, candidate):
                return candidate
            # A second link would look for a second bearer of the name.
            if self.rule.relink:
                break
        return None

    def _keys(self, profile: Profile) -> set[Hashable]:
        return set(SHARED[self._index_key](self.state, profile)) if self._index_key else {None}

    def _candidates(self, profile: Profile) -> Iterator[Profile]:
        """Those that the rule's relation leads to, or else the earlier mentions, nearest first."""
        if self._related is not None:
            return (
                other
                for other in self._related(profile)
                if other and other in self._antecedents and self._in_reach(profile, other)
            )
        earlier = [_before(self._index.get(key, []), profile) for key in self._keys(profile)]
        merged = merge(*earlier, key=lambda other: other.mention, reverse=True)
        nearest_first = (other for other, _ in groupby(merged))
        near = takewhile(lambda other: self._in_reach(profile, other), nearest_first)
        return islice(near, _MOST_CANDIDATES)

    def _in_reach(self, profile: Profile, other: Profile) -> bool:
        reach = self.rule.within_sentences
        return reach is None or abs(profile.sentence - other.sentence) <= reach

    def _mismatch(self, profile: Profile, other: Profile) -> str | None:
        for key in self.rule.same:
            if not self._share(key, profile, other):
                return f"they do not have the same {key}"
        for key in self.rule.different:
            if self._share(key, profile, other):
                return f"they have the same {key}"
        return None

    def _share(self, key: str, profile: Profile, other: Profile) -> bool:
        # A synonym is another word. What repeats a word is for the rules on heads to judge.
        if key == "synonym" and not set(profile.keys).isdisjoint(other.keys):
            return False
        ours, theirs = SHARED[key](self.state, profile), SHARED[key](self.state, other)
        if key == "compound-head":  # a *Leinweber* is a *Weber*, but need be no *Tuchweber*
            return noun_of(profile) in theirs or noun_of(other) in ours
        return not set(ours).isdisjoint(theirs)


def _before(profiles: list[Profile], profile: Profile) -> Iterator[Profile]:
    stop = bisect_left(profiles, profile.mention, key=lambda other: other.mention)
    return (profiles[at] for at in range(stop - 1, -1, -1))
