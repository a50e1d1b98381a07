"""Several texts as one: what a step reads, in a single pass of the encoder and of the heads.

A GPU is idle over one window at a time, and short texts are shorter still.
"""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hybridcoref.core.choices import BF16, PHRASES
from hybridcoref.core.resolution import Mention
from hybridcoref.entities import best_spans
from hybridcoref.evaluation.excerpts import stretches
from hybridcoref.neural.features import NO_QUOTE, MentionTable, Outline
from hybridcoref.neural.network import TrainableNetwork
from hybridcoref.neural.pretrained import Segment
from hybridcoref.training.examples import Example
from hybridcoref.training.texts import Targets

# At the gate, a piece that is wrongly stopped is a lost mention. One that passes costs only time.
_PASSES_FOR_A_MISS = 40.0
# Of all other words, verbs tell a mention most, and they have done so after a few layers.
_LAYERS_FOR_VERBS = 3


@dataclass(frozen=True, eq=False)
class Passage:
    """A text that fits into one window. Only unlabelled ones have `verbs` and a teacher's words."""

    example: Example
    outline: Outline
    targets: Targets
    verbs: Tensor | None = None  # [tokens]
    taught: Tensor | None = None  # [tokens, the teacher's width]

    @classmethod
    def of(cls, example: Example, network: TrainableNetwork) -> "Passage":
        outline = network.outline(example.labels.document)
        return cls(example, outline, Targets.of(example, outline, None))

    def including(self, predicted: Iterable[Mention]) -> "Passage":
        return replace(self, targets=Targets.of(self.example, self.outline, predicted))

    def __len__(self) -> int:
        return len(self.outline.sentence)


