"""One encoder pass over a document, from which both models decode mentions and entities."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from hybridcoref.core.choices import C2F, INCREMENTAL, PHRASES
from hybridcoref.core.document import ranges_between
from hybridcoref.core.progress import LINKING, in_stage
from hybridcoref.core.resolution import Evidence, Link, Mention, Quote, Resolution
from hybridcoref.core.threads import workers
from hybridcoref.entities import best_spans, likeliest, named_entities, pooled, without_singletons
from hybridcoref.german.function_words import pronoun_of
from hybridcoref.mentions.main_names import MainNames, NameAssignment
from hybridcoref.mentions.phrases import is_bound_pronoun, with_preposition, without_preposition
from hybridcoref.mentions.profile import Profile
from hybridcoref.neural.features import MentionTable, Outline
from hybridcoref.neural.heads import ADDRESSEE, SPEAKER, Window
from hybridcoref.neural.incremental import (
    DISCARD,
    FIRST_ENTITY,
    NEW,
    EntityState,
    IncrementalDecoder,
    Memory,
)
from hybridcoref.neural.pretrained import Segment
from hybridcoref.speech.turns import (
    SpeakerMentions,
    Turn,
    mentions_within,
    speaker_mentions,
    speakers_of_turns,
)

if TYPE_CHECKING:
    from hybridcoref.neural.network import Network

Candidates = dict[Mention | None, float]
# A candidate that is less likely than this is not recorded.
LEAST_PROBABILITY = 0.001


def decode(
    outline: Outline, evidence: Evidence, names: MainNames | None, source: str
) -> Resolution:
    """With `names`, by entity: a mention joins the one whose mentions together are likeliest.

    Without, it follows its best antecedent.
    """
    group_of: dict[Mention, int] = {}
    groups: list[list[Mention]] = []
    links = []
    assignment = NameAssignment[int](names) if names else None
    turns = [turn for turn in outline.turns if turn.heading.stop < turn.tokens.stop]
    mentions = list(evidence.antecedents)
    shown = {turn: speaker_mentions(turn, mentions) for turn in turns}
    # A turn's first *ich* is the one whom its heading names, whatever the model thinks.
    heading_of = {
        ich: heading for heading, ich in shown.values() if heading and ich and heading < ich
    }
    for mention, candidates in evidence.antecedents.items():
        if heading := heading_of.get(mention):
            candidates = {heading: 1.0}
        chances = pooled(candidates, group_of)
        best = max(candidates, key=candidates.__getitem__)
        group = (
            assignment.choose(mention, chances) if assignment else likeliest({best: 1.0}, group_of)
        )
        if group is None:
            group = len(groups)
            groups.append([])
        else:
            members = [other for other in candidates if other and group_of[other] == group]
            antecedent = max(members, key=candidates.__getitem__, default=groups[group][-1])
            links.append(Link(mention, antecedent, source, chances.get(group, LEAST_PROBABILITY)))
        if assignment:
            assignment.note(mention, group)
        group_of[mention] = group
        groups[group].append(mention)
    entities = named_entities(groups)
    id_of = {mention: entity.id for entity in entities for mention in entity.mentions}

    speakers, addressees = _roles_in_turns(shown, mentions)
    evidence = Evidence(
        evidence.antecedents,
        {**evidence.speakers, **speakers},
        {**evidence.addressees, **addressees},
    )
    spans = {(quote.first, quote.last) for quote in outline.quotes}
    spans |= {(turn.heading.stop, turn.tokens[-1]) for turn in turns}
    quotes = [
        Quote(
            first,
            last,
            likeliest(evidence.speakers.get(first, {}), id_of),
            likeliest(evidence.addressees.get(first, {}), id_of),
        )
        for first, last in sorted(spans, key=lambda span: (span[0], -span[1]))
    ]
    return Resolution(outline.document, entities, quotes, links, evidence)


def _roles_in_turns(
    shown: Mapping[Turn, SpeakerMentions], mentions: Sequence[Mention]
) -> tuple[Mapping[int, Candidates], Mapping[int, Candidates]]:
    """A turn is spoken by its heading or *ich*, and to its own first *du*."""
    speakers: dict[int, Candidates] = {}
    addressees: dict[int, Candidates] = {}
    for turn, speaker in zip(shown, speakers_of_turns(shown), strict=True):
        if speaker:
            speakers[turn.heading.stop] = {speaker: 1.0}
        by_family: dict[str, Mention] = {}
        for mention in mentions_within(mentions, turn.tokens):
            if pronoun := pronoun_of(mention.norm):
                by_family.setdefault(pronoun.family, mention)
        if addressee := by_family.get("du") or by_family.get("euch"):
            addressees[turn.heading.stop] = {addressee: 1.0}
    return speakers, addressees


@dataclass(frozen=True)
class Conventions:
    """For any but the defaults, the document must be parsed."""

    prepositions: bool = False
    contractions: bool = True
    bound_pronouns: bool = True
    # The odds that a mention starts a new entity are multiplied by this.
    new_entity_odds: float = 1.0
    # Analyses mentions, so that decoding can keep main names together. The networks see none of it.
    profiles: Callable[[Sequence[Mention]], Iterable[Profile]] | None = None

    def to_model(self, mention: Mention) -> Mention:
        return without_preposition(mention, self.contractions) if self.prepositions else mention

    def from_model(self, mention: Mention) -> Mention | None:
        if not self.bound_pronouns and is_bound_pronoun(mention):
            return None
        if self.prepositions:
            return with_preposition(mention)
        return mention if self.contractions else without_preposition(mention, self.contractions)


_LEAST_SPAN_PROBABILITY = 0.01
# A share of the tokens suits running text. In *Eva rief ihren Sohn*, most words are mentions.
_FEWEST_TOKENS = 100
# On dev, the network expects a partner for 0.4 of a text's mentions where singletons are marked,
# and for 0.8 where they are not.
_LEAST_SHARE_WITH_A_PARTNER = 0.6

# Rows of candidates, and the probabilities of a new entity and of each of them.
_Answer = tuple[list[int], list[float]]


class EncodedDocument:
    """A document with its word vectors, [tokens, width]."""

    def __init__(
        self, outline: Outline, words: Tensor, network: "Network", conventions: Conventions
    ) -> None:
        self._outline, self._words, self._conventions = outline, words, conventions
        self._network, self._config = network, network.config

    @cached_property
    def proposals(self) -> dict[Mention, float]:
        """The spans that survive pruning, each with its probability of being a mention."""
        proposals: dict[Mention, float] = {}
        with workers() as pool:
            for spans in pool.map(self._proposed, self._outline.segments):
                for span, probability in spans:
                    if mention := self._conventions.from_model(span):
                        proposals.setdefault(mention, probability)
        return proposals

    def spans_above(self, threshold: float) -> list[Mention]:
        return best_spans(self.proposals, threshold, nested=self._config.scheme == PHRASES)

    def vectors_of(self, mentions: Sequence[Mention]) -> Any:
        """The word vector of each mention's head, as a NumPy array [mentions, width]."""
        return self._words[[mention.head for mention in mentions]].half().cpu().numpy()

    def candidates(self, model: str) -> list[Mention]:
        """The spans that a model starts from. One that can discard some is offered more."""
        config = self._config
        discards = model == INCREMENTAL and config.discard
        return self.spans_above(
            config.candidate_threshold if discards else config.mention_threshold
        )

    def include_singletons(self, given: Sequence[Mention]) -> bool:
        """Whether a network that learnt without singletons has been given many of them.

        It would link them all, since every given mention that it has met had a partner.
        """
        if self._config.singletons or not self._config.predicted_mentions:
            return False
        expected = sum(self.proposals.get(mention, 0.0) for mention in given)
        return expected < _LEAST_SHARE_WITH_A_PARTNER * len(given)

    def resolve(self, mentions: Iterable[Mention] | None = None, model: str = C2F) -> Resolution:
        """With the given mentions, all of which are kept, or with the model's own."""
        if mentions is not None:
            given = list(mentions)
            return self.link(given, [model], self.include_singletons(given), keep_all=True)[model]
        result = self.link(self.candidates(model), [model], predicted=True)[model]
        return result if self._config.singletons else without_singletons(result)

    @torch.inference_mode()
    def link(
        self,
        mentions: Iterable[Mention],
        models: Sequence[str],
        predicted: bool,
        profiles: Iterable[Profile] | None = None,
        keep_all: bool = False,
    ) -> dict[str, Resolution]:
        """Each model's entities. A `predicted` mention may be wrong, and may be discarded.

        A caller that has the mentions' `profiles` saves their analysis. With `keep_all`, a
        discarded mention stays as an entity of its own.
        """
        ordered = sorted(set(mentions))
        table = self._outline.table(map(self._conventions.to_model, ordered))
        memory = Memory(self._config.entities_in_play)
        if profiles is None:
            profiles = self._conventions.profiles(ordered) if self._conventions.profiles else ()
        names = MainNames(profiles if self._config.decode_by_entity else ())
        assignment = NameAssignment[EntityState](names)
        antecedents: dict[str, dict[Mention, Candidates]] = {model: {} for model in models}
        roles: tuple[dict[int, Candidates], ...] = ({}, {})
        for tokens, window in self._windows(table, predicted):
            own = [ordered[row] for row in window.table.row[window.anaphors].tolist()]
            for model in models:
                if model == C2F:
                    answers = self._rank(window)
                else:
                    decoder = self._network.decoder(self._words, memory, table, window, predicted)
                    answers = self._follow(decoder, memory, own, assignment)
                for mention, answer in zip(own, answers, strict=True):
                    if answer:
                        antecedents[model][mention] = _candidates(ordered, *answer)
                    elif keep_all:
                        antecedents[model][mention] = {None: 1.0}
            pointers = window.pointers
            for quote, rows, probabilities in zip(
                self._outline.quote_table[pointers.quotes, 0].tolist(),
                window.table.row[pointers.candidates].tolist(),
                pointers.log_probabilities.exp().transpose(1, 2).tolist(),
                strict=True,
            ):
                for role in (SPEAKER, ADDRESSEE) if quote in tokens else ():
                    roles[role][quote] = _candidates(ordered, rows, probabilities[role])
        by_entity = names if self._config.decode_by_entity else None
        return {
            model: decode(self._outline, Evidence(antecedents[model], *roles), by_entity, model)
            for model in models
        }

    @torch.inference_mode()
    def _proposed(self, segment: Segment) -> list[tuple[Mention, float]]:
        config, proposer = self._config, self._network.heads.proposer
        least = min(_LEAST_SPAN_PROBABILITY, config.mention_threshold, config.candidate_threshold)
        first, last = proposer.spans_within(segment.tokens, self._outline.sentence)
        logits = proposer(self._words, first, last)
        is_short_text = len(self._words) < _FEWEST_TOKENS
        tokens = _FEWEST_TOKENS if is_short_text else len(segment.tokens)
        kept = max(1, round(config.spans_per_token * tokens))
        probabilities, best = logits.sigmoid().topk(min(kept, config.max_spans, len(logits)))
        spans = zip(first[best].tolist(), last[best].tolist(), probabilities.tolist(), strict=True)
        return [(Mention(self._outline.document, a, b), p) for a, b, p in spans if p >= least]

    def _windows(self, table: MentionTable, predicted: bool) -> Iterator[tuple[range, Window]]:
        """They don't depend on each other, and so are made while the caller works on the last."""
        heads, quotes = self._network.heads, self._outline.quote_table
        segments = self._outline.segments[:: self._config.segments_per_window]
        cuts = ranges_between([each.tokens.start for each in segments], len(self._words))
        stretches = {tokens: rows for tokens in cuts if (rows := table.rows_within(tokens))}

        @torch.inference_mode()
        def spans_in(rows: range) -> Tensor:
            own = slice(rows.start, rows.stop)
            spans: Tensor = heads.spans(self._words, table.first[own], table.last[own])
            return spans

        @torch.inference_mode()
        def window_of(rows: range) -> Window:
            window: Window = heads(self._words, table, quotes, rows, predicted, spans)
            return window

        if stretches:
            with workers() as pool:
                spans = torch.cat(list(pool.map(spans_in, stretches.values())))
                windows = pool.map(window_of, stretches.values())
                yield from zip(in_stage(LINKING, stretches), windows, strict=True)

    def _rank(self, window: Window) -> Iterator[_Answer | None]:
        rows = window.table.row[window.antecedents.candidates]
        probabilities = self._probabilities(window.antecedents.fine)
        return zip(rows.tolist(), probabilities.tolist(), strict=True)

    def _follow(
        self,
        decoder: IncrementalDecoder,
        memory: Memory,
        mentions: list[Mention],
        assignment: NameAssignment[EntityState],
    ) -> Iterator[_Answer | None]:
        """An entity is known by its last mention. A mention that is discarded has no answer."""
        for mention in mentions:
            scores = decoder.scores()
            if scores[DISCARD].exp() > 1 - self._config.mention_threshold:
                decoder.take(DISCARD)
                yield None
                continue
            entities = list(memory.in_play)
            answer = [each.last for each in entities], self._probabilities(scores[NEW:]).tolist()
            chosen = assignment.choose(
                mention, dict(zip([None, *entities], answer[1], strict=True))
            )
            choice = FIRST_ENTITY + entities.index(chosen) if chosen in entities else NEW
            if entity := decoder.take(choice):
                assignment.note(mention, entity)
            yield answer

    def _probabilities(self, scores: Tensor) -> Tensor:
        """From scores whose first column is that of a new entity."""
        favoured = scores.clone()
        favoured[..., 0] += log(self._conventions.new_entity_odds)
        return favoured.softmax(-1)


def _candidates(mentions: list[Mention], rows: list[int], probabilities: list[float]) -> Candidates:
    """The first probability is that of "no one", and the others belong to the `rows`."""
    no_one, *others = probabilities
    return {None: no_one} | {
        mentions[row]: probability
        for row, probability in zip(rows, others, strict=True)
        if probability >= LEAST_PROBABILITY
    }
