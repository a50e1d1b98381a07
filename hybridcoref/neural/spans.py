"""Span vectors, and the proposal of mentions."""

import torch
from torch import Tensor, nn

from hybridcoref.neural.config import NeuralConfig


class SpanEmbedder(nn.Module):
    """Start, end, attention-weighted mean and width. Words are projected first, for speed."""

    def __init__(self, width: int, hidden: int, config: NeuralConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.project = nn.Linear(width, 3 * hidden + 1)
        self.width = nn.Embedding(config.max_span_width, hidden)
        nn.init.normal_(self.width.weight, std=0.1)

    def forward(self, words: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """[spans, hidden]. Of a wider span than allowed, the mean sees only the last words."""
        most, hidden = self.width.weight.shape
        inside = last[:, None] - torch.arange(most, device=last.device)  # [spans, most]
        outside = inside < first[:, None]
        inside = torch.maximum(inside, first[:, None])
        needed, places = torch.cat([first[:, None], inside], 1).unique(return_inverse=True)
        projected = self.project(self.dropout(words[needed].float()))
        starts, ends, means, attention = projected.split([hidden, hidden, hidden, 1], 1)
        weights = attention[places[:, 1:], 0].masked_fill(outside, -torch.inf).softmax(1)
        mean = (weights[:, :, None] * nn.functional.embedding(places[:, 1:], means)).sum(1)
        width = self.width((last - first).clamp(max=most - 1))
        spans: Tensor = starts[places[:, 0]] + ends[places[:, 1]] + mean + width
        return spans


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

    def forward(self, words: Tensor, sentence: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """First word, last word and logit of every short span that stays within a sentence."""
        first = torch.arange(len(words), device=words.device).repeat_interleave(self._max_width)
        last = first + torch.arange(self._max_width, device=words.device).repeat(len(words))
        valid = (last < len(words)) & (sentence[first] == sentence[last.clamp(max=len(words) - 1)])
        first, last = first[valid], last[valid]
        return first, last, self.output(self.score(self.spans(words, first, last)))[:, 0]
