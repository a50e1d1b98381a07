"""The coarse-to-fine model above the encoder (Lee, He and Zettlemoyer 2018).

Antecedent scoring, span vectors and the proposal of mentions, a pointer from each quote to its
speaker and its addressee, and the window of mentions in which antecedents are scored.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from hybridcoref.german.function_words import FAMILIES
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import (
    BUCKETS,
    FORMS,
    NO_QUOTE,
    NO_SPEAKER,
    PERSONS,
    POLITE,
    MentionTable,
    bucket,
    pair_features,
)

_GENERATOR: ContextVar[torch.Generator | None] = ContextVar("generator", default=None)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Give this thread's dropout random numbers of its own."""
    token = _GENERATOR.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _GENERATOR.reset(token)


class Dropout(nn.Module):
    """Repeats with the seed, although several threads draw at once."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._share = share

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self._share:
            return values
        kept = torch.rand(values.shape, generator=_GENERATOR.get(), device=values.device)
        return values * kept.ge_(self._share).div_(1 - self._share)


@dataclass(frozen=True)
class Antecedents:
    """In both score tensors, column 0 stands for a new entity."""

    coarse: Tensor  # [anaphors, 1 + mentions]
    candidates: Tensor  # [anaphors, best]: rows of the mention table
    fine: Tensor  # [anaphors, 1 + best]


class PairScorer(nn.Module):
    """The layers that compare a mention with an earlier mention, or with an entity."""

    def __init__(self, config: NeuralConfig) -> None:
        super().__init__()
        hidden, pair = config.hidden, config.hidden // 2
        self._split = [pair, hidden]
        self._relations = pair_features(config)
        sizes = list(self._relations.values())
        self._offsets = torch.tensor([0, *sizes[:-1]]).cumsum(0)
        self.dropout = Dropout(config.dropout)
        self.bilinear = nn.Linear(hidden, hidden)
        self.anaphor = nn.Linear(hidden, pair + hidden)
        self.antecedent = nn.Linear(hidden, pair + hidden)
        self.product = nn.Linear(hidden, pair)
        self.roles = nn.Linear(8, pair, bias=False)
        self.coarse_features = nn.Embedding(sum(sizes), 1)
        self.fine_features = nn.EmbeddingBag(sum(sizes), pair, mode="sum")
        nn.init.zeros_(self.coarse_features.weight)
        nn.init.normal_(self.fine_features.weight, std=0.1)
        self.score = nn.Sequential(nn.GELU(), nn.Linear(pair, 1))
        self.new = nn.Sequential(nn.Linear(hidden, hidden), nn.GELU(), nn.Linear(hidden, 1))

    def features(self, later: MentionTable, earlier: MentionTable) -> Tensor:
        """[later, earlier, features]: rows of the two feature tables."""
        later = later[:, None]
        values = [relation(later, earlier) for relation in self._relations]
        return torch.stack(values, 2) + self._offsets.to(later.row.device)

    def similarity(self, own: Tensor, others: Tensor) -> Tensor:
        """[own, others]"""
        scores: Tensor = self.bilinear(own) @ others.T / others.shape[1] ** 0.5
        return scores

    def prior(self, features: Tensor) -> Tensor:
        # Scaled up, because Adam moves a lone weight by one learning rate a step at most.
        scores: Tensor = 8 * self.coarse_features(features).sum((2, 3))
        return scores

    def context(self, features: Tensor, roles: Tensor) -> Tensor:
        """[own, candidates, pair]: what the pair layer knows besides the two vectors."""
        embedded = self.fine_features(features.flatten(0, 1)).unflatten(0, features.shape[:2])
        context: Tensor = embedded + 4 * self.roles(torch.cat([roles, (roles + 1e-4).sqrt()], 2))
        return context

    def fine(self, own: Tensor, others: Tensor, candidates: Tensor, context: Tensor) -> Tensor:
        """[own, candidates], which are rows of `others`. Adds to the coarse score."""
        projected = nn.functional.embedding(candidates, self.antecedent(others))
        return self.paired(self.anaphor(own), projected, context)

    def paired(self, anaphors: Tensor, candidates: Tensor, context: Tensor) -> Tensor:
        """`fine`, for vectors that have been through `anaphor` and `antecedent`."""
        own_term, own_factor = anaphors[:, None].split_with_sizes(self._split, 2)
        term, factor = candidates.split_with_sizes(self._split, 2)
        pairs = own_term + term + self.product(own_factor * factor) + context
        scores: Tensor = 3 * self.score(pairs)[:, :, 0]
        return scores


class AntecedentScorer(PairScorer):
    def __init__(self, config: NeuralConfig) -> None:
        super().__init__(config)
        self._best, self._refinements = config.antecedents, config.refinements
        if config.refinements:
            self.refinement_gate = nn.Linear(2 * config.hidden, config.hidden)
            nn.init.constant_(self.refinement_gate.bias, 1.0)

    def forward(
        self, vectors: Tensor, roles: Tensor, table: MentionTable, anaphors: slice
    ) -> Antecedents:
        """Score the earlier mentions of `table` for its rows `anaphors`.

        `roles` is [anaphors, mentions, 4]: how likely either is the speaker, and the addressee,
        of the quote around the other.
        """
        features = self.features(table[anaphors], table)
        vectors = self.dropout(vectors)
        own = vectors[anaphors]
        coarse = self.similarity(own, vectors) + self.prior(features)
        is_later = table.row[anaphors, None] <= table.row
        is_elsewhere = table.text[anaphors, None] != table.text
        coarse = coarse.masked_fill(is_later | is_elsewhere, -torch.inf)
        best, candidates = coarse.topk(min(self._best, len(table)), dim=1)
        chosen = torch.arange(len(own), device=own.device)[:, None], candidates
        context = self.context(features[chosen], roles[chosen])

        new = self.new(own)
        fine = torch.cat([new, best + self.fine(own, vectors, candidates, context)], 1)
        for _ in range(self._refinements):
            # Higher order: a mention takes on part of its expected antecedent, and asks again.
            options = torch.cat([own[:, None], vectors[candidates]], 1)
            expected = torch.einsum("ak,akh->ah", fine.softmax(1), options)
            kept = self.refinement_gate(torch.cat([own, expected], 1)).sigmoid()
            own = kept * own + (1 - kept) * expected
            vectors = torch.cat([vectors[: anaphors.start], own, vectors[anaphors.stop :]])
            fine = torch.cat([new, best + self.fine(own, vectors, candidates, context)], 1)
        return Antecedents(torch.cat([new, coarse], 1), candidates, fine)


class Words(Protocol):
    """A document's word vectors, such as a tensor [tokens, width]."""

    def __getitem__(self, tokens: Tensor, /) -> Tensor: ...


