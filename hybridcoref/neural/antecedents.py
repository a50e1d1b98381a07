"""Coarse-to-fine antecedent scoring (Lee, He and Zettlemoyer 2018)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.features import (
    BUCKETS,
    FORMS,
    QUOTE_RELATIONS,
    STRING_RELATIONS,
    MentionTable,
    bucket,
    quote_relation,
    string_relation,
)


@dataclass(frozen=True)
class Antecedents:
    """In both score tensors, column 0 stands for a new entity."""

    coarse: Tensor  # [anaphors, 1 + mentions]
    candidates: Tensor  # [anaphors, best]: rows of the mention table
    fine: Tensor  # [anaphors, 1 + best]


class AntecedentScorer(nn.Module):
    def __init__(self, config: NeuralConfig) -> None:
        super().__init__()
        hidden = config.hidden
        self._best = config.antecedents
        self.dropout = nn.Dropout(config.dropout)
        self.bilinear = nn.Linear(hidden, hidden)
        pair = hidden // 2
        self._split = [pair, hidden]
        self.anaphor = nn.Linear(hidden, pair + hidden)
        self.antecedent = nn.Linear(hidden, pair + hidden)
        self.product = nn.Linear(hidden, pair)
        self.roles = nn.Linear(8, pair, bias=False)
        sizes = [BUCKETS, BUCKETS, BUCKETS, STRING_RELATIONS * BUCKETS, QUOTE_RELATIONS]
        sizes += [FORMS * FORMS, 4 * FORMS * FORMS]
        self.offsets: Tensor
        self.register_buffer("offsets", torch.tensor([0, *sizes[:-1]]).cumsum(0), persistent=False)
        self.coarse_features = nn.Embedding(sum(sizes), 1)
        self.fine_features = nn.EmbeddingBag(sum(sizes), pair, mode="sum")
        nn.init.zeros_(self.coarse_features.weight)
        nn.init.normal_(self.fine_features.weight, std=0.1)
        self.score = nn.Sequential(nn.GELU(), nn.Linear(pair, 1))
        self.new = nn.Sequential(nn.Linear(hidden, hidden), nn.GELU(), nn.Linear(hidden, 1))

    def forward(
        self, vectors: Tensor, roles: Tensor, table: MentionTable, anaphors: slice
    ) -> Antecedents:
        """Score the earlier mentions of `table` for its rows `anaphors`.

        `roles` is [mentions, mentions, 2]: how likely the second mention is the speaker, and the
        addressee, of the quote around the first.
        """
        rows = torch.arange(len(table), device=vectors.device)
        distance = rows[anaphors, None] - rows
        features = self._features(table[anaphors][:, None], table, distance)
        vectors = self.dropout(vectors)
        own = vectors[anaphors]
        coarse = self.bilinear(own) @ vectors.T / vectors.shape[1] ** 0.5
        # Scaled up, because Adam moves a lone weight by one learning rate a step at most.
        coarse = coarse + 8 * self.coarse_features(features).sum((2, 3))
        coarse = coarse.masked_fill(distance <= 0, -torch.inf)
        best, candidates = coarse.topk(min(self._best, len(table)), dim=1)

        own_term, own_factor = self.anaphor(own)[:, None].split(self._split, 2)
        term, factor = nn.functional.embedding(candidates, self.antecedent(vectors)).split(
            self._split, 2
        )
        chosen = features[torch.arange(len(own), device=rows.device)[:, None], candidates]
        pairs = own_term + term + self.product(own_factor * factor)
        pairs = pairs + self.fine_features(chosen.flatten(0, 1)).view_as(pairs)
        later = rows[anaphors, None]
        both_ways = torch.cat([roles[later, candidates], roles[candidates, later]], 2)
        pairs = pairs + 4 * self.roles(torch.cat([both_ways, (both_ways + 1e-4).sqrt()], 2))
        fine = best + 3 * self.score(pairs)[:, :, 0]
        new = self.new(own)
        return Antecedents(torch.cat([new, coarse], 1), candidates, torch.cat([new, fine], 1))

    def _features(self, later: MentionTable, earlier: MentionTable, distance: Tensor) -> Tensor:
        """[anaphors, mentions, features]: rows of the shared feature table."""
        sentences = bucket(later.sentence - earlier.sentence)
        quotes = quote_relation(later, earlier)
        forms = later.form * FORMS + earlier.form
        # Whether *ich* meets *du* within one quote or in the next one makes all the difference.
        turn = (quotes - 2).clamp(0, 3)
        features = [
            bucket(distance),
            sentences,
            bucket(later.paragraph - earlier.paragraph),
            string_relation(later, earlier) * BUCKETS + sentences // 4,
            quotes,
            forms,
            turn * FORMS * FORMS + forms,
        ]
        return torch.stack(features, 2) + self.offsets
