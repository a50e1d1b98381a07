"""The merger's weights, its file, its decisions, and the reasons that it gives for a link."""

import json
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from hybridcoref.core.choices import SCHEMES, SIEVES
from hybridcoref.core.document import Document
from hybridcoref.core.errors import ModelError
from hybridcoref.core.files import read_model_json, write_whole
from hybridcoref.core.progress import MERGING, in_stage
from hybridcoref.core.resolution import Evidence, Link, Mention, Quote, Resolution
from hybridcoref.ensemble.cues import (
    ADDRESSEE,
    LINK_PRIOR,
    ROLE_PRIOR,
    SPAN_PRIOR,
    SPEAKER,
    STATED,
    EntityOptions,
    is_cataphoric,
    link_options,
    own_ich,
    role_options,
    span_features,
)
from hybridcoref.ensemble.mlp import MlpRanker
from hybridcoref.ensemble.ranker import Features, Weights, logit_of, probabilities
from hybridcoref.ensemble.votes import Candidates, Cluster, Clusters, Draft, Votes
from hybridcoref.entities import CAST, best_spans, cast_links, named_entities, pooled, successive
from hybridcoref.speech.turns import find_turns
from hybridcoref.text.fingerprints import TrainingTexts

FORMAT_VERSION = 3
SOURCE = "merger"
UNCALIBRATED = {"logit": 1.0}
# The links within a main name, and those between one speaker's *ich*, are not ranked.
# Calibration starts from this share for them.
MAIN_NAME, ONE_VOICE = UNRANKED = ("a main name", "one speaker's ich")
_LIKELY = 0.95
# In running text, hardly any *er* is without a name or noun, so training cannot weigh this.
_CATAPHORA_ODDS = 50.0
_ROLES_BY_RULES = {
    "speaker: sieves speaker": 1.0,
    "addressee: second person": 2.0,
    "addressee: sieves addressee": 1.0,
}
# In a text of fewer mentions, the stage over the book gains little, and in a tale it loses.
# An act of a play gains by it sooner.
FEWEST_IN_A_BOOK, FEWEST_IN_A_PLAY = 1500, 1000

Watcher = Callable[[Cluster, EntityOptions], None]

Opinions = tuple[tuple[str, ...], tuple[str, ...]]


@dataclass(frozen=True)
class FittedTo:
    """The network whose answers a merger has learnt to weigh, and the texts that it learnt on."""

    weights_sha256: str
    scheme: str
    texts: TrainingTexts

    @classmethod
    def from_json(cls, stored: Any, file: Path) -> Self:
        try:
            if stored["scheme"] not in SCHEMES:
                raise KeyError("scheme")
            return cls(stored["weights_sha256"], stored["scheme"], TrainingTexts.from_json(stored))
        except (KeyError, TypeError) as error:
            raise ModelError(f"{file}: damaged, fitted_to lacks or misstates {error}") from error

    def as_json(self) -> dict[str, Any]:
        network = {"weights_sha256": self.weights_sha256, "scheme": self.scheme}
        return network | self.texts.as_json()


