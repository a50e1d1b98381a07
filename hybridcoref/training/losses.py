"""A labelled document as tensors, and the coarse-to-fine losses on a stretch of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.evaluation.excerpts import labelled_excerpt
from hybridcoref.neural.features import MentionTable, Outline
from hybridcoref.neural.heads import Heads, Window, Words

NO_MENTION = 0
_NO_ONE, _UNLABELLED = -1, -2
_COARSE_WEIGHT = 0.3


@dataclass(frozen=True)
class Example:
    """A labelled document, and where its corpus is silent. An absent label there is no "none"."""

    labels: Resolution
    unlabelled_words: frozenset[int] = frozenset()
    has_addressees: bool = True

    def excerpt(self, stretch: range) -> "Example":
        unlabelled = (at - stretch.start for at in stretch if at in self.unlabelled_words)
        labels = labelled_excerpt(self.labels, stretch)
        return Example(labels, frozenset(unlabelled), self.has_addressees)


@dataclass(frozen=True)
class Targets:
    sentence: Tensor  # [tokens]
    quotes: Tensor  # as `Outline.quote_table`
    table: MentionTable
    predicted: bool
    entity: Tensor  # [mentions]
    is_first: Tensor  # [mentions]
    roles: Tensor  # [quotes, 2]: the entities of speaker and addressee
    unlabelled_words: Tensor

    @classmethod
    def of(cls, example: Example, outline: Outline, predicted: Iterable[Mention] | None) -> Self:
        """Spans that are `predicted` but not labelled join the mentions, as `NO_MENTION`."""
        labels = example.labels
        mentions = sorted({*labels.mentions, *(predicted or ())})
        entities = [labels.entity_of.get(mention) for mention in mentions]
        firsts = {entity.mentions[0] for entity in labels.entities}
        no_addressee = _NO_ONE if example.has_addressees else _UNLABELLED
        labelled = {
            quote.first: [quote.speaker or _NO_ONE, quote.addressee or no_addressee]
            for quote in labels.direct_quotes
        }
        roles = [labelled.get(quote.first, [_UNLABELLED] * 2) for quote in outline.quotes]
        return cls(
            outline.sentence,
            outline.quote_table,
            outline.table(mentions),
            predicted is not None,
            torch.tensor([each.id if each else NO_MENTION for each in entities], dtype=torch.long),
            torch.tensor([mention in firsts for mention in mentions], dtype=torch.bool),
            torch.tensor(roles, dtype=torch.long).reshape(-1, 2),
            torch.tensor(sorted(example.unlabelled_words), dtype=torch.long),
        )


def window_loss(heads: Heads, words: Words, targets: Targets, tokens: range) -> Tensor:
    """The summed loss of the spans, anaphors and quotes that begin within `tokens`."""
    rows = targets.table.rows_within(tokens)
    own = slice(rows.start, rows.stop)
    gold = targets.table[own][targets.entity[own] != NO_MENTION]
    first, last = heads.proposer.spans_within(tokens, targets.sentence)
    is_gold = ((first[:, None] == gold.first) & (last[:, None] == gold.last)).any(1)
    counts = is_gold | (first != last) | ~torch.isin(last, targets.unlabelled_words)
    loss = nn.functional.binary_cross_entropy_with_logits(
        heads.proposer(words, first, last), is_gold.float(), counts.float(), reduction="sum"
    )
    if not rows:
        return loss
    window = heads(words, targets.table, targets.quotes, rows, targets.predicted)
    return loss + _antecedent_loss(window, targets) + _speaker_loss(window, targets, tokens)


def _antecedent_loss(window: Window, targets: Targets) -> Tensor:
    scores, entity = window.antecedents, targets.entity[window.table.row]
    corefers = (entity[window.anaphors, None] == entity) & (entity != NO_MENTION)
    corefers &= scores.coarse[:, 1:].isfinite()
    survives = corefers.gather(1, scores.candidates)
    is_first = ~corefers.any(1, keepdim=True)
    coarse = marginal_loss(scores.coarse.log_softmax(1), torch.cat([is_first, corefers], 1))
    fine = marginal_loss(scores.fine.log_softmax(1), torch.cat([is_first, survives], 1))
    return fine + _COARSE_WEIGHT * coarse


def _speaker_loss(window: Window, targets: Targets, tokens: range) -> Tensor:
    pointers = window.pointers
    opening = targets.quotes[pointers.quotes, 0]
    own = (opening >= tokens.start) & (opening < tokens.stop)
    roles = targets.roles[pointers.quotes[own]][:, None]  # [quotes, 1, role]
    entity = targets.entity[window.table.row[pointers.candidates[own]]][:, :, None]
    right = torch.cat([roles == _NO_ONE, roles == entity], 1)
    log_probabilities = pointers.log_probabilities[own]
    return marginal_loss(
        log_probabilities.transpose(1, 2).flatten(0, 1), right.transpose(1, 2).flatten(0, 1)
    )


def marginal_loss(log_probabilities: Tensor, right: Tensor) -> Tensor:
    """Minus the log probability of all right answers. A row with none in reach is skipped."""
    right = right & log_probabilities.isfinite()
    answerable = right.any(1)
    kept = log_probabilities[answerable].masked_fill(~right[answerable], -torch.inf)
    return -kept.logsumexp(1).sum()
