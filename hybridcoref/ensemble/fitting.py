"""Training examples from labelled documents, and the merger that is fitted to them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.ensemble import links, spans, speech
from hybridcoref.ensemble.clusters import Cluster
from hybridcoref.ensemble.linear import Choice, fit_ranker
from hybridcoref.ensemble.links import Options
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.votes import Votes

# The L2 penalties, chosen on the dev splits.
_SPAN_PENALTY, _LINK_PENALTY, _ROLE_PENALTY = 5.0, 10.0, 3.0
# The second round learns on the entities that the first round's weights build.
_ROUNDS = 2


def fit_spans(
    examples: Sequence[tuple[Resolution, Mapping[Mention, float], Collection[Mention]]],
) -> Merger:
    """Each example holds a document's labels, the network's proposals, and the sieves' mentions."""
    choices = [
        Choice([features, {}], [0 if span in labels.entity_of else 1])
        for labels, proposals, by_rules in examples
        for span, features in spans.span_features(proposals, by_rules).items()
    ]
    return Merger(span_weights=fit_ranker(choices, spans.PRIOR, _SPAN_PENALTY))


def fit_links(merger: Merger, examples: Sequence[tuple[Resolution, Votes]]) -> Merger:
    for _ in range(_ROUNDS):
        link_choices: list[Choice] = []
        role_choices: list[Choice] = []
        for labels, votes in examples:
            _collect(merger, labels, votes, link_choices, role_choices)
        merger = replace(merger, link_weights=fit_ranker(link_choices, links.PRIOR, _LINK_PENALTY))
    return replace(merger, role_weights=fit_ranker(role_choices, speech.PRIOR, _ROLE_PENALTY))


def _collect(
    merger: Merger,
    labels: Resolution,
    votes: Votes,
    link_choices: list[Choice],
    role_choices: list[Choice],
) -> None:
    id_of = {mention: entity.id for mention, entity in labels.entity_of.items()}
    tallies: dict[Cluster, tuple[Counter[int | None], int]] = {}
    seen: set[int] = set()

    def choice(options: Options, entity: int | None) -> Choice:
        """Right are the entities that are mostly this one; the largest of them is the target."""
        held = {}
        for at, cluster in enumerate(options):
            if cluster is not None:
                tally, counted = tallies.get(cluster, (Counter(), 0))
                tally.update(id_of.get(mention) for mention in cluster.mentions[counted:])
                tallies[cluster] = tally, len(cluster.mentions)
                if entity is not None and tally.most_common(1)[0][0] == entity:
                    held[at] = tally[entity]
            elif entity is None:
                held[at] = 0
        return Choice(list(options.values()), sorted(held, key=lambda at: -held[at]))

    def watch(mention: Mention, options: Options) -> None:
        # "New" is right only for a true first mention. Where earlier errors left no right entity,
        # the example is void: calling that "new" teaches the merger to split.
        if (entity := id_of.get(mention)) is not None:
            link_choices.append(choice(options, entity if entity in seen else None))
            seen.add(entity)

    clusters = merger.cluster(votes, watch)[0]
    labelled = {quote.first: quote for quote in labels.quotes}
    for quote in votes.sieves.quotes:
        if truth := labelled.get(quote.first):
            for role, entity in zip(speech.ROLES, (truth.speaker, truth.addressee), strict=True):
                role_choices.append(
                    choice(speech.role_options(votes, clusters, quote, role), entity)
                )