@dataclass(frozen=True)
class Merger:
    """Log-linear weights that combine sieves and networks. The defaults decide as c2f does."""

    span_weights: Weights = field(default_factory=lambda: SPAN_PRIOR)
    link_weights: Weights = field(default_factory=lambda: LINK_PRIOR)
    role_weights: Weights = field(default_factory=lambda: ROLE_PRIOR)
    mention_threshold: float = 0.5
    # The odds of a new entity are multiplied by this.
    new_entity_odds: float = 1.0
    # Each round makes the links that are at least this likely.
    rounds: Sequence[float] = field(default_factory=lambda: [0.0])
    calibration: Weights = field(default_factory=lambda: UNCALIBRATED)
    # None in a file of format version 2, which does not record it.
    fitted_to: FittedTo | None = None
    # The ranker of the stage over a whole book. A merger that has seen no long text has none.
    book: MlpRanker | None = None

    @classmethod
    def load(cls, file: Path) -> Self:
        stored, defaults = read_model_json(file, FORMAT_VERSION), cls()._parameters()
        for name, default in defaults.items():
            if not _is_like(stored.get(name), default):
                raise ModelError(f"{file}: not a merger, or damaged: {name} is missing or wrong")
        record = stored.get("fitted_to")
        fitted_to = None if record is None else FittedTo.from_json(record, file)
        try:
            book = None if stored.get("book") is None else MlpRanker.from_json(stored["book"])
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{file}: damaged: book is wrong") from error
        return cls(**{name: stored[name] for name in defaults}, fitted_to=fitted_to, book=book)

    def save(self, file: Path) -> None:
        content = {"format_version": FORMAT_VERSION} | self._parameters()
        content["fitted_to"] = self.fitted_to.as_json() if self.fitted_to else None
        content["book"] = self.book.as_json() if self.book else None
        write_whole(file, json.dumps(content, indent=1) + "\n")

    def has_seen(self, document: Document) -> bool:
        """Whether it records this text, in any edition, among those that it learnt on."""
        return self.fitted_to is not None and document in self.fitted_to.texts

    def _parameters(self) -> dict[str, Any]:
        names = (each.name for each in fields(self) if each.name not in ("fitted_to", "book"))
        return {name: getattr(self, name) for name in names}

    def choose_mentions(
        self,
        proposals: Mapping[Mention, float],
        by_rules: Collection[Mention],
        nested: bool = False,
        verdicts: Mapping[Mention, bool] | None = None,
    ) -> list[Mention]:
        """A span with a verdict is a mention or none, whatever the evidence."""
        likelihoods = {
            span: probabilities(self.span_weights, [features, {}])[0]
            for span, features in span_features(proposals, by_rules).items()
        }
        for span, is_mention in (verdicts or {}).items():
            # Above any probability, so that it also wins against the spans that overlap it.
            likelihoods[span] = 2.0 if is_mention else 0.0
        return best_spans(likelihoods, self.mention_threshold, nested)

    def is_book(self, mentions: Sequence[Mention]) -> bool:
        """Whether the stage over a whole book runs on a text with these mentions."""
        if self.book is None:
            return False
        if len(mentions) >= FEWEST_IN_A_BOOK:
            return True
        return len(mentions) >= FEWEST_IN_A_PLAY and bool(find_turns(mentions[0].document))

    def merge(self, votes: Votes) -> Resolution:
        if self.book and self.is_book(votes.mentions):
            from hybridcoref.ensemble.book_stage import recast  # SciPy is slow to import

            links, antecedents = recast(votes, self.draft(votes), self.book)
            clusters = Clusters(votes)
            for link in links:
                clusters.join(clusters.of[link.antecedent], clusters.of[link.mention])
        else:
            clusters, antecedents, links = self.cluster(votes)
        entities = named_entities(cluster.mentions for cluster in clusters.all)
        id_of = {clusters.of[entity.mentions[0]]: entity.id for entity in entities}
        quotes = []
        for quote in votes.sieves.quotes:
            speaker = own_ich(votes, clusters, quote) or self._likeliest(
                role_options(votes, clusters, quote, SPEAKER)
            )
            listeners = role_options(votes, clusters, quote, ADDRESSEE)
            if speaker is not None:
                listeners.pop(speaker, None)
            ids = (id_of[who] if who else None for who in (speaker, self._likeliest(listeners)))
            quotes.append(Quote(quote.first, quote.last, *ids))
        return Resolution(votes.document, entities, quotes, links, Evidence(antecedents))

    def draft(self, votes: Votes) -> Draft:
        """What the stage over a book starts from. A user's wishes and a speaker's *ich* bind it."""
        _, antecedents, links = self.cluster(votes)
        own_rules = {f"{SIEVES} ({name})" for name in votes.demands.weighed}
        binding = [
            link
            for link in links
            if link.source != SOURCE or not {ONE_VOICE, *own_rules}.isdisjoint(link.support)
        ]
        return Draft(links, binding, antecedents)

    def cluster(
        self, votes: Votes, watch: Watcher | None = None
    ) -> tuple[Clusters, dict[Mention, Candidates], list[Link]]:
        """Round by round, each entity may join an earlier one. `watch` sees every choice.

        Doubtful links wait until both sides have gathered their names, gender and partners.
        """
        # A stated confidence counts in full, unless the merger has learnt what its rule is worth.
        unknown = (
            name for name in votes.demands.weighed if f"rule={name}" not in self.link_weights
        )
        weights = {f"{STATED}={name}": 1.0 for name in unknown} | dict(self.link_weights)
        clusters = Clusters(votes)
        made = _join_as_demanded(votes, clusters)
        made += self._join_unranked(votes, clusters, votes.main_names.of, MAIN_NAME)
        made += self._join_unranked(votes, clusters, clusters.voice_of, ONE_VOICE)
        antecedents: dict[Mention, Candidates] = {}
        for number, least in enumerate(in_stage(MERGING, self.rounds), start=1):
            for mention in votes.mentions:
                own = clusters.of[mention]
                if own.mentions[0] != mention:
                    continue
                options = link_options(votes, clusters, mention)
                if watch:
                    watch(own, options)
                likelihoods = probabilities(weights, list(options.values()))
                chances = dict(zip(options, likelihoods, strict=True))
                best = max(chances, key=lambda c: chances[c] * self._odds(votes, mention, c))
                sure = best if chances[best] >= least else None
                if not sure and number < len(self.rounds):
                    continue
                member = {
                    c: antecedent_in(votes, clusters, mention, c) if c else None for c in chances
                }
                antecedents[mention] = {member[c]: chance for c, chance in chances.items()}
                if sure and (antecedent := member[sure]):
                    said = opinions(votes, clusters, mention, sure)
                    made.append(
                        self._link(mention, antecedent, chances[sure], votes.kind[mention], said)
                    )
                    clusters.join(sure, own)
        return clusters, antecedents, sorted(made, key=lambda link: link.mention)

    def _odds(self, votes: Votes, mention: Mention, option: Cluster | None) -> float:
        if option is None:
            return self.new_entity_odds
        return _CATAPHORA_ODDS if is_cataphoric(votes, option, mention) else 1.0

    def _join_unranked(
        self, votes: Votes, clusters: Clusters, group_of: Mapping[Mention, Hashable], reason: str
    ) -> list[Link]:
        """Join the mentions of each group, unless a user forbids it."""
        made = []
        for mention, before in successive(group_of):
            own, home = clusters.of[mention], clusters.of[before]
            if own is not home and not home.bans(own):
                support, objections = opinions(votes, clusters, mention, home)
                said = (reason, *support), objections
                made.append(self._link(mention, before, _LIKELY, reason, said))
                clusters.join(home, own)
        return made

    def _link(self, mention: Mention, to: Mention, share: float, kind: str, said: Opinions) -> Link:
        chance = probabilities(self.calibration, [calibration_features(share, kind), {}])[0]
        return Link(mention, to, SOURCE, chance, *said)

    def _likeliest(self, options: EntityOptions) -> Cluster | None:
        # Labels without speakers leave these weights unfitted, and the network's pointer untrained.
        saw_no_speaker = self.role_weights == ROLE_PRIOR and self.link_weights != LINK_PRIOR
        weights = _ROLES_BY_RULES if saw_no_speaker else self.role_weights
        chances = probabilities(weights, list(options.values()))
        return list(options)[chances.index(max(chances))]