class SpanEmbedder(nn.Module):
    """Start, end, attention-weighted mean and width. Words are projected first, for speed."""

    def __init__(self, width: int, hidden: int, config: NeuralConfig) -> None:
        super().__init__()
        self._hidden, self._most = hidden, config.max_span_width
        self.dropout = Dropout(config.dropout)
        self.project = nn.Linear(width, 3 * hidden + 1)
        self.width = nn.Embedding(self._most, hidden) if config.span_width else None
        if self.width:
            nn.init.normal_(self.width.weight, std=0.1)

    def forward(self, words: Words, first: Tensor, last: Tensor) -> Tensor:
        """[spans, hidden]. Of a wider span than allowed, the mean sees only the last words."""
        inside = last[:, None] - torch.arange(self._most, device=last.device)  # [spans, most]
        outside = inside < first[:, None]
        inside = torch.maximum(inside, first[:, None])
        needed, places = torch.cat([first[:, None], inside], 1).unique(return_inverse=True)
        projected = self.project(self.dropout(words[needed].float()))
        starts, ends, means, attention = projected.split([self._hidden] * 3 + [1], 1)
        weights = attention[places[:, 1:], 0].masked_fill(outside, -torch.inf).softmax(1)
        counts = (~outside).sum(1)
        mean = nn.functional.embedding_bag(
            places[:, 1:][~outside],
            means.contiguous(),
            counts.cumsum(0) - counts,
            mode="sum",
            per_sample_weights=weights[~outside],
        )
        spans: Tensor = starts.index_select(0, places[:, 0]) + ends.index_select(0, places[:, 1])
        return spans + mean + (self.width(counts - 1) if self.width else 0)


