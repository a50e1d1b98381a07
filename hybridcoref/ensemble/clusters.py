"""The entities that the merger has built so far."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from hybridcoref.core.constraints import Traits
from hybridcoref.core.resolution import Mention
from hybridcoref.ensemble.votes import Votes
from hybridcoref.german.pronouns import ANY, pronoun_of, tagged_agreement


@dataclass(eq=False)
class Cluster:
    traits: Traits
    mentions: list[Mention] = field(default_factory=list)
    stems: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    agreements: Counter[frozenset[str]] = field(default_factory=Counter)

    def disagreement(self, agreement: frozenset[str]) -> float:
        """The share of mentions that do not agree. One slip of the tagger weighs little so."""
        clashes = sum(n for other, n in self.agreements.items() if other.isdisjoint(agreement))
        return clashes / len(self.mentions)


class Clusters:
    def __init__(self, votes: Votes) -> None:
        self._votes = votes
        self.of: dict[Mention, Cluster] = {}
        self.all: list[Cluster] = []
        self.with_stem: dict[str, list[Cluster]] = defaultdict(list)

    def add(self, mention: Mention, cluster: Cluster | None) -> None:
        traits = self._votes.constraints(mention)
        if cluster is None:
            cluster = Cluster(traits)
            self.all.append(cluster)
        else:
            cluster.traits.absorb(traits)
        self.of[mention] = cluster
        cluster.mentions.append(mention)
        cluster.kinds[self._votes.kind[mention]] += 1
        cluster.agreements[agreement_of(mention)] += 1
        if self._votes.kind[mention] in ("name", "noun"):
            stem = self._votes.stem[mention]
            if not cluster.stems[stem]:
                self.with_stem[stem].append(cluster)
            cluster.stems[stem] += 1


def agreement_of(mention: Mention) -> frozenset[str]:
    if pronoun := pronoun_of(mention.norm):
        return pronoun.agreement
    tagged = tagged_agreement(mention.document.parse[mention.head])
    return frozenset({tagged}) if tagged else ANY
