"""A mention's options, each described by features: to join one of the entities, or to start one."""

import heapq
import math
from collections import Counter, defaultdict

from hybridcoref.core.constraints import BAN
from hybridcoref.core.grouping import pooled
from hybridcoref.core.resolution import Mention
from hybridcoref.ensemble.clusters import Cluster, Clusters, agreement_of
from hybridcoref.ensemble.linear import Features, log_of
from hybridcoref.ensemble.votes import Votes
from hybridcoref.german.determiners import determiner_kind
from hybridcoref.german.names import share_compound_head

# With these weights the merger decides as the network does.
PRIOR = {"network": 1.0}
_FROM_NETWORK, _FROM_STEM = 5, 3

Options = dict[Cluster | None, Features]


def link_options(votes: Votes, clusters: Clusters, mention: Mention) -> Options:
    """`None` stands for a new entity."""
    kind, stem = votes.kind[mention], votes.stem[mention]
    network = pooled(votes.network.evidence.antecedents[mention], clusters.of)
    mates = [clusters.of[mate] for mate in votes.sieve_mates(mention)]
    namesakes = clusters.with_stem[stem] if kind in ("name", "noun") else []
    candidates = dict.fromkeys(
        [
            *heapq.nlargest(_FROM_NETWORK, network, key=network.__getitem__),
            *reversed(mates),
            *heapq.nlargest(_FROM_STEM, namesakes, key=lambda cluster: cluster.stems[stem]),
            *namesakes[-1:],
            None,
        ]
    )
    support = _support(votes, clusters, mention)
    traits, agreement = votes.constraints(mention), agreement_of(mention)
    options: Options = {}
    for cluster in candidates:
        if cluster is None:
            features = _new_features(votes, mention, bool(mates), bool(namesakes))
        else:
            veto = cluster.traits.veto(traits)
            if veto and veto.startswith(BAN):
                continue
            features = _entity_features(votes, mention, cluster) | support[cluster]
            features["disagrees"] = cluster.disagreement(agreement)
            if veto:
                features[f"veto={veto}"] = 1.0
            if mates:
                features["sieves: share"] = mates.count(cluster) / len(mates)
                features["sieves: nearest"] = float(mates[-1] is cluster)
        probability = network.get(cluster, 0.0)
        features["network probability"] = probability
        features["network: unseen"] = float(probability == 0)
        # Each kind of mention may trust each cue differently.
        by_kind = {f"{kind}: {name}": value for name, value in features.items() if value}
        by_kind[f"{kind}: network"] = log_of(probability) / 4
        options[cluster] = {"network": log_of(probability)} | features | by_kind
    return options


def _new_features(votes: Votes, mention: Mention, has_mates: bool, has_namesake: bool) -> Features:
    document = votes.document
    determiners = document.children(mention.head, "det")
    determiner = determiner_kind(document.tokens[determiners[0]].norm) if determiners else None
    return {
        "new": 1.0,
        "new, sieves agree": float(not has_mates),
        "new, stem is known": float(has_namesake),
        f"new, determiner={determiner}": 1.0,
        "new, quoted": float(votes.quote_of(mention) is not None),
    }


def _entity_features(votes: Votes, mention: Mention, cluster: Cluster) -> Features:
    sentence_of, stem = votes.document.sentence_of, votes.stem[mention]
    distance = sentence_of[mention.first] - sentence_of[cluster.mentions[-1].first]
    features = {
        "size": math.log(len(cluster.mentions)) / 2,
        "singleton": float(len(cluster.mentions) == 1),
        "distance": math.log1p(distance) / 2,
        "has a name": float(cluster.kinds["name"] > 0),
        "only pronouns": float(not cluster.stems),
    }
    if votes.kind[mention] in ("name", "noun") and cluster.stems:
        count = cluster.stems[stem]
        features["stem: has"] = float(count > 0)
        features["stem: count"] = math.log1p(count)
        features["stem: share"] = count / cluster.stems.total()
        if not count:
            compound = any(share_compound_head(stem, other) for other in cluster.stems)
            features["stem: compound"] = float(compound)
            features["stem: another name"] = float(cluster.kinds["name"] > 0)
    return features


def _support(votes: Votes, clusters: Clusters, mention: Mention) -> dict[Cluster | None, Features]:
    """Evidence that reaches an entity through other mentions, later ones included."""
    support: dict[Cluster | None, Features] = defaultdict(Counter)  # type: ignore[arg-type]
    evidence = votes.network.evidence

    def add(name: str, weights: dict[Cluster | None, float], factor: float = 1.0) -> None:
        for cluster, weight in weights.items():
            support[cluster][name] = min(1.0, support[cluster][name] + factor * weight)

    for other, score in votes.sieve_links[mention].items():
        if other in clusters.of:
            add("sieves: link", {clusters.of[other]: 1.0})
            add("sieves: confidence", {clusters.of[other]: 1.0}, score**4)
    for anaphor, probability in votes.anaphors[mention].items():
        add("later mentions", pooled(evidence.antecedents[anaphor], clusters.of), 2 * probability)
    if quote := votes.quote_of(mention):
        for part, told in (("network", evidence), ("sieves", votes.sieves.evidence)):
            add(f"{part}: speaker", pooled(told.speakers.get(quote.first, {}), clusters.of))
            add(f"{part}: addressee", pooled(told.addressees.get(quote.first, {}), clusters.of))
    # In *„Ich komme“, sagte er* the speaker follows the *ich* that it belongs to.
    for first, probability in votes.speaks[mention].items():
        for voice in ("first", "second"):
            for other in votes.voices[first, voice][:1]:
                if other in clusters.of:
                    add(f"speaks as {voice}", {clusters.of[other]: probability})
    return support
