"""Coarse-to-fine antecedent scoring (Lee, He and Zettlemoyer 2018)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.dropout import Dropout
from hybridcoref.neural.features import MentionTable, pair_features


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
