"""The merger's input for one document, and the entities that it has built from it so far."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hybridcoref.core.choices import C2F, INCREMENTAL, SIEVES
from hybridcoref.core.resolution import Link, Mention, Quote, Resolution
from hybridcoref.entities import BAN, CAST, Character, Demands, Traits
from hybridcoref.german.declension import stem
from hybridcoref.german.function_words import PLURAL
from hybridcoref.mentions.main_names import MainNames, Name
from hybridcoref.mentions.profile import PERSONAL, POSSESSIVE, PRONOUN, Constraints, Profile

Candidates = Mapping[Mention | None, float]
# Such as a mention's character in a cast. Two values of one kind are never one entity.
Mark = tuple[str, Hashable]
_SIEVE_MATES, _NAMESAKES = 8, 12

RIVALS = "rival-names"
# The classes of mentions for which the merger has separate weights.
KINDS = ("name", "noun", "bound", "we", "first", "second", "third")


class Votes:
    """What the sieves and the networks say about one document, indexed for the merger.

    Args:
        networks: Each neural model's result for the sieves' mentions, less those it discarded.
            Without an incremental model, c2f stands in for it.
        sieves: The sieves' result. Its quotes count, since they find more than the networks.
        constraints: The mentions' profiles, and the traits that keep them apart.
        demands: What a user's rules and cast demand.
        predicted: Whether the mentions were predicted rather than given, so that some are wrong.
        vectors: The encoder's, [mentions, any width], in text order.
    """

    def __init__(
        self,
        networks: Mapping[str, Resolution],
        sieves: Resolution,
        constraints: Constraints,
        demands: Demands | None = None,
        predicted: bool = False,
        vectors: Any = None,
    ) -> None:
        self.c2f, self.sieves, self.constraints = networks[C2F], sieves, constraints
        self.incremental = networks.get(INCREMENTAL, self.c2f)
        self.parts = {**networks, SIEVES: sieves}
        self.demands, self.predicted = demands or Demands(), predicted
        self.document, self.mentions = sieves.document, sieves.mentions
        self.vectors = vectors
        self.profile_of = constraints.profile_of
        self.main_names = MainNames(self.profile_of.values())
        self.kind = {mention: _kind(profile) for mention, profile in self.profile_of.items()}
        # Of a noun or name: the stem of its last word, which is *Moor* in *der Graf von Moor*.
        self.stem = {
            mention: stem(self.document.tokens[profile.core[-1]].norm)
            for mention, profile in self.profile_of.items()
            if profile.core
        }
        self._place = {
            mention: place
            for entity in sieves.entities
            for place, mention in enumerate(entity.mentions)
        }
        self.namesakes: dict[Mention, list[Mention]] = {}
        bearers: dict[str, list[Mention]] = defaultdict(list)
        for mention, last_word in self.stem.items():
            words = dict.fromkeys([last_word, *self.profile_of[mention].names])
            self.namesakes[mention] = [m for word in words for m in bearers[word][-_NAMESAKES:]]
            for word in words:
                bearers[word].append(mention)
        self.sieve_links: dict[Mention, dict[Mention, Link]] = defaultdict(dict)
        for link in sieves.links:
            self.sieve_links[link.mention][link.antecedent] = link
            self.sieve_links[link.antecedent][link.mention] = link
        self.anaphors: dict[Mention, dict[Mention, float]] = defaultdict(dict)
        for anaphor, candidates in self.c2f.evidence.antecedents.items():
            for candidate, probability in candidates.items():
                if candidate is not None and probability > 0.05:
                    self.anaphors[candidate][anaphor] = probability
        self.voices: dict[tuple[int, str], list[Mention]] = defaultdict(list)
        for mention in self.mentions:
            if quote := self.quote_of(mention):
                self.voices[quote.first, self.kind[mention]].append(mention)
        self.speaks: dict[Mention, dict[int, float]] = defaultdict(dict)
        for first, candidates in self.c2f.evidence.speakers.items():
            for candidate, probability in candidates.items():
                if candidate is not None:
                    self.speaks[candidate][first] = probability
        self.partners: dict[Mention, list[Mention]] = defaultdict(list)
        for quote in sieves.quotes:
            speaker, addressee = self._speaker_and_addressee(quote)
            if speaker and addressee:
                self.partners[speaker].append(addressee)
                self.partners[addressee].append(speaker)

    def quote_of(self, mention: Mention) -> Quote | None:
        number = self.profile_of[mention].quote
        return None if number is None else self.sieves.quotes[number]

    def sieve_mates(self, mention: Mention) -> tuple[Mention, ...]:
        """The latest earlier mentions that the sieves put into this one's entity."""
        place = self._place[mention]
        return self.sieves.entity_of[mention].mentions[max(0, place - _SIEVE_MATES) : place]

    def marks(self, mention: Mention) -> set[Mark]:
        """What the user or the input says of it."""
        traits, character = self.constraints.lone_traits(mention), self.demands.cast.get(mention)
        marks: set[Mark] = {(BAN + name, side) for name, side in traits.bans}
        marks |= {("speaker", speaker) for speaker in traits.speakers}
        return marks | {(CAST, character)} if character else marks

    def roles(self, quote: Quote) -> list[Mention | None]:
        """Speaker and addressee: the quote's own *ich* and *du*, or else a part's likeliest."""
        sides = []
        for voice, role in (("first", "speakers"), ("second", "addressees")):
            parts = self.c2f.evidence, self.sieves.evidence
            told = (getattr(evidence, role).get(quote.first) for evidence in parts)
            likeliest = [max(chances, key=chances.get) for chances in told if chances]
            sides.append(next(iter([*self.voices[quote.first, voice], *likeliest]), None))
        return sides

    def _speaker_and_addressee(self, quote: Quote) -> list[Mention | None]:
        """Speaker and addressee: the quote's own *ich* and *du*, or those that c2f is sure of."""
        evidence = self.c2f.evidence
        sides = []
        for voice, pointers in (("first", evidence.speakers), ("second", evidence.addressees)):
            sure = [who for who, chance in pointers.get(quote.first, {}).items() if chance > 0.5]
            candidates = [*self.voices[quote.first, voice], *sure]
            sides.append(candidates[0] if candidates else None)
        return sides