def calibration_features(chance: float, kind: str) -> Features:
    return {"logit": logit_of(chance), "bias": 1.0, kind: 1.0}


def _join_as_demanded(votes: Votes, clusters: Clusters) -> list[Link]:
    """The cast first, and then the hard links that neither it nor a ban forbids."""
    made = []
    hard = [link for link in votes.sieves.links if link.source in votes.demands.hard]
    for link in (*cast_links(votes.demands.cast), *hard):
        one, other = clusters.of[link.antecedent], clusters.of[link.mention]
        is_banned = link.source != CAST and one.bans(other)
        if one is not other and not is_banned:
            made.append(Link(link.mention, link.antecedent, link.source, 1.0))
            clusters.join(one, other)
    return made


def _is_like(value: Any, default: object) -> bool:
    """Whether it is a number, or a mapping or list of numbers, as the default is."""
    if isinstance(default, float):
        return isinstance(value, int | float)
    items = value.values() if isinstance(value, dict) else value
    return type(value) is type(default) and all(isinstance(item, int | float) for item in items)


def antecedent_in(votes: Votes, clusters: Clusters, mention: Mention, cluster: Cluster) -> Mention:
    """The earlier member that a part pointed at, or else the latest one."""
    pointed = dict(votes.c2f.evidence.antecedents[mention])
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
