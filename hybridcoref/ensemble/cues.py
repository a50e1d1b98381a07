"""The merger's features: of a span, of a link to an entity, and of a quote's speaker.

A feature's name is the key of its weight in a stored merger, so a name never changes.
In these names, `network` is c2f.

A link's features come from four places. Those of the first three also get a weight for each kind
of mention.

- `_new_features`: the option of starting a new entity
- `_mention_features`: the mention against an earlier entity
- `_support`: what rules, later mentions and speech say for an entity
- `entity_features`: the mention's own entity against the earlier one, as wholes
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean
from typing import Any

from hybridcoref.core.resolution import Mention, Quote
from hybridcoref.ensemble.ranker import Features, log_of, logit_of
from hybridcoref.ensemble.votes import RIVALS, Cluster, Clusters, Votes
from hybridcoref.entities import BAN, pooled
from hybridcoref.german.declension import share_compound_head, stem
from hybridcoref.german.function_words import BARE, DEFINITE, PLURAL, pronoun_of
from hybridcoref.mentions.profile import SUBJECT

SPAN_PRIOR = {"network": 1.0}

# With these weights the merger decides as c2f does.
LINK_PRIOR = {"network": 1.0}
STATED = "stated"
_FROM_A_MODEL, _FROM_STEM, _FROM_TIES = 4, 3, 2
# Below this, a pronoun more likely has an antecedent that was missed.
_SURELY_NEW = 0.9

# The features of each entity that may be chosen. None is a new entity, or no one.
EntityOptions = dict[Cluster | None, Features]
# Probabilities of mentions, summed by their entity.
Pooled = dict[Cluster | None, float]

# For each other entity, the evidence that links it to this one, summed by its source.
Ties = dict[Cluster, Counter[str]]

SPEAKER, ADDRESSEE = ROLES = ("speaker", "addressee")
ROLE_PRIOR = {f"network: {role}": 1.0 for role in ROLES}


def span_features(
    proposals: Mapping[Mention, float], by_rules: Collection[Mention]
) -> dict[Mention, Features]:
    """For each span that c2f or the sieves propose, what speaks for its being a mention."""
    by_rules = set(by_rules)
    covered = {index for mention in by_rules for index in mention.indices}
    spans = sorted({*proposals, *by_rules})
    of_word: dict[str, list[float]] = defaultdict(list)
    for span in spans:
        of_word[stem(span.norm)].append(proposals.get(span, 0.0))
    mean_of = {word: fmean(values) for word, values in of_word.items()}
    described = {}
    for span in spans:
        probability, word = proposals.get(span, 0.0), stem(span.norm)
        pronoun, syntax = pronoun_of(span.norm), span.document.parse[span.head]
        kind = pronoun.family if pronoun else syntax.upos
        rules = "found" if span in by_rules else "overlaps" if span.last in covered else "missed"
        features = {
            "network": logit_of(probability),
            "bias": 1.0,
            f"kind={kind}": 1.0,
            f"sieves={rules}": 1.0,
            f"kind={kind} sieves={rules}": 1.0,
            f"relation={syntax.relation}": 1.0,
            "several words": float(span.first < span.last),
        }
        # The network reads segment by segment, but a word that is a character once is so again.
        if not pronoun and (others := len(of_word[word]) - 1):
            elsewhere = (mean_of[word] * (others + 1) - probability) / others
            features["elsewhere"] = (2 * elsewhere - 1) * min(others, 4) / 2
        described[span] = features
    return described


def link_options(votes: Votes, clusters: Clusters, mention: Mention) -> EntityOptions:
    """The entities that an entity's first mention may join. `None` stands for a new entity."""
    own, kind = clusters.of[mention], votes.kind[mention]
    models = {
        name: pooled(part.evidence.antecedents.get(mention, {None: 1.0}), clusters.of)
        for name, part in (("network", votes.c2f), ("incremental", votes.incremental))
    }
    ranked = {
        name: heapq.nlargest(_FROM_A_MODEL, by, key=by.__getitem__) for name, by in models.items()
    }
    mates = [clusters.of[mate] for mate in votes.sieve_mates(mention)]
    namesakes, ties = _namesakes(votes, clusters, mention), ties_of(votes, clusters, own)
    support, agreement = _support(votes, clusters, mention), votes.profile_of[mention].agreement
    suggested = [*ranked["network"], *ranked["incremental"], *reversed(mates), *namesakes]
    options: EntityOptions = {}
    for cluster in dict.fromkeys([*suggested, *_closest(ties), None]):
        if cluster is None:
            features = _new_features(votes, own, bool(mates), bool(namesakes))
        else:
            if cluster.mentions[0] >= mention or cluster.traits.forbids(own.traits):
                continue
            if (veto := cluster.veto(own)) and veto.startswith((BAN, RIVALS)):
                continue
            features = _mention_features(votes, mention, cluster) | support[cluster]
            features["disagrees"] = cluster.disagreement(agreement)
            if veto:
                features[f"veto={veto}"] = 1.0
            if mates:
                features["sieves: share"] = mates.count(cluster) / len(mates)
                features["sieves: nearest"] = float(mates[-1] is cluster)
        logs = {}
        for name, chances in models.items():
            probability, (best, *others) = chances.get(cluster, 0.0), ranked[name]
            logs[name] = log_of(probability)
            features[f"{name} probability"] = probability
            features[f"{name}: unseen"] = float(probability == 0)
            if cluster is best:
                features[f"{name}: first"] = 1.0
                features[f"{name}: margin"] = probability - (chances[others[0]] if others else 0)
        # Each kind of mention may trust each cue differently.
        features = {name: value for name, value in features.items() if value}
        by_kind = {f"{kind}: {name}": value for name, value in features.items()}
        by_kind |= {f"{kind}: {name}": value / 4 for name, value in logs.items()}
        as_wholes = entity_features(own, cluster, ties.get(cluster, {})) if cluster else {}
        options[cluster] = logs | features | by_kind | as_wholes
    return options


