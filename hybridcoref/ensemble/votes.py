"""The merger's input for one document, and the entities that it has built from it so far."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from hybridcoref.core.choices import C2F, INCREMENTAL, SIEVES
from hybridcoref.core.constraints import BAN, CAST, Character, Constraints, Demands, Traits
from hybridcoref.core.resolution import Link, Mention, Quote, Resolution
from hybridcoref.german.declension import PARTICLES, stem
from hybridcoref.german.pronouns import ANY, is_capital_midway, pronoun_of, tagged_agreement
from hybridcoref.mentions.main_names import MainNames, Name
from hybridcoref.speech.quotes import innermost_quotes

Candidates = Mapping[Mention | None, float]
NOMINAL = ("name", "noun")
_SIEVE_MATES, _NAMESAKES = 8, 12

RIVALS = "rival-names"


class Votes:
    """All resolutions are over the sieves' mentions, less those that a model discarded.

    The sieves find more quotes than the networks. Without an incremental model, c2f stands in.
    """

    def __init__(
        self,
        networks: Mapping[str, Resolution],
        sieves: Resolution,
        constraints: Constraints,
        demands: Demands | None = None,
        found: bool = False,
    ) -> None:
        self.network, self.sieves, self.constraints = networks[C2F], sieves, constraints
        self.incremental = networks.get(INCREMENTAL, self.network)
        self.parts = {**networks, SIEVES: sieves}
        self.demands, self.found = demands or Demands(), found
        self.document, self.mentions = sieves.document, sieves.mentions
        self.main_names = MainNames(self.mentions)
        self.kind = {mention: _kind(mention) for mention in self.mentions}
        nominal = [mention for mention in self.mentions if self.kind[mention] in NOMINAL]
        self.stem = {mention: _stem(mention) for mention in nominal}
        self.names = {mention: _names(mention) for mention in nominal}
        self._quote_numbers = innermost_quotes(self.document, list(sieves.quotes))
        self._place = {
            mention: place
            for entity in sieves.entities
            for place, mention in enumerate(entity.mentions)
        }
        self.namesakes: dict[Mention, list[Mention]] = {}
        bearers: dict[str, list[Mention]] = defaultdict(list)
        for mention in nominal:
            words = dict.fromkeys([self.stem[mention], *self.names[mention]])
            self.namesakes[mention] = [m for word in words for m in bearers[word][-_NAMESAKES:]]
            for word in words:
                bearers[word].append(mention)
        self.sieve_links: dict[Mention, dict[Mention, Link]] = defaultdict(dict)
        for link in sieves.links:
            self.sieve_links[link.mention][link.antecedent] = link
            self.sieve_links[link.antecedent][link.mention] = link
        self.anaphors: dict[Mention, dict[Mention, float]] = defaultdict(dict)
        for anaphor, candidates in self.network.evidence.antecedents.items():
            for candidate, probability in candidates.items():
                if candidate is not None and probability > 0.05:
                    self.anaphors[candidate][anaphor] = probability
        self.voices: dict[tuple[int, str], list[Mention]] = defaultdict(list)
        for mention in self.mentions:
            if quote := self.quote_of(mention):
                self.voices[quote.first, self.kind[mention]].append(mention)
        self.speaks: dict[Mention, dict[int, float]] = defaultdict(dict)
        for first, candidates in self.network.evidence.speakers.items():
            for candidate, probability in candidates.items():
                if candidate is not None:
                    self.speaks[candidate][first] = probability
        self.partners: dict[Mention, list[Mention]] = defaultdict(list)
        for quote in sieves.quotes:
            speaker, addressee = self._talking(quote)
            if speaker and addressee:
                self.partners[speaker].append(addressee)
                self.partners[addressee].append(speaker)

    def quote_of(self, mention: Mention) -> Quote | None:
        number = self._quote_numbers[mention.first]
        return None if number is None else self.sieves.quotes[number]

    def sieve_mates(self, mention: Mention) -> tuple[Mention, ...]:
        """The latest earlier mentions that the sieves put into this one's entity."""
        place = self._place[mention]
        return self.sieves.entity_of[mention].mentions[max(0, place - _SIEVE_MATES) : place]

    def _talking(self, quote: Quote) -> list[Mention | None]:
        """Speaker and addressee: the quote's own *ich* and *du*, or those that c2f is sure of."""
        evidence = self.network.evidence
        sides = []
        for voice, pointers in (("first", evidence.speakers), ("second", evidence.addressees)):
            sure = [who for who, chance in pointers.get(quote.first, {}).items() if chance > 0.5]
            sides.append([*self.voices[quote.first, voice], *sure, None][0])
        return sides


