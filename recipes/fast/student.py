"""The gated model in training, and how far it is from saying what the full model says."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, scaled_dot_product_attention

from hybridcoref.neural.heads import Heads, Window
from hybridcoref.neural.network import TrainableNetwork
from recipes.fast.lessons import Lesson

# A piece that is wrongly stopped is a lost mention. One that wrongly passes costs only time.
_PASSES_FOR_A_MISS = 40.0
# Of all other words, verbs tell a mention most, and they have done so after a few layers.
_LAYERS_FOR_VERBS = 3


def gate_loss(logits: Tensor, lesson: Lesson, pieces: Tensor | slice, depth: int) -> Tensor:
    is_needed = lesson.is_needed[pieces]
    is_wanted = is_needed | (lesson.is_verb[pieces] & (depth < _LAYERS_FOR_VERBS))
    weights = torch.where(is_needed, _PASSES_FOR_A_MISS, 1.0)
    return binary_cross_entropy_with_logits(logits, is_wanted.float(), weights, reduction="sum")


def losses(student: TrainableNetwork, teacher: Heads, lesson: Lesson) -> dict[str, Tensor]:
    """Each is a mean over the lesson's mentions, or over its needed pieces."""
    with student.encoder.precision.autocast():
        states, has_passed, of_gate = upper_states(student, lesson)
    words, taught = states[lesson.first_pieces], lesson.words.float()
    with torch.no_grad():
        is_mention, wanted = (
            teacher.proposer(taught, *lesson.spans),
            _window(teacher, taught, lesson),
        )
    window = _window(student.heads, words, lesson)
    scores = window.antecedents
    antecedents = torch.zeros_like(scores.coarse).scatter(
        1, _columns(wanted.antecedents.candidates), wanted.antecedents.fine.softmax(1)
    )
    sums = {
        "spans": binary_cross_entropy_with_logits(
            student.heads.proposer(words, *lesson.spans), is_mention.sigmoid(), reduction="sum"
        ),
        "vectors": (window.vectors - wanted.vectors).square().mean(1).sum(),
        "coarse": _divergence(antecedents, scores.coarse.log_softmax(1)),
        "fine": _divergence(
            antecedents.gather(1, _columns(scores.candidates)), scores.fine.log_softmax(1)
        ),
        "roles": _divergence(
            wanted.pointers.log_probabilities.exp(), window.pointers.log_probabilities
        ),
    }
    errors = (words - taught)[has_passed[lesson.first_pieces]]
    return {name: loss / len(window.table) for name, loss in sums.items()} | {
        "words": errors.square().mean() / taught.var(0).mean(),
        "gate": of_gate / lesson.is_needed.sum(),
    }


def upper_states(student: TrainableNetwork, lesson: Lesson) -> tuple[Tensor, Tensor, Tensor]:
    """Needed pieces pass whatever the gate says, so that the layers learn from all of them."""
    gate, states = student.encoder.gate, lesson.states.float()
    passing, live, loss = torch.arange(len(states)), states, torch.zeros(())
    for depth, layer in enumerate(student.encoder.upper):
        logits = gate(live.detach()).float()
        loss = loss + gate_loss(logits, lesson, passing, depth)
        passes = (logits > 0) | lesson.is_needed[passing]
        passing = passing[passes]
        live = _through(layer, states, live[passes], passing, lesson.lengths)
        states = states.index_copy(0, passing, live.detach())
    has_passed = torch.zeros_like(lesson.is_needed).index_fill(0, passing, True)
    return gate.stopped.expand_as(states).index_copy(0, passing, live), has_passed, loss


def _through(layer: Any, states: Tensor, live: Tensor, passing: Tensor, lengths: Tensor) -> Tensor:
    """A layer of transformers' BERT for the `live` states alone, which are those at `passing`."""
    attention = layer.attention.self
    places = torch.searchsorted(passing, lengths.cumsum(0))
    queries = attention.query(live).tensor_split(places[:-1])
    keys, values = (
        part(states).index_copy(0, passing, part(live)).split(lengths.tolist())
        for part in (attention.key, attention.value)
    )
    heads = attention.num_attention_heads
    attended = [
        scaled_dot_product_attention(
            *(part.unflatten(1, (heads, -1)).transpose(0, 1)[None] for part in segment)
        )[0]
        for segment in zip(queries, keys, values, strict=True)
    ]
    mixed = layer.attention.output(torch.cat(attended, 1).transpose(0, 1).flatten(1), live)
    output: Tensor = layer.output(layer.intermediate(mixed), mixed)
    return output


def _window(heads: Heads, words: Tensor, lesson: Lesson) -> Window:
    """A passage is short enough for one window."""
    table = lesson.table
    window: Window = heads(words, table, lesson.quotes, range(len(table)), predicted=False)
    return window


def _columns(candidates: Tensor) -> Tensor:
    """Where the fine scores stand among the coarse ones."""
    return nn.functional.pad(candidates + 1, (1, 0))


def _divergence(taught: Tensor, log_probabilities: Tensor) -> Tensor:
    return (taught.xlogy(taught) - taught * log_probabilities.masked_fill(taught == 0, 0)).sum()
