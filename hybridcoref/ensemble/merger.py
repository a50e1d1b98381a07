"""The merger's weights, its file, and its decisions."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from hybridcoref.core.errors import ModelError
from hybridcoref.core.files import read_model_json, write_whole
from hybridcoref.core.grouping import best_spans
from hybridcoref.core.resolution import Evidence, Link, Mention, Quote, Resolution
from hybridcoref.ensemble import links, spans, speech
from hybridcoref.ensemble.clusters import Cluster, Clusters
from hybridcoref.ensemble.linear import Weights, probabilities
from hybridcoref.ensemble.links import Options, link_options
from hybridcoref.ensemble.votes import Votes
from hybridcoref.german.naming import named_entities

FORMAT_VERSION = 1
SOURCE = "merger"

Watcher = Callable[[Mention, Options], None]


@dataclass(frozen=True)
class Merger:
    """With the default weights, it decides as the network does."""

    span_weights: Weights = field(default_factory=lambda: spans.PRIOR)
    link_weights: Weights = field(default_factory=lambda: links.PRIOR)
    role_weights: Weights = field(default_factory=lambda: speech.PRIOR)
    mention_threshold: float = 0.5
    # The odds of a new entity are multiplied by this.
    new_entity_odds: float = 1.0

    @classmethod
    def load(cls, file: Path) -> Self:
        stored = read_model_json(file, FORMAT_VERSION)
        values = {}
        for name, default in asdict(cls()).items():
            value = stored.get(name)
            numbers = list(value.values()) if isinstance(value, dict) else [value]
            same_shape = isinstance(value, dict) == isinstance(default, dict)
            if not same_shape or not all(isinstance(number, int | float) for number in numbers):
                raise ModelError(f"{file}: not a merger, or damaged: {name} is missing or wrong")
            values[name] = value
        return cls(**values)  # type: ignore[arg-type]

    def save(self, file: Path) -> None:
        content = {"format_version": FORMAT_VERSION} | asdict(self)
        write_whole(file, json.dumps(content, indent=1) + "\n")

    def choose_mentions(
        self, proposals: Mapping[Mention, float], by_rules: Collection[Mention]
    ) -> list[Mention]:
        likelihoods = {
            span: probabilities(self.span_weights, [features, {}])[0]
            for span, features in spans.span_features(proposals, by_rules).items()
        }
        return best_spans(likelihoods, self.mention_threshold)

    def merge(self, votes: Votes) -> Resolution:
        clusters, antecedents, found_links = self.cluster(votes)
        entities = named_entities(cluster.mentions for cluster in clusters.all)
        id_of = {clusters.of[entity.mentions[0]]: entity.id for entity in entities}
        quotes = []
        for quote in votes.sieves.quotes:
            speaker = self._likeliest(speech.role_options(votes, clusters, quote, speech.SPEAKER))
            listeners = speech.role_options(votes, clusters, quote, speech.ADDRESSEE)
            if speaker is not None:
                listeners.pop(speaker, None)
            ids = (id_of[who] if who else None for who in (speaker, self._likeliest(listeners)))
            quotes.append(Quote(quote.first, quote.last, *ids))
        return Resolution(votes.document, entities, quotes, found_links, Evidence(antecedents))

    def cluster(
        self, votes: Votes, watch: Watcher | None = None
    ) -> tuple[Clusters, dict[Mention, dict[Mention | None, float]], list[Link]]:
        """In text order, each mention joins its likeliest entity. `watch` sees every choice."""
        clusters, antecedents, found_links = Clusters(votes), {}, []
        for mention in votes.mentions:
            options = link_options(votes, clusters, mention)
            if watch:
                watch(mention, options)
            likelihoods = probabilities(self.link_weights, list(options.values()))
            chances = dict(zip(options, likelihoods, strict=True))
            best = max(chances, key=lambda c: chances[c] * (1 if c else self.new_entity_odds))
            antecedents[mention] = {
                _antecedent(votes, clusters, mention, cluster) if cluster else None: chance
                for cluster, chance in chances.items()
            }
            if best is not None:
                antecedent = _antecedent(votes, clusters, mention, best)
                found_links.append(Link(mention, antecedent, SOURCE, chances[best]))
            clusters.add(mention, best)
        return clusters, antecedents, found_links

    def _likeliest(self, options: Options) -> Cluster | None:
        chances = probabilities(self.role_weights, list(options.values()))
        return list(options)[chances.index(max(chances))]


def _antecedent(votes: Votes, clusters: Clusters, mention: Mention, cluster: Cluster) -> Mention:
    """The member that a part pointed at, or else the latest one."""
    pointed = dict(votes.network.evidence.antecedents[mention])
    pointed.update(votes.sieve_links[mention].items())
    members = [other for other in pointed if other and clusters.of.get(other) is cluster]
    return max(members, key=pointed.__getitem__, default=cluster.mentions[-1])