def _namesakes(votes: Votes, clusters: Clusters, mention: Mention) -> list[Cluster]:
    """Earlier entities that share a word with the mention, or with the rest of its entity."""
    own = clusters.of[mention]
    near = list(dict.fromkeys(clusters.of[other] for other in votes.namesakes.get(mention, ())))
    words = [word for counts in (own.names, own.stems) for word, _ in counts.most_common(2)]
    most = heapq.nlargest(_FROM_STEM, near, key=lambda other: other.stems[votes.stem[mention]])
    found = [*most, *near[-1:], *map(clusters.main_bearer, words)]
    return [cluster for cluster in found if cluster and cluster.mentions[0] < mention]


def _closest(ties: Ties) -> list[Cluster]:
    strengths = {cluster: sum(each.values()) - each["talk"] for cluster, each in ties.items()}
    closest = heapq.nlargest(_FROM_TIES, strengths, key=strengths.__getitem__)
    return [cluster for cluster in closest if strengths[cluster] > 0.1]


def _new_features(votes: Votes, own: Cluster, has_mates: bool, has_namesake: bool) -> Features:
    profile = votes.profile_of[own.mentions[0]]
    determiner = None if profile.determiner == BARE else profile.determiner
    return {
        "new": 1.0,
        "new, sieves agree": float(not has_mates),
        "new, stem is known": float(has_namesake),
        f"new, determiner={determiner}": 1.0,
        "new, quoted": float(profile.quote is not None),
        "new, size": math.log(len(own.mentions)) / 2,
        "new, only pronouns": float(not own.stems),
        "new, has a name": float(bool(own.names)),
        "new, found": float(votes.predicted),
    }


def _mention_features(votes: Votes, mention: Mention, cluster: Cluster) -> Features:
    sentence_of = votes.document.sentence_of
    latest = cluster.mentions[cluster.before(mention) - 1]
    features = {
        "size": math.log(len(cluster.mentions)) / 2,
        "singleton": float(len(cluster.mentions) == 1),
        "distance": math.log1p(sentence_of[mention.first] - sentence_of[latest.first]) / 2,
        "has a name": float(cluster.kinds["name"] > 0),
        "only pronouns": float(not cluster.stems),
    }
    if (stem := votes.stem.get(mention)) and cluster.stems:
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
    support: dict[Cluster | None, Features] = defaultdict(dict)
    evidence = votes.c2f.evidence

    def add(name: str, weights: Pooled, factor: float = 1.0) -> None:
        for cluster, weight in weights.items():
            features = support[cluster]
            features[name] = min(1.0, features.get(name, 0.0) + factor * weight)

    for other, link in votes.sieve_links[mention].items():
        linked: Pooled = {clusters.of[other]: 1.0}
        add("sieves: link", linked)
        add("sieves: confidence", linked, link.score**4)
        # A rule that the merger has never seen counts through the two features above.
        add(f"rule={link.source}", linked)
        if link.source in votes.demands.weighed:
            support[clusters.of[other]][f"{STATED}={link.source}"] = max(0.0, logit_of(link.score))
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
                add(f"speaks as {voice}", {clusters.of[other]: probability})
    return support


