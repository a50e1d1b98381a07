"""Each quote points at a nearby mention as its speaker, and at another as its addressee."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hybridcoref.german.pronouns import FAMILIES
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.dropout import Dropout
from hybridcoref.neural.features import BUCKETS, NO_QUOTE, POLITE, MentionTable, bucket
from hybridcoref.neural.spans import Words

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
        first, last, first_sentence, last_sentence, paragraph = quotes[numbers].T[:, :, None]
        opens = torch.searchsorted(table.first, first.contiguous())
        closes = torch.searchsorted(table.first, last.contiguous(), right=True)
        steps = torch.arange(_BEFORE + _INSIDE + _AFTER)
        side = (steps >= _BEFORE).long() + (steps >= _BEFORE + _INSIDE)  # before, inside, after
        rows = torch.where(side < 2, opens + steps - _BEFORE, closes + steps - _BEFORE - _INSIDE)
        valid = (rows >= start) & (rows < len(table)) & ((side != 1) | (rows < closes))
        rows = rows.clamp(0, len(table) - 1)
        found = table[rows]
        # A quote's own *ich* is its speaker, but says nothing about who that is.
        valid &= (side != 1) | ~torch.isin(found.form, steps.new_tensor(_DEICTIC))

        turn = (found.quote - numbers[:, None]).clamp(-6, 2) + 7
        features = (
            steps,
            side * BUCKETS + bucket(found.first - torch.where(side < 2, first, last)),
            side * BUCKETS
            + bucket(found.sentence - torch.where(side < 2, first_sentence, last_sentence)),
            (found.paragraph - paragraph).clamp(-6, 2) + 6,
            turn.masked_fill(found.quote == NO_QUOTE, 0),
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