def cut(example: Example, longest: int) -> list[Example]:
    """Excerpts of like length, with at most about this many tokens."""
    tokens = len(example.labels.document.tokens)
    if tokens <= longest:
        return [example]
    even_share = tokens // -(-tokens // longest)
    return [example.excerpt(each) for each in stretches(example.labels, even_share + longest // 20)]


def packed(passages: Sequence[Passage], tokens: int, order: random.Random) -> list[list[Passage]]:
    """All passages at random, each in the first pack that has room for it."""
    packs: list[list[Passage]] = []
    room: list[int] = []
    for passage in sorted(order.sample(passages, len(passages)), key=lambda each: len(each) < 200):
        size = len(passage)
        free = [number for number, left in enumerate(room) if left >= size]
        if not free:
            free = [len(packs)]
            packs.append([])
            room.append(tokens)
        number = order.choice(free)
        packs[number].append(passage)
        room[number] -= size
    return packs


def joined(parts: Sequence[Targets], device: str) -> Targets:
    """Tokens, sentences, quotes and entities are numbered on from one text to the next."""

    def starts(sizes: Iterable[int]) -> Tensor:
        return torch.tensor([0, *accumulate(sizes)][:-1])

    def column(name: str) -> tuple[Tensor, Tensor]:
        """The parts' values end to end, and the number of the text that each is from."""
        values = [getattr(each, name) for each in parts]
        return torch.cat(values), torch.repeat_interleave(torch.tensor(list(map(len, values))))

    token = starts(len(each.sentence) for each in parts)
    quote = starts(len(each.quotes) for each in parts)
    entity, text = column("entity")
    roles, text_of_quote = column("roles")
    ids = 1 + max([0, *entity.tolist(), *roles.flatten().tolist()])
    columns = zip(*(vars(each.table).values() for each in parts), strict=True)
    table = MentionTable(*map(torch.cat, columns))
    table = replace(
        table,
        row=torch.arange(len(table)),
        text=text,
        first=table.first + token[text],
        last=table.last + token[text],
        quote=torch.where(table.quote == NO_QUOTE, NO_QUOTE, table.quote + quote[text]),
    )
    quotes, _ = column("quotes")
    quotes[:, :2] += token[text_of_quote, None]
    quotes[:, -1] = text_of_quote
    sentence, text_of_token = column("sentence")
    unlabelled, text_of_word = column("unlabelled_words")
    return Targets(
        (sentence + token[text_of_token]).to(device),
        quotes.to(device),
        MentionTable(*torch.stack([getattr(table, f.name) for f in fields(table)]).to(device)),
        any(each.predicted for each in parts),
        torch.where(entity > 0, entity + ids * text, entity).to(device),
        column("is_first")[0].to(device),
        torch.where(roles > 0, roles + ids * text_of_quote[:, None], roles).to(device),
        (unlabelled + token[text_of_word]).to(device),
    )


@dataclass(frozen=True)
class Rows:
    """Segments side by side in rows of one length. All tensors but `words` are [rows, pieces]."""

    pieces: Tensor
    positions: Tensor
    segment: Tensor  # from 1; 0 pads
    words: Tensor  # [tokens]: their first pieces, counted through all rows

    @classmethod
    def of(cls, segments: Sequence[Segment], length: int, device: str) -> "Rows":
        filled: list[int] = []
        places = [0] * len(segments)
        for number in sorted(range(len(segments)), key=lambda at: -len(segments[at].pieces)):
            size = len(segments[number].pieces)
            row = next((at for at, used in enumerate(filled) if used + size <= length), len(filled))
            filled += [0] * (row == len(filled))
            places[number] = row * length + filled[row]
            filled[row] += size
        pieces, positions, numbers = ([0] * (len(filled) * length) for _ in range(3))
        words: list[int] = []
        for number, (segment, start) in enumerate(zip(segments, places, strict=True), 1):
            size = len(segment.pieces)
            own = slice(start, start + size)
            pieces[own], positions[own], numbers[own] = segment.pieces, range(size), [number] * size
            words += [start + at for at in segment.first_pieces]
        grids = torch.tensor([pieces, positions, numbers]).to(device).unflatten(1, (-1, length))
        return cls(grids[0], grids[1], grids[2], torch.tensor(words).to(device))

    def of_words(self, flags: Tensor) -> Tensor:
        """Flags for tokens as flags for pieces."""
        none = torch.zeros_like(self.pieces, dtype=torch.bool)
        return none.flatten().index_copy(0, self.words, flags).view_as(none)

    @property
    def is_frame(self) -> Tensor:
        """Each segment's first and last piece."""
        is_last = self.positions.roll(-1, 1) == 0
        return (self.segment > 0) & ((self.positions == 0) | is_last)


def encode(
    network: TrainableNetwork,
    segments: Sequence[Segment],
    needed: Tensor | None = None,
    verbs: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """[tokens, width], and the loss of a gate, which learns only where the `verbs` are known.

    The `needed` tokens pass a gate whatever it says, so that the layers learn from all of them.
    """
    encoder, device = network.encoder, network.encoder.precision.device
    rows = Rows.of(segments, network.config.segment_pieces, device)
    mask = torch.where(rows.segment[:, :, None] == rows.segment[:, None], 0, -torch.inf)[:, None]
    if encoder.precision.name == BF16:
        mask = mask.bfloat16()
    embeddings: Any = encoder.pretrained.embeddings
    positions = rows.positions + getattr(embeddings, "padding_idx", -1) + 1  # RoBERTa's count
    passing, loss = rows.segment > 0, torch.zeros((), device=device)
    # Attention rests on a segment's two ends when it has nothing to find.
    is_needed = (
        torch.zeros_like(passing) if needed is None else rows.of_words(needed) | rows.is_frame
    )
    with encoder.precision.autocast():
        states = embeddings(rows.pieces, torch.zeros_like(positions), positions)
        for layer in encoder.lower:
            states = layer(states, mask)
        for depth, layer in enumerate(encoder.upper):
            output = layer.forward(states, mask)  # not through the hook of the gate
            if network.config.gated:
                logits = encoder.gate(states.detach()).float()
                if verbs is not None:
                    is_wanted = is_needed | rows.of_words(verbs & (depth < _LAYERS_FOR_VERBS))
                    weights = torch.where(is_needed, _PASSES_FOR_A_MISS, 1.0) * passing
                    loss = loss + binary_cross_entropy_with_logits(
                        logits, is_wanted.float(), weights, reduction="sum"
                    )
                passing = passing & ((logits > 0) | is_needed)
                others = encoder.gate.stopped if layer is encoder.upper[-1] else states
                output = torch.where(passing[..., None], output, others)
            states = output
    return states.flatten(0, 1).index_select(0, rows.words).float(), loss


@torch.no_grad()
def proposed(
    network: TrainableNetwork, words: Tensor, pack: Sequence[Passage], targets: Targets
) -> list[list[Mention]]:
    """The candidate mentions of each passage, from the pack's word vectors."""
    config, proposer = network.config, network.heads.proposer
    first, last = proposer.spans_within(range(len(words)), targets.sentence)
    probabilities = proposer(words, first, last).sigmoid()
    likely = probabilities > config.candidate_threshold
    starts = torch.tensor([0, *accumulate(map(len, pack))], device=words.device)
    text = torch.searchsorted(starts, first[likely], right=True) - 1
    columns = text, first[likely] - starts[text], last[likely] - starts[text], probabilities[likely]
    spans: list[dict[Mention, float]] = [{} for _ in pack]
    for number, a, b, probability in zip(*(each.tolist() for each in columns), strict=True):
        spans[number][Mention(pack[number].outline.document, a, b)] = probability
    return [best_spans(each, 0, nested=config.scheme == PHRASES) for each in spans]
