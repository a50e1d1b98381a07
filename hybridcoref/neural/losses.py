"""A labelled document as tensors, and the losses on one of its segments."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from hybridcoref.core.resolution import Resolution
from hybridcoref.neural.features import MentionTable, quote_table
from hybridcoref.neural.heads import Heads, Window
from hybridcoref.syntax.quotes import find_quotes

_NO_ONE, _UNLABELLED = -1, -2
_COARSE_WEIGHT = 0.3


@dataclass(frozen=True)
class Targets:
    sentence: Tensor  # [tokens]
    table: MentionTable
    quotes: Tensor
    entity: Tensor  # [mentions]
    roles: Tensor  # [quotes, 2]: the entities of speaker and addressee

    @classmethod
    def of(cls, labels: Resolution) -> Self:
        document = labels.document
        quotes = find_quotes(document)
        labelled = {
            quote.first: [quote.speaker or _NO_ONE, quote.addressee or _NO_ONE]
            for quote in labels.quotes
        }
        roles = [labelled.get(quote.first, [_UNLABELLED] * 2) for quote in quotes]
        return cls(
            torch.tensor(document.sentence_of),
            MentionTable.of(document, labels.mentions, quotes),
            quote_table(document, quotes),
            torch.tensor([labels.entity_of[mention].id for mention in labels.mentions]),
            torch.tensor(roles, dtype=torch.long).reshape(-1, 2),
        )


def segment_loss(heads: Heads, words: Tensor, targets: Targets, tokens: range) -> Tensor:
    """The summed loss of the spans, anaphors and quotes that begin within `tokens`."""
    rows = targets.table.rows_within(tokens)
    gold = targets.table[rows.start : rows.stop]
    within = slice(tokens.start, tokens.stop)
    first, last, logits = heads.proposer(words[within], targets.sentence[within])
    is_gold = (first[:, None] + tokens.start == gold.first) & (
        last[:, None] + tokens.start == gold.last
    )
    loss = nn.functional.binary_cross_entropy_with_logits(
        logits, is_gold.any(1).float(), reduction="sum"
    )
    if not rows:
        return loss
    window = heads(words, targets.table, targets.quotes, rows)
    return loss + _antecedent_loss(window, targets, rows) + _speaker_loss(window, targets, tokens)


def _antecedent_loss(window: Window, targets: Targets, rows: range) -> Tensor:
    scores = window.antecedents
    context = targets.entity[window.offset :][: scores.coarse.shape[1] - 1]
    corefers = targets.entity[rows.start : rows.stop, None] == context
    corefers &= scores.coarse[:, 1:].isfinite()
    survives = corefers.gather(1, scores.candidates)
    is_first = ~corefers.any(1, keepdim=True)
    coarse = _marginal_loss(scores.coarse.log_softmax(1), torch.cat([is_first, corefers], 1))
    fine = _marginal_loss(scores.fine.log_softmax(1), torch.cat([is_first, survives], 1))
    return fine + _COARSE_WEIGHT * coarse


def _speaker_loss(window: Window, targets: Targets, tokens: range) -> Tensor:
    pointers = window.pointers
    opening = targets.quotes[pointers.quotes, 0]
    own = (opening >= tokens.start) & (opening < tokens.stop)
    roles = targets.roles[pointers.quotes[own]][:, None]  # [quotes, 1, role]
    entity = targets.entity[window.offset + pointers.candidates[own]][:, :, None]
    right = torch.cat([roles == _NO_ONE, roles == entity], 1)
    log_probabilities = pointers.log_probabilities[own]
    return _marginal_loss(
        log_probabilities.transpose(1, 2).flatten(0, 1), right.transpose(1, 2).flatten(0, 1)
    )


def _marginal_loss(log_probabilities: Tensor, right: Tensor) -> Tensor:
    """Minus the log probability of all right answers. A row with none in reach is skipped."""
    right = right & log_probabilities.isfinite()
    answerable = right.any(1)
    kept = log_probabilities[answerable].masked_fill(~right[answerable], -torch.inf)
    return -kept.logsumexp(1).sum()