class MentionProposer(nn.Module):
    def __init__(self, width: int, config: NeuralConfig) -> None:
        super().__init__()
        hidden = config.hidden // 2
        self._max_width = config.max_span_width
        self.spans = SpanEmbedder(width, hidden, config)
        self.score = nn.Sequential(nn.GELU(), nn.Linear(hidden, hidden), nn.GELU())
        self.output = nn.Linear(hidden, 1)
        # Few spans are mentions. Starting there keeps the first gradients small.
        nn.init.constant_(self.output.bias, -3.0)

    def spans_within(self, tokens: range, sentence: Tensor) -> tuple[Tensor, Tensor]:
        """First and last word of every span that is short enough, and stays within a sentence."""
        starts = torch.arange(tokens.start, tokens.stop, device=sentence.device)
        first = starts.repeat_interleave(self._max_width)
        last = first + torch.arange(self._max_width, device=sentence.device).repeat(len(tokens))
        # A sentence that is longer than a segment may have a mention across the cut.
        valid = sentence[first] == sentence[last.clamp(max=len(sentence) - 1)]
        valid &= last < len(sentence)
        return first[valid], last[valid]

    def forward(self, words: Words, first: Tensor, last: Tensor) -> Tensor:
        """[spans]: the logit of being a mention."""
        logits: Tensor = self.output(self.score(self.spans(words, first, last)))[:, 0]
        return logits


SPEAKER, ADDRESSEE = 0, 1
_BEFORE, _INSIDE, _AFTER = 26, 8, 6
_DEICTIC = [*(FAMILIES.index(family) for family in ("ich", "du", "euch")), POLITE]


@dataclass(frozen=True)
class Pointers:
    quotes: Tensor  # [quotes]: their numbers in the document
    candidates: Tensor  # [quotes, candidates]: rows of the mention table
    log_probabilities: Tensor  # [quotes, 1 + candidates, role]; column 0 is "no one"