def ties_of(votes: Votes, clusters: Clusters, own: Cluster) -> Ties:
    """What the parts say between any of this entity's mentions and those of each other entity."""
    ties: dict[Cluster, Any] = defaultdict(Counter)
    for mention in own.mentions:
        for anaphor, probability in votes.anaphors[mention].items():
            ties[clusters.of[anaphor]]["pointed at"] += probability
        for partner in votes.partners[mention]:
            ties[clusters.of[partner]]["talk"] += 1
    for mention in own.mentions[1:]:
        for name, part in (("c2f", votes.c2f), ("incremental", votes.incremental)):
            for other, probability in part.evidence.antecedents.get(mention, {}).items():
                if other is not None:
                    ties[clusters.of[other]][name] += probability
        for other in votes.sieve_links[mention]:
            ties[clusters.of[other]]["sieves"] += 1
    ties.pop(own, None)
    return ties


def entity_features(own: Cluster, other: Cluster, ties: Mapping[str, float]) -> Features:
    """What speaks for joining two entities as wholes, beyond the later one's first mention."""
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
    # Entities whose mentions alternate for long without a link are different people.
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


def is_cataphoric(votes: Votes, cluster: Cluster, mention: Mention) -> bool:
    """*Nach ihrem Examen zog Melanie um*: pronouns that stand for no one yet, and then someone."""
    profile = votes.profile_of[mention]
    if cluster.stems or not profile.core or profile.role != SUBJECT or PLURAL in profile.agreement:
        return False
    latest = votes.profile_of[cluster.mentions[cluster.before(mention) - 1]]
    is_new = votes.c2f.evidence.antecedents.get(cluster.mentions[0], {}).get(None, 0.0)
    return (
        is_new >= _SURELY_NEW
        and set(cluster.kinds) <= {"third", "bound"}
        and (bool(profile.names) or profile.determiner == DEFINITE)
        and profile.sentence - latest.sentence <= 1
        and not cluster.disagreement(profile.agreement)
        and not cluster.traits.veto(votes.constraints.lone_traits(mention))
    )


def own_ich(votes: Votes, clusters: Clusters, quote: Quote) -> Cluster | None:
    """The entity of most of the quote's *ich* and *mein*, which is its speaker."""
    entities = Counter(clusters.of[each] for each in votes.voices[quote.first, "first"])
    return max(entities, key=entities.__getitem__, default=None)


def role_options(votes: Votes, clusters: Clusters, quote: Quote, role: str) -> EntityOptions:
    """The entities that may be a quote's speaker or addressee. `None` stands for no one.

    Evidence for the other role counts too, mostly against.
    """
    cues = {}
    for part, evidence in (("network", votes.c2f.evidence), ("sieves", votes.sieves.evidence)):
        cues[f"{part} {SPEAKER}"] = pooled(evidence.speakers.get(quote.first, {}), clusters.of)
        cues[f"{part} {ADDRESSEE}"] = pooled(evidence.addressees.get(quote.first, {}), clusters.of)
    # The network knows only speech in quotation marks. For other speech the sieves stand in.
    if quote.first not in votes.c2f.evidence.speakers:
        cues |= {f"network {name}": cues[f"sieves {name}"] for name in ROLES}
    for voice in ("first", "second"):
        pronouns = votes.voices[quote.first, voice]
        cues[f"{voice} person"] = pooled({m: 1 / len(pronouns) for m in pronouns}, clusters.of)
    options: EntityOptions = {}
    for cluster in dict.fromkeys([*(found for cue in cues.values() for found in cue), None]):
        options[cluster] = {
            f"network: {role}": log_of(cues[f"network {role}"].get(cluster, 0.0)),
            f"{role}: no one": float(cluster is None),
        } | {f"{role}: {name}": cue[cluster] for name, cue in cues.items() if cluster in cue}
    return options
