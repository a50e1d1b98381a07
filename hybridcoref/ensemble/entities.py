"""What speaks for joining two entities as wholes, beyond the first mention of the later one."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from hybridcoref.ensemble.clusters import Cluster, Clusters
from hybridcoref.ensemble.linear import Features
from hybridcoref.ensemble.votes import Votes

Ties = dict[Cluster, Counter[str]]


def ties_of(votes: Votes, clusters: Clusters, own: Cluster) -> Ties:
    """What the parts say between any of this entity's mentions and those of each other entity."""
    ties: dict[Cluster, Any] = defaultdict(Counter)
    for mention in own.mentions:
        for anaphor, probability in votes.anaphors[mention].items():
            ties[clusters.of[anaphor]]["pointed at"] += probability
        for partner in votes.partners[mention]:
            ties[clusters.of[partner]]["talk"] += 1
    for mention in own.mentions[1:]:
        for name, part in (("c2f", votes.network), ("incremental", votes.incremental)):
            for other, probability in part.evidence.antecedents.get(mention, {}).items():
                if other is not None:
                    ties[clusters.of[other]][name] += probability
        for other in votes.sieve_links[mention]:
            ties[clusters.of[other]]["sieves"] += 1
    ties.pop(own, None)
    return ties


def entity_features(own: Cluster, other: Cluster, ties: Mapping[str, float]) -> Features:
    features = {f"ties: {name}": math.log1p(value) for name, value in ties.items()}
    for part, counts in own.origins.items():
        if together := _likeness(counts, other.origins[part]):
            features[f"together: {part}"] = together
    if own.names and other.names:
        alike = _likeness(own.names, other.names)
        weight = math.log1p(min(own.names.total(), other.names.total()))
        features |= {"names: alike": alike * weight, "names: unlike": (1 - alike) * weight}
    if len(own.mentions) == 1:
        return features
    if own.stems and other.stems:
        alike = _likeness(own.stems, other.stems)
        weight = math.log1p(min(own.stems.total(), other.stems.total()))
        features |= {"words: alike": alike * weight, "words: unlike": (1 - alike) * weight}
    clashes = sum(count * other.disagreement(kind) for kind, count in own.agreements.items())
    features["entities disagree"] = 3 * clashes / len(own.mentions)
    features["smaller size"] = math.log(min(len(own.mentions), len(other.mentions))) / 2
    # Two that are long on stage together and were never linked are two.
    meanwhile = other.before(own.mentions[-1]) - other.before(own.mentions[0])
    features["side by side"] = math.log1p(min(meanwhile, len(own.mentions))) / 2
    if (own.kinds["we"] > 0) != (other.kinds["we"] > 0):
        features["one is we"] = 1.0
    return features


def _likeness(one: Mapping[Any, int], other: Mapping[Any, int]) -> float:
    """The Bhattacharyya coefficient: 1 for equal shares, and 0 for nothing in common."""
    small, large = sorted((one, other), key=len)
    shared = sum(math.sqrt(count * large[key]) for key, count in small.items() if key in large)
    return shared and shared / math.sqrt(sum(one.values()) * sum(other.values()))