class SpeakerPointer(nn.Module):
    def __init__(self, width: int, config: NeuralConfig) -> None:
        super().__init__()
        hidden = config.hidden // 2
        self.quote = nn.Sequential(Dropout(config.dropout), nn.Linear(2 * width, 2 * hidden))
        self.mention = nn.Linear(config.hidden, 2 * hidden)
        self.product = nn.Linear(hidden, hidden)
        sizes = [_BEFORE + _INSIDE + _AFTER, 3 * BUCKETS, 3 * BUCKETS, 9, 10]
        self.features = nn.ModuleList(nn.Embedding(size, hidden) for size in sizes)
        for weight in self.features.parameters():
            nn.init.normal_(weight, std=0.2)
        self.score = nn.Sequential(nn.GELU(), nn.Linear(hidden, 2))
        self.no_one = nn.Sequential(nn.GELU(), nn.Linear(hidden, 2))

    def forward(
        self, words: Words, vectors: Tensor, table: MentionTable, quotes: Tensor, start: int
    ) -> Pointers:
        """Pointers for the quotes that begin among or just around the mentions from `start` on."""
        reach = 200  # tokens
        near = (quotes[:, 1] >= table.first[start] - reach) & (
            quotes[:, 0] <= table.last[-1] + reach
        )
        numbers = near.nonzero()[:, 0]
        first, last, first_sentence, last_sentence, paragraph, text = quotes[numbers].T[:, :, None]
        opens = torch.searchsorted(table.first, first.contiguous())
        closes = torch.searchsorted(table.first, last.contiguous(), right=True)
        steps = torch.arange(_BEFORE + _INSIDE + _AFTER, device=quotes.device)
        side = (steps >= _BEFORE).long() + (steps >= _BEFORE + _INSIDE)  # before, inside, after
        rows = torch.where(side < 2, opens + steps - _BEFORE, closes + steps - _BEFORE - _INSIDE)
        valid = (rows >= start) & (rows < len(table)) & ((side != 1) | (rows < closes))
        rows = rows.clamp(0, len(table) - 1)
        candidate = table[rows]
        valid &= candidate.text == text
        # A quote's own *ich* is its speaker, but says nothing about who that is.
        valid &= (side != 1) | ~torch.isin(candidate.form, steps.new_tensor(_DEICTIC))

        turn = (candidate.quote - numbers[:, None]).clamp(-6, 2) + 7
        features = (
            steps,
            side * BUCKETS + bucket(candidate.first - torch.where(side < 2, first, last)),
            side * BUCKETS
            + bucket(candidate.sentence - torch.where(side < 2, first_sentence, last_sentence)),
            (candidate.paragraph - paragraph).clamp(-6, 2) + 6,
            turn.masked_fill(candidate.quote == NO_QUOTE, 0),
        )
        marks = torch.cat([words[first[:, 0]], words[last[:, 0]]], 1).float()
        quote_term, quote_factor = self.quote(marks)[:, None].chunk(2, 2)
        mention_term, mention_factor = nn.functional.embedding(rows, self.mention(vectors)).chunk(
            2, 2
        )
        pairs = quote_term + mention_term + self.product(quote_factor * mention_factor)
        for embedding, feature in zip(self.features, features, strict=True):
            pairs = pairs + embedding(feature)
        scores = self.score(pairs).masked_fill(~valid[:, :, None], -torch.inf)
        return Pointers(
            numbers, rows, torch.cat([self.no_one(quote_term), scores], 1).log_softmax(1)
        )


# Speakers are often named after their words, so a window looks ahead too.
_LOOKAHEAD_MENTIONS = 40
RECALLED_FOR_A_NAME = 3


@dataclass(frozen=True)
class Window:
    """The mentions of one segment or a few, the `anaphors`, among a bounded number of others.

    Rows count within the window, and `table.row` gives those of the document.
    """

    table: MentionTable
    anaphors: slice
    vectors: Tensor  # [mentions, hidden]
    roles: Tensor  # [anaphors, mentions, 4]
    antecedents: Antecedents
    pointers: Pointers