def _kind(profile: Profile) -> str:
    if profile.kind != PRONOUN:
        return profile.kind
    if profile.pronoun not in (PERSONAL, POSSESSIVE):
        return "bound"
    if profile.person == 1:
        return "we" if profile.agreement == {PLURAL} else "first"
    return "second" if profile.person == 2 else "third"


@dataclass(frozen=True)
class Draft:
    """The merger's answer. The `binding` links are those that no chain may be cut at."""

    links: Sequence[Link]
    binding: Sequence[Link]
    antecedents: Mapping[Mention, Candidates]


@dataclass(eq=False, slots=True)
class Cluster:
    """An entity in the making. `origins` counts its mentions by each part's entity for them."""

    traits: Traits
    character: Character | None
    main_names: set[Name]
    rivals: set[Name]
    mentions: list[Mention]
    stems: Counter[str]
    names: Counter[str]
    kinds: Counter[str]
    agreements: Counter[frozenset[str]]
    origins: dict[str, Counter[int]]

    def before(self, mention: Mention) -> int:
        """How many of its mentions precede this one."""
        return bisect_left(self.mentions, mention)

    def veto(self, other: "Cluster") -> str | None:
        if self.character and other.character and self.character != other.character:
            return BAN + CAST
        veto = self.traits.veto(other.traits)
        is_rival = not self.rivals.isdisjoint(other.main_names)
        return RIVALS if is_rival and not (veto or "").startswith(BAN) else veto

    def bans(self, other: "Cluster") -> bool:
        """Whether a user's ban or cast keeps the two apart."""
        return (self.veto(other) or "").startswith(BAN)

    def disagreement(self, agreement: frozenset[str]) -> float:
        """The share of mentions that do not agree, so that one tagging error counts little."""
        clashes = sum(n for other, n in self.agreements.items() if other.isdisjoint(agreement))
        return clashes / len(self.mentions)

    def absorb(self, other: "Cluster") -> None:
        self.traits.absorb(other.traits)
        self.character = self.character or other.character
        self.main_names |= other.main_names
        self.rivals |= other.rivals
        for mention in other.mentions:
            insort(self.mentions, mention)
        self.stems.update(other.stems)
        self.names.update(other.names)
        self.kinds.update(other.kinds)
        self.agreements.update(other.agreements)
        for part, counts in self.origins.items():
            counts.update(other.origins[part])


class Clusters:
    """The entities that the merger has built so far. Every mention starts as one of its own."""

    def __init__(self, votes: Votes) -> None:
        self.of = {mention: _singleton(votes, mention) for mention in votes.mentions}
        voices = ((mention, singleton.traits.voice) for mention, singleton in self.of.items())
        self.voice_of = {mention: voice for mention, voice in voices if voice is not None}
        self._main_bearer: dict[str, Mention] = {}

    @property
    def all(self) -> list[Cluster]:
        return list(dict.fromkeys(self.of.values()))

    def main_bearer(self, word: str) -> Cluster | None:
        """The entity that bears this name or noun most often."""
        return self.of[self._main_bearer[word]] if word in self._main_bearer else None

    def join(self, one: Cluster, other: Cluster) -> None:
        small, large = sorted((one, other), key=lambda cluster: len(cluster.mentions))
        large.absorb(small)
        self.of.update(dict.fromkeys(small.mentions, large))
        for word in (*small.stems, *small.names):
            bearer = self.main_bearer(word)
            if bearer is None or _uses(large, word) > _uses(bearer, word):
                self._main_bearer[word] = large.mentions[0]


def _uses(cluster: Cluster, word: str) -> int:
    return max(cluster.stems[word], cluster.names[word])


def _singleton(votes: Votes, mention: Mention) -> Cluster:
    parts = {"c2f": votes.c2f, "incremental": votes.incremental, "sieves": votes.sieves}
    profile, name = votes.profile_of[mention], votes.main_names.of.get(mention)
    return Cluster(
        votes.constraints.lone_traits(mention),
        votes.demands.cast.get(mention),
        {name} if name else set(),
        set(votes.main_names.rivals(name)) if name else set(),
        [mention],
        Counter([votes.stem[mention]] if mention in votes.stem else []),
        Counter(profile.names),
        Counter([votes.kind[mention]]),
        Counter([profile.agreement]),
        {
            name: Counter([part.entity_of[mention].id] if mention in part.entity_of else [])
            for name, part in parts.items()
        },
    )
