"""One document on its way through the sieves."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Link, Mention
from hybridcoref.mentions.profile import NOUN, Profile
from hybridcoref.sieves.constraints import EntityTraits, disjoint_pairs, firm_pairs, voice_of
from hybridcoref.sieves.rules import RuleSet
from hybridcoref.speech.quotes import find_speech


def noun_of(profile: Profile) -> str:
    """The listed word that a mention's noun is or ends in, or else the noun's own stem."""
    return profile.compound_head or profile.keys[1]


class State:
    """Every mention starts as an entity of its own. The `mentions` must be in text order."""

    def __init__(self, document: Document, mentions: Sequence[Mention], rules: RuleSet) -> None:
        self.document, self.lexicon, self._rules = document, rules.lexicon, rules
        self.mentions = mentions
        self.speeches = find_speech(document, self.lexicon)
        self.profiles = rules.profiles(document, mentions)
        self.profile_of = {profile.mention: profile for profile in self.profiles}
        self.links: list[Link] = []
        self.linked: dict[Profile, Link] = {}
        widest_first = sorted(self.profiles, key=lambda p: p.mention.first - p.mention.last)
        self._at_token = {
            index: profile for profile in widest_first for index in profile.mention.indices
        } | {profile.head: profile for profile in widest_first}
        self._disjoint = disjoint_pairs(self.profiles, self._at_token)
        self._firmly_disjoint: dict[Profile, set[Profile]] = defaultdict(set)
        for _, one, other in firm_pairs(self.profiles, self.lexicon, rules.disabled_vetoes):
            self._firmly_disjoint[one].add(other)
            self._firmly_disjoint[other].add(one)
        self._bans = [rule for rule in rules.rules if rule.forbid]
        self._entity_of = {profile: self.lone_traits(profile.mention) for profile in self.profiles}

    @cached_property
    def specific_nouns(self) -> set[str]:
        """This text's nouns for characters, less those whose compounds are someone else.

        A *Hauptmann* is not *der Mann*, a *Großvater* no *Vater*, and a *Gastgeber* no *Eber*.
        """
        lists = [self.lexicon[name] for name in ("general", "family", "animals")]
        nouns = {noun_of(p) for p in self.profiles if p.kind == NOUN and p.animate is not False}
        return {noun for noun in nouns if not any(words.has([noun]) for words in lists)}

    def lone_traits(self, mention: Mention) -> EntityTraits:
        profile = self.profile_of[mention]
        traits = EntityTraits.of(profile)
        traits.disjoint, traits.disabled = set(self._disjoint[profile]), self._rules.disabled_vetoes
        traits.firmly_disjoint = set(self._firmly_disjoint.get(profile, ()))
        if "binding" not in traits.disabled:
            traits.voice = voice_of(profile, self.speeches)
            traits.speakers = {traits.voice} if isinstance(traits.voice, str) else set()
        traits.bans = {
            (ban.name, side)
            for ban in self._bans
            for side, pattern in ((True, ban.mention), (False, ban.antecedent))
            if pattern.objection(profile, self.lexicon) is None
        }
        return traits

    def at(self, token: int | None) -> Profile | None:
        """The mention that a token heads, or else the narrowest one around it."""
        return None if token is None else self._at_token.get(token)

    def entity(self, profile: Profile) -> EntityTraits:
        return self._entity_of[profile]

    def together(self, a: Profile | None, b: Profile | None) -> bool:
        return a is not None and b is not None and self.entity(a) is self.entity(b)

    def veto(self, a: Profile, b: Profile) -> str | None:
        return None if self.together(a, b) else self.entity(a).veto(self.entity(b))

    def link(self, mention: Profile, antecedent: Profile, source: str, score: float) -> None:
        self.links.append(Link(mention.mention, antecedent.mention, source, score))
        self.linked.setdefault(mention, self.links[-1])
        entities = self.entity(mention), self.entity(antecedent)
        small, large = sorted(entities, key=lambda entity: len(entity.members))
        large.absorb(small)
        self._entity_of.update(dict.fromkeys(small.members, large))

    def groups(self) -> list[list[Mention]]:
        entities = {id(entity): entity for entity in self._entity_of.values()}
        return [[profile.mention for profile in entity.members] for entity in entities.values()]
