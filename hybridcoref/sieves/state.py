"""One document on its way through the sieves."""

from collections.abc import Sequence

from hybridcoref.core.document import Document
from hybridcoref.core.resolution import Link, Mention, Quote
from hybridcoref.sieves.profile import Profile
from hybridcoref.sieves.profiling import profiles_of
from hybridcoref.sieves.vetoes import EntityTraits, disjoint_pairs
from hybridcoref.sieves.words import Lists
from hybridcoref.syntax.quotes import find_quotes


class State:
    """Every mention starts as an entity of its own."""

    def __init__(self, document: Document, mentions: Sequence[Mention], lists: Lists) -> None:
        self.document, self.lists = document, lists
        self.quotes: list[Quote] = find_quotes(document)
        self.profiles = profiles_of(document, mentions, self.quotes, lists)
        self.links: list[Link] = []
        self.linked: set[Profile] = set()
        self._profile_of = {profile.mention: profile for profile in self.profiles}
        self._disjoint = disjoint_pairs(self.profiles)
        self._entity_of = {profile: self.lone_traits(profile.mention) for profile in self.profiles}
        self._at_token = {
            index: profile for profile in self.profiles for index in profile.mention.indices
        } | {profile.head: profile for profile in self.profiles}

    def lone_traits(self, mention: Mention) -> EntityTraits:
        profile = self._profile_of[mention]
        return EntityTraits.of(profile, self._disjoint[profile])

    def at(self, token: int | None) -> Profile | None:
        """The mention that covers a token."""
        return None if token is None else self._at_token.get(token)

    def entity(self, profile: Profile) -> EntityTraits:
        return self._entity_of[profile]

    def together(self, a: Profile | None, b: Profile | None) -> bool:
        return a is not None and b is not None and self.entity(a) is self.entity(b)

    def veto(self, a: Profile, b: Profile) -> str | None:
        return None if self.together(a, b) else self.entity(a).veto(self.entity(b))

    def link(self, mention: Profile, antecedent: Profile, source: str, score: float) -> None:
        self.linked.add(mention)
        self.links.append(Link(mention.mention, antecedent.mention, source, score))
        entities = self.entity(mention), self.entity(antecedent)
        small, large = sorted(entities, key=lambda entity: len(entity.members))
        large.absorb(small)
        self._entity_of.update(dict.fromkeys(small.members, large))

    def groups(self) -> list[list[Mention]]:
        entities = {id(entity): entity for entity in self._entity_of.values()}
        return [[profile.mention for profile in entity.members] for entity in entities.values()]
