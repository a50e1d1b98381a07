"""Which parts were for a link and which against it, in words for `explain`."""

from hybridcoref.core.choices import SIEVES
from hybridcoref.core.grouping import pooled
from hybridcoref.core.resolution import Mention
from hybridcoref.ensemble.clusters import Cluster, Clusters
from hybridcoref.ensemble.votes import Votes

Opinions = tuple[tuple[str, ...], tuple[str, ...]]


def antecedent_in(votes: Votes, clusters: Clusters, mention: Mention, cluster: Cluster) -> Mention:
    """The earlier member that a part pointed at, or else the latest one."""
    pointed = dict(votes.network.evidence.antecedents[mention])
    pointed.update((other, link.score) for other, link in votes.sieve_links[mention].items())
    if members := [m for m in pointed if m and clusters.of[m] is cluster and m < mention]:
        return max(members, key=pointed.__getitem__)
    return cluster.mentions[cluster.before(mention) - 1]


def opinions(votes: Votes, clusters: Clusters, mention: Mention, cluster: Cluster) -> Opinions:
    """Those for and those against. A model is for the entity that it finds likeliest."""
    said: list[tuple[bool, str]] = []
    for name, part in votes.parts.items():
        if name == SIEVES:
            said.append(_sieves(votes, clusters, mention, cluster))
        elif chances := pooled(part.evidence.antecedents.get(mention, {}), clusters.of):
            chance = chances.get(cluster, 0.0)
            said.append((chance == max(chances.values()), f"{name} {chance:.2f}"))
        else:
            said.append((False, f"{name} (no mention)"))
    if veto := cluster.veto(clusters.of[mention]):
        said.append((False, f"veto {veto}"))
    return tuple(w for is_for, w in said if is_for), tuple(w for is_for, w in said if not is_for)


def _sieves(
    votes: Votes, clusters: Clusters, mention: Mention, cluster: Cluster
) -> tuple[bool, str]:
    links = votes.sieve_links[mention]
    for other, link in links.items():
        if clusters.of[other] is cluster:
            return True, f"{SIEVES} ({link.source})"
    if any(clusters.of[mate] is cluster for mate in votes.sieve_mates(mention)):
        return True, f"{SIEVES} (through other mentions)"
    elsewhere = [link.source for other, link in links.items() if other < mention]
    return False, f"{SIEVES} ({elsewhere[0]} chose another)" if elsewhere else f"{SIEVES} (no rule)"
