"""One encoder pass over a document, from which mentions and entities are decoded."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from hybridcoref.core.document import Document
from hybridcoref.core.grouping import best_spans, likeliest, pooled
from hybridcoref.core.resolution import Evidence, Link, Mention, Quote, Resolution
from hybridcoref.german.naming import named_entities
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import MentionTable, quote_table
from hybridcoref.neural.heads import Heads
from hybridcoref.neural.segments import Segment
from hybridcoref.neural.speakers import ADDRESSEE, SPEAKER
from hybridcoref.syntax.quotes import find_quotes

SOURCE = "c2f"
_LEAST_SPAN_PROBABILITY = 0.01
_LEAST_CANDIDATE_PROBABILITY = 0.001

Candidates = dict[Mention | None, float]


class Reading:
    """A document with its word vectors, [tokens, width]."""

    def __init__(
        self,
        document: Document,
        segments: Sequence[Segment],
        words: Tensor,
        heads: Heads,
        config: NeuralConfig,
    ) -> None:
        self._document, self._segments, self._words = document, segments, words
        self._heads, self._config = heads, config

    @torch.no_grad()
    def proposals(self) -> dict[Mention, float]:
        """The spans that survive pruning, each with its probability of being a mention."""
        sentence = torch.tensor(self._document.sentence_of)
        proposals = {}
        for segment in self._segments:
            start, stop = segment.tokens.start, segment.tokens.stop
            first, last, logits = self._heads.proposer(
                self._words[start:stop], sentence[start:stop]
            )
            kept = max(1, round(self._config.spans_per_token * len(segment.tokens)))
            probabilities, best = logits.sigmoid().topk(min(kept, len(logits)))
            spans = zip((first[best] + start).tolist(), (last[best] + start).tolist(), strict=True)
            for span, probability in zip(spans, probabilities.tolist(), strict=True):
                if probability >= _LEAST_SPAN_PROBABILITY:
                    proposals[Mention(self._document, *span)] = probability
        return proposals

    def resolve(self, mentions: Iterable[Mention] | None = None) -> Resolution:
        """Each mention joins the entity whose mentions together are its likeliest antecedent."""
        ordered = sorted(set(best_spans(self.proposals()) if mentions is None else mentions))
        quotes = find_quotes(self._document)
        evidence = self._evidence(ordered, quotes)
        group_of: dict[Mention, int] = {}
        groups: list[list[Mention]] = []
        links = []
        for mention in ordered:
            candidates = evidence.antecedents[mention]
            group = likeliest(candidates, group_of)
            if group is None:
                group = len(groups)
                groups.append([])
            else:
                members = [other for other in candidates if other and group_of[other] == group]
                antecedent = max(members, key=candidates.__getitem__)
                links.append(Link(mention, antecedent, SOURCE, pooled(candidates, group_of)[group]))
            group_of[mention] = group
            groups[group].append(mention)
        entities = named_entities(groups)
        id_of = {mention: entity.id for entity in entities for mention in entity.mentions}
        attributed = [
            Quote(
                quote.first,
                quote.last,
                likeliest(evidence.speakers.get(quote.first, {}), id_of),
                likeliest(evidence.addressees.get(quote.first, {}), id_of),
            )
            for quote in quotes
        ]
        return Resolution(self._document, entities, attributed, links, evidence)

    @torch.no_grad()
    def _evidence(self, mentions: list[Mention], quotes: list[Quote]) -> Evidence:
        table = MentionTable.of(self._document, mentions, quotes)
        quote_rows = quote_table(self._document, quotes)
        antecedents: dict[Mention, Candidates] = {}
        roles: tuple[dict[int, Candidates], ...] = ({}, {})
        for segment in self._segments:
            rows = table.rows_within(segment.tokens)
            if not rows:
                continue
            window = self._heads(self._words, table, quote_rows, rows)
            scores, pointers = window.antecedents, window.pointers
            found = _candidates(mentions, scores.candidates + window.offset, scores.fine.softmax(1))
            antecedents.update(zip(mentions[rows.start : rows.stop], found, strict=True))
            firsts = quote_rows[pointers.quotes, 0]
            own = (firsts >= segment.tokens.start) & (firsts < segment.tokens.stop)
            for role in (SPEAKER, ADDRESSEE):
                probabilities = pointers.log_probabilities[own, :, role].exp()
                found = _candidates(
                    mentions, pointers.candidates[own] + window.offset, probabilities
                )
                roles[role].update(zip(firsts[own].tolist(), found, strict=True))
        return Evidence(antecedents, roles[SPEAKER], roles[ADDRESSEE])


def _candidates(mentions: list[Mention], rows: Tensor, probabilities: Tensor) -> list[Candidates]:
    """Column 0 of `probabilities` is "no one", and the others belong to the mentions at `rows`."""
    return [
        {None: no_one}
        | {
            mentions[row]: probability
            for row, probability in zip(candidate_rows, others, strict=True)
            if probability >= _LEAST_CANDIDATE_PROBABILITY
        }
        for candidate_rows, (no_one, *others) in zip(
            rows.tolist(), probabilities.tolist(), strict=True
        )
    ]