def _kind(mention: Mention) -> str:
    document = mention.document
    pronoun = pronoun_of(mention.norm)
    if pronoun is None:
        return "name" if _names(mention) else "noun"
    if pronoun.kind in ("reflexive", "demonstrative"):
        return "bound"
    if pronoun.family == "wir":
        return "we"
    if pronoun.person == 1:
        return "first"
    is_polite = is_capital_midway(document, mention.first)
    return "second" if pronoun.person == 2 or is_polite else "third"


def _core(mention: Mention) -> list[int]:
    """The head with the names that follow it: *dem [Herrn von Walde] aus Wien*."""
    document, head = mention.document, mention.head
    run = [head]
    for index in range(head + 1, mention.last + 1):
        word = document.tokens[index].norm
        if word[0].isupper():
            run.append(index)
        elif word not in PARTICLES:
            break
    return run


def _stem(mention: Mention) -> str:
    return stem(mention.document.tokens[_core(mention)[-1]].norm)


def _names(mention: Mention) -> tuple[str, ...]:
    document = mention.document
    proper = (
        at for at in _core(mention) if at > mention.head or document.parse[at].upos == "PROPN"
    )
    return tuple(stem(document.tokens[index].norm) for index in proper)


@dataclass(eq=False, slots=True)
class Cluster:
    """`origins` counts its mentions by the entity that each part has put them in."""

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
        """The share of mentions that do not agree. One slip of the tagger weighs little so."""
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
    def __init__(self, votes: Votes) -> None:
        self.of = {mention: _lone(votes, mention) for mention in votes.mentions}
        voices = ((mention, lone.traits.voice) for mention, lone in self.of.items())
        self.voice_of = {mention: voice for mention, voice in voices if voice is not None}
        self._chief: dict[str, Mention] = {}

    @property
    def all(self) -> list[Cluster]:
        return list(dict.fromkeys(self.of.values()))

    def chief(self, word: str) -> Cluster | None:
        """The entity that bears this name or noun most often."""
        return self.of[self._chief[word]] if word in self._chief else None

    def join(self, one: Cluster, other: Cluster) -> None:
        small, large = sorted((one, other), key=lambda cluster: len(cluster.mentions))
        large.absorb(small)
        self.of.update(dict.fromkeys(small.mentions, large))
        for word in (*small.stems, *small.names):
            if (chief := self.chief(word)) is None or _uses(large, word) > _uses(chief, word):
                self._chief[word] = large.mentions[0]


def _uses(cluster: Cluster, word: str) -> int:
    return max(cluster.stems[word], cluster.names[word])


def _lone(votes: Votes, mention: Mention) -> Cluster:
    parts = {"c2f": votes.network, "incremental": votes.incremental, "sieves": votes.sieves}
    name = votes.main_names.of.get(mention)
    return Cluster(
        votes.constraints(mention),
        votes.demands.cast.get(mention),
        {name} if name else set(),
        set(votes.main_names.rivals(name)) if name else set(),
        [mention],
        Counter([votes.stem[mention]] if mention in votes.stem else []),
        Counter(votes.names.get(mention, ())),
        Counter([votes.kind[mention]]),
        Counter([agreement_of(mention)]),
        {
            name: Counter([part.entity_of[mention].id] if mention in part.entity_of else [])
            for name, part in parts.items()
        },
    )


def agreement_of(mention: Mention) -> frozenset[str]:
    if pronoun := pronoun_of(mention.norm):
        return pronoun.agreement
    tagged = tagged_agreement(mention.document.parse[mention.head])
    return frozenset({tagged}) if tagged else ANY
