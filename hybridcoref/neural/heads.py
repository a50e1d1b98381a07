"""Everything above the encoder: mention proposal, speakers and antecedents."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hybridcoref.neural.antecedents import Antecedents, AntecedentScorer
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import FORMS, NO_QUOTE, MentionTable
from hybridcoref.neural.spans import MentionProposer, SpanEmbedder
from hybridcoref.neural.speakers import Pointers, SpeakerPointer

# Speakers are often named after their words, so a window looks ahead too.
_LOOKAHEAD_MENTIONS = 40


@dataclass(frozen=True)
class Window:
    """Scores for one segment's mentions. Row 0 of its candidates is the document's row `offset`."""

    offset: int
    antecedents: Antecedents
    pointers: Pointers


class Heads(nn.Module):
    def __init__(self, width: int, config: NeuralConfig) -> None:
        super().__init__()
        hidden = config.hidden
        self._lookback = config.lookback_mentions
        self.proposer = MentionProposer(width, config)
        self.spans = SpanEmbedder(width, hidden, config)
        self.form = nn.Embedding(2 * FORMS, hidden)
        nn.init.normal_(self.form.weight, std=0.3)
        self.span_norm = nn.LayerNorm(hidden)
        self.context = nn.LSTM(hidden, hidden // 2, bidirectional=True)
        self.pointer = SpeakerPointer(width, config)
        self.role_gates = nn.Linear(hidden, 2)
        self.role_vector = nn.Linear(hidden, hidden, bias=False)
        self.mention_norm = nn.LayerNorm(hidden)
        self.scorer = AntecedentScorer(config)

    def forward(self, words: Tensor, table: MentionTable, quotes: Tensor, rows: range) -> Window:
        """Score the given rows of a document's mentions, among a bounded number around them."""
        offset = max(0, rows.start - self._lookback)
        table = table[offset : rows.stop + _LOOKAHEAD_MENTIONS]
        quoted = table.quote != NO_QUOTE
        spans = self.spans(words, table.first, table.last) + self.form(table.form + FORMS * quoted)
        vectors = self.span_norm(spans)
        vectors = vectors + self.context(vectors)[0]
        pointers = self.pointer(words, vectors, table, quotes)

        # [quotes + 1, mentions, role], with a last row of zeros for narration
        by_quote = vectors.new_zeros(len(pointers.quotes) + 1, len(table), 2).scatter_add(
            1,
            pointers.candidates[:, :, None].expand(-1, -1, 2),
            pointers.log_probabilities[:, 1:].exp(),
        )
        quote_row = torch.searchsorted(pointers.quotes, table.quote).masked_fill(~quoted, -1)
        # *Ich* takes on the vector of its speaker and *du* that of its addressee, through a gate.
        role_vectors = torch.einsum("qmr,mh->qrh", by_quote, vectors)[quote_row]
        taken_on = (self.role_gates(vectors).sigmoid()[:, :, None] * role_vectors).sum(1)
        vectors = self.mention_norm(vectors + taken_on + self.role_vector(taken_on))

        anaphors = slice(rows.start - offset, rows.stop - offset)
        return Window(offset, self.scorer(vectors, by_quote[quote_row], table, anaphors), pointers)
