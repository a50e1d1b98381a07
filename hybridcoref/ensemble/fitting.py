"""Training examples from labelled documents, and the merger that is fitted to them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.ensemble import links, spans, speech
from hybridcoref.ensemble.clusters import Cluster
from hybridcoref.ensemble.linear import Choice, fit_ranker
from hybridcoref.ensemble.links import Options
from hybridcoref.ensemble.merger import Merger
from hybridcoref.ensemble.votes import Votes

# The L2 penalties, chosen by cross-validation between the held-out fifth and the dev splits.
_SPAN_PENALTY, _LINK_PENALTY, _ROLE_PENALTY = 5.0, 50.0, 5.0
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
    """Each step learns on the entities that the steps before it really build."""
    teachers = [_Teacher(labels, votes) for labels, votes in examples]
    for _ in range(_ROUNDS):
        choices = [choice for teacher in teachers for choice in teacher.links(merger)]
        merger = replace(merger, link_weights=fit_ranker(choices, links.PRIOR, _LINK_PENALTY))
    choices = [choice for teacher in teachers for choice in teacher.roles(merger)]
    return replace(merger, role_weights=fit_ranker(choices, speech.PRIOR, _ROLE_PENALTY))


class _Teacher:
    """Marks the right options in one document. An entity counts as who it mostly is."""

    def __init__(self, labels: Resolution, votes: Votes) -> None:
        self._labels, self._votes = labels, votes
        self._id_of = {mention: entity.id for mention, entity in labels.entity_of.items()}

    def links(self, merger: Merger) -> list[Choice]:
        choices: list[Choice] = []
        seen: set[int] = set()

        def watch(mention: Mention, options: Options) -> None:
            # "New" is right only for a true first mention. Where earlier errors left no right
            # entity, the example is void: calling that "new" teaches the merger to split.
            if (entity := self._id_of.get(mention)) is not None:
                choices.append(self._choice(options, entity if entity in seen else None))
                seen.add(entity)

        merger.cluster(self._votes, watch)
        return choices

    def roles(self, merger: Merger) -> Iterator[Choice]:
        clusters = merger.cluster(self._votes)[0]
        labelled = {quote.first: quote for quote in self._labels.quotes}
        for quote in self._votes.sieves.quotes:
            if truth := labelled.get(quote.first):
                for role, entity in zip(
                    speech.ROLES, (truth.speaker, truth.addressee), strict=True
                ):
                    options = speech.role_options(self._votes, clusters, quote, role)
                    yield self._choice(options, entity)

    def _choice(self, options: Options, entity: int | None) -> Choice:
        """Of several right entities, the largest comes first."""
        held = {}
        for at, cluster in enumerate(options):
            mostly, count = self._majority(cluster) if cluster else (None, 0)
            if mostly == entity and (entity is not None or cluster is None):
                held[at] = count
        return Choice(list(options.values()), sorted(held, key=lambda at: -held[at]))

    def _majority(self, cluster: Cluster) -> tuple[int | None, int]:
        return Counter(map(self._id_of.get, cluster.mentions)).most_common(1)[0]
