"""Training examples from labelled documents, and the merger that is fitted to them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from hybridcoref.core.progress import with_progress
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.ensemble.cues import (
    ADDRESSEE,
    LINK_PRIOR,
    ROLE_PRIOR,
    SPAN_PRIOR,
    SPEAKER,
    EntityOptions,
    role_options,
    span_features,
)
from hybridcoref.ensemble.merger import SOURCE, UNCALIBRATED, UNRANKED, Merger, calibration_features
from hybridcoref.ensemble.ranker import Choice, fit_ranker
from hybridcoref.ensemble.votes import Cluster, Clusters, Votes

# The L2 penalties, chosen by cross-validation between the held-out fifth and the dev splits.
_SPAN_PENALTY, _LINK_PENALTY, _ROLE_PENALTY, _CALIBRATION_PENALTY = 5.0, 20.0, 5.0, 5.0
# The last round lets whole entities join, which the one before it completed.
_ROUNDS = [0.9, 0.7, 0.0, 0.0]
# The second pass learns on the entities that the first one's weights build.
_PASSES = 2


def fit_spans(
    examples: Sequence[tuple[Resolution, Mapping[Mention, float], Collection[Mention]]],
) -> Merger:
    """Each example holds a document's labels, the network's proposals, and the sieves' mentions."""
    choices = [
        Choice([features, {}], [0 if span in labels.entity_of else 1])
        for labels, proposals, by_rules in examples
        for span, features in span_features(proposals, by_rules).items()
    ]
    return Merger(span_weights=fit_ranker(choices, SPAN_PRIOR, _SPAN_PENALTY))


def fit_links(merger: Merger, examples: Sequence[tuple[Resolution, Votes]]) -> Merger:
    """Each step learns on the entities that the steps before it really build."""
    oracles = [_Oracle(labels, votes) for labels, votes in examples]
    merger = replace(merger, rounds=_ROUNDS, calibration=UNCALIBRATED)
    for number in range(1, _PASSES + 1):
        shown = with_progress(oracles, f"Links, pass {number} of {_PASSES}")
        choices = [choice for oracle in shown for choice in oracle.links(merger)]
        merger = replace(merger, link_weights=fit_ranker(choices, LINK_PRIOR, _LINK_PENALTY))
    roles: list[Choice] = []
    outcomes: list[Choice] = []
    for oracle in with_progress(oracles, "Speakers and calibration"):
        clusters, _, made = merger.cluster(oracle.votes)
        roles += oracle.roles(clusters)
        for link in made:
            if link.source == SOURCE:
                reasons = (reason for reason in link.support if reason in UNRANKED)
                kind = next(reasons, oracle.votes.kind[link.mention])
                cues = calibration_features(link.score, kind)
                is_right = oracle.corefer(link.mention, link.antecedent)
                outcomes.append(Choice([cues, {}], [0 if is_right else 1]))
    return replace(
        merger,
        role_weights=fit_ranker(roles, ROLE_PRIOR, _ROLE_PENALTY),
        calibration=fit_ranker(outcomes, UNCALIBRATED, _CALIBRATION_PENALTY),
    )


class _Oracle:
    """Marks the right options in one document. An entity counts as who it mostly is."""

    def __init__(self, labels: Resolution, votes: Votes) -> None:
        self._labels, self.votes = labels, votes
        self._id_of = {mention: entity.id for mention, entity in labels.entity_of.items()}
        self._first = {self._id_of.get(mention): mention for mention in reversed(votes.mentions)}
        self._majorities: dict[tuple[Cluster, int], int | None] = {}

    def corefer(self, one: Mention, other: Mention) -> bool:
        return one in self._id_of and self._id_of[one] == self._id_of.get(other)

    def links(self, merger: Merger) -> list[Choice]:
        choices: list[Choice] = []

        def watch(own: Cluster, options: EntityOptions) -> None:
            # "New" is right only for a true first mention. Where earlier errors left no right
            # entity, the example is void: calling that "new" teaches the merger to split.
            entity = self._majority(own)
            is_new = entity is None or self._first[entity] >= own.mentions[0]
            choices.append(self._choice(options, None if is_new else entity))

        merger.cluster(self.votes, watch)
        return choices

    def roles(self, clusters: Clusters) -> Iterator[Choice]:
        labelled = {quote.first: quote for quote in self._labels.quotes}
        # DROC names no addressees, and its silence does not mean that there are none.
        has_addressees = any(quote.addressee for quote in self._labels.quotes)
        for quote in self.votes.sieves.quotes:
            if truth := labelled.get(quote.first):
                roles = {SPEAKER: truth.speaker}
                if has_addressees:
                    roles[ADDRESSEE] = truth.addressee
                for role, who in roles.items():
                    yield self._choice(role_options(self.votes, clusters, quote, role), who)

    def _choice(self, options: EntityOptions, entity: int | None) -> Choice:
        right = [
            at
            for at, cluster in enumerate(options)
            if (
                cluster is None if entity is None else cluster and self._majority(cluster) == entity
            )
        ]
        return Choice(list(options.values()), right)

    def _majority(self, cluster: Cluster) -> int | None:
        key = cluster, len(cluster.mentions)
        if key not in self._majorities:
            counts = Counter(map(self._id_of.get, cluster.mentions))
            self._majorities[key] = counts.most_common(1)[0][0]
        return self._majorities[key]
