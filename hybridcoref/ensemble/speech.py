"""A quote's options for speaker and addressee, each described by features."""

from collections import Counter

from hybridcoref.core.grouping import pooled
from hybridcoref.core.resolution import Quote
from hybridcoref.ensemble.clusters import Cluster, Clusters
from hybridcoref.ensemble.linear import log_of
from hybridcoref.ensemble.links import Options
from hybridcoref.ensemble.votes import Votes

SPEAKER, ADDRESSEE = ROLES = ("speaker", "addressee")
PRIOR = {f"network: {role}": 1.0 for role in ROLES}


def own_ich(votes: Votes, clusters: Clusters, quote: Quote) -> Cluster | None:
    """The entity of most of the quote's *ich* and *mein*, which is its speaker."""
    entities = Counter(clusters.of[each] for each in votes.voices[quote.first, "first"])
    return max(entities, key=entities.__getitem__, default=None)


def role_options(votes: Votes, clusters: Clusters, quote: Quote, role: str) -> Options:
    """`None` stands for no one. Evidence for the other role counts too, mostly against."""
    cues = {}
    for part, evidence in (("network", votes.network.evidence), ("sieves", votes.sieves.evidence)):
        cues[f"{part} {SPEAKER}"] = pooled(evidence.speakers.get(quote.first, {}), clusters.of)
        cues[f"{part} {ADDRESSEE}"] = pooled(evidence.addressees.get(quote.first, {}), clusters.of)
    # The network knows only speech in quotation marks. For other speech the sieves stand in.
    if quote.first not in votes.network.evidence.speakers:
        cues |= {f"network {name}": cues[f"sieves {name}"] for name in ROLES}
    for voice in ("first", "second"):
        pronouns = votes.voices[quote.first, voice]
        cues[f"{voice} person"] = pooled({m: 1 / len(pronouns) for m in pronouns}, clusters.of)
    options: Options = {}
    for cluster in dict.fromkeys([*(found for cue in cues.values() for found in cue), None]):
        options[cluster] = {
            f"network: {role}": log_of(cues[f"network {role}"].get(cluster, 0.0)),
            f"{role}: no one": float(cluster is None),
        } | {f"{role}: {name}": cue[cluster] for name, cue in cues.items() if cluster in cue}
    return options