class Heads(nn.Module):
    def __init__(self, width: int, config: NeuralConfig) -> None:
        super().__init__()
        hidden = config.hidden
        self._config = config
        self.proposer = MentionProposer(width, config)
        self.spans = SpanEmbedder(width, hidden, config)
        self.form = nn.Embedding(2 * FORMS, hidden)
        nn.init.normal_(self.form.weight, std=0.3)
        if config.same_speaker:
            self.person = nn.Embedding(2 * PERSONS, hidden)
            nn.init.normal_(self.person.weight, std=0.3)
        if config.predicted_mentions:
            self.found = nn.Parameter(0.3 * torch.randn(hidden))
        self.span_norm = nn.LayerNorm(hidden)
        self.context = nn.LSTM(hidden, hidden // 2, bidirectional=True)
        self.pointer = SpeakerPointer(width, config)
        self.role_gates = nn.Linear(hidden, 2)
        self.role_vector = nn.Linear(hidden, hidden, bias=False)
        self.mention_norm = nn.LayerNorm(hidden)
        self.scorer = AntecedentScorer(config)

    def forward(
        self,
        words: Words,
        table: MentionTable,
        quotes: Tensor,
        rows: range,
        predicted: bool,
        spans: Tensor | None = None,
    ) -> Window:
        """Score these rows of a document's mentions. They are `predicted`, or else given.

        A mention lies in many windows, so a caller that learns nothing may bring all their `spans`.
        """
        offset = max(0, rows.start - self._config.lookback_mentions)
        recalled = self._recalled(table, offset, rows)
        table = table[torch.cat([recalled, table.row[offset : rows.stop + _LOOKAHEAD_MENTIONS]])]
        anaphors = slice(len(recalled) + rows.start - offset, len(recalled) + rows.stop - offset)
        spans = self.spans(words, table.first, table.last) if spans is None else spans[table.row]
        vectors = self._mention_vectors(spans, table, predicted)
        pointers = self.pointer(words, vectors, table, quotes, len(recalled))

        # [quotes + 1, mentions, role], with a last row of zeros for narration
        by_quote = vectors.new_zeros(len(pointers.quotes) + 1, len(table), 2)
        if self._config.quote_roles:
            candidates = pointers.candidates[:, :, None].expand(-1, -1, 2)
            by_quote = by_quote.scatter_add(1, candidates, pointers.log_probabilities[:, 1:].exp())
        quote_row = torch.searchsorted(pointers.quotes, table.quote)
        quote_row = quote_row.masked_fill(~torch.isin(table.quote, pointers.quotes), -1)
        # *Ich* takes on the vector of its speaker and *du* that of its addressee, through a gate.
        role_vectors = torch.einsum("qmr,mh->qrh", by_quote, vectors)[quote_row]
        taken_on = (self.role_gates(vectors).sigmoid()[:, :, None] * role_vectors).sum(1)
        vectors = self.mention_norm(vectors + taken_on + self.role_vector(taken_on))

        as_voice = by_quote[:, anaphors][quote_row].transpose(0, 1)
        roles = torch.cat([by_quote[quote_row[anaphors]], as_voice], 2)
        antecedents = self._antecedents(vectors, roles, table, anaphors)
        return Window(table, anaphors, vectors, roles, antecedents, pointers)

    def _antecedents(
        self, vectors: Tensor, roles: Tensor, table: MentionTable, anaphors: slice
    ) -> Antecedents:
        """A segment's share at a time, for the pairs take most of a window's memory."""
        parts, start = [], anaphors.start
        for own in roles.chunk(self._config.segments_per_window):
            parts.append(self.scorer(vectors, own, table, slice(start, start + len(own))))
            start += len(own)
        return Antecedents(*map(torch.cat, zip(*(vars(p).values() for p in parts), strict=True)))

    def _mention_vectors(self, spans: Tensor, table: MentionTable, predicted: bool) -> Tensor:
        spans = spans + self.form(table.form + FORMS * (table.quote != NO_QUOTE))
        if self._config.same_speaker:
            spans = spans + self.person(table.person + PERSONS * (table.speaker != NO_SPEAKER))
        if self._config.predicted_mentions and predicted:
            spans = spans + self.found
        vectors: Tensor = self.span_norm(spans)
        return vectors + self._in_context(vectors, table.text)

    def _in_context(self, vectors: Tensor, text: Tensor) -> Tensor:
        """The LSTM's states, which begin anew in each text."""
        lengths = text.unique_consecutive(return_counts=True)[1]
        if len(lengths) == 1:
            states: Tensor = self.context(vectors)[0]
            return states
        texts = pack_sequence(list(vectors.split(lengths.tolist())), enforce_sorted=False)
        padded, _ = pad_packed_sequence(self.context(texts)[0], batch_first=True)
        return padded[torch.arange(padded.shape[1], device=text.device) < lengths[:, None]]

    def _recalled(self, table: MentionTable, offset: int, rows: range) -> Tensor:
        """The last rows before `offset` of each name or noun that returns after a long absence."""
        if not self._config.recall_names:
            return table.row[:0]
        own, between = table[rows.start : rows.stop], table[offset : rows.start]
        names = own.head_stem[own.is_nominal].unique()
        returning = names[~torch.isin(names, between.head_stem[between.is_nominal])]
        earlier = torch.isin(table.head_stem[:offset], returning).nonzero()[:, 0]
        matches = table.head_stem[earlier] == returning[:, None]  # [names, earlier]
        from_the_end = matches.sum(1, keepdim=True) - matches.cumsum(1)
        return earlier[(matches & (from_the_end < RECALLED_FOR_A_NAME)).any(0)]
