"""Span vectors, and the proposal of mentions."""

from typing import Protocol

import torch
from torch import Tensor, nn

from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.dropout import Dropout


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
        inside = last[:, None] - torch.arange(self._most)  # [spans, most]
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
        first = torch.arange(tokens.start, tokens.stop).repeat_interleave(self._max_width)
        last = first + torch.arange(self._max_width).repeat(len(tokens))
        # A sentence that is longer than a segment may have a mention across the cut.
        valid = sentence[first] == sentence[last.clamp(max=len(sentence) - 1)]
        valid &= last < len(sentence)
        return first[valid], last[valid]

    def forward(self, words: Words, first: Tensor, last: Tensor) -> Tensor:
        """[spans]: the logit of being a mention."""
        logits: Tensor = self.output(self.score(self.spans(words, first, last)))[:, 0]
        return logits
