"""The coarse-to-fine model above the encoder: mention proposal, speakers and antecedents."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hybridcoref.neural.antecedents import Antecedents, AntecedentScorer
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import FORMS, NO_QUOTE, NO_SPEAKER, PERSONS, MentionTable
from hybridcoref.neural.spans import MentionProposer, SpanEmbedder, Words
from hybridcoref.neural.speakers import Pointers, SpeakerPointer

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
        found: bool,
        spans: Tensor | None = None,
    ) -> Window:
        """Score these rows of a document's mentions. Those that were `found` may well be none.

        A mention lies in many windows, so a caller that learns nothing may bring all their `spans`.
        """
        offset = max(0, rows.start - self._config.lookback_mentions)
        recalled = self._recalled(table, offset, rows)
        table = table[torch.cat([recalled, table.row[offset : rows.stop + _LOOKAHEAD_MENTIONS]])]
        anaphors = slice(len(recalled) + rows.start - offset, len(recalled) + rows.stop - offset)
        spans = self.spans(words, table.first, table.last) if spans is None else spans[table.row]
        vectors = self._mention_vectors(spans, table, found)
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

    def _mention_vectors(self, spans: Tensor, table: MentionTable, found: bool) -> Tensor:
        spans = spans + self.form(table.form + FORMS * (table.quote != NO_QUOTE))
        if self._config.same_speaker:
            spans = spans + self.person(table.person + PERSONS * (table.speaker != NO_SPEAKER))
        if self._config.predicted_mentions and found:
            spans = spans + self.found
        vectors: Tensor = self.span_norm(spans)
        in_context: Tensor = self.context(vectors)[0]
        return vectors + in_context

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
