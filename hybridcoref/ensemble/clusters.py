"""The entities that the merger has built so far. Every mention starts as one of its own."""

from bisect import bisect_left, insort
from collections import Counter
from dataclasses import dataclass

from hybridcoref.core.constraints import BAN, CAST, Character, Traits
from hybridcoref.core.resolution import Mention
from hybridcoref.ensemble.votes import Votes
from hybridcoref.german.pronouns import ANY, pronoun_of, tagged_agreement
from hybridcoref.mentions.main_names import Name

RIVALS = "rival-names"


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
