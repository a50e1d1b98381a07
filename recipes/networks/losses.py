"""What a network learns from a pack: the labels, or all the probabilities of a teacher."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from hybridcoref.neural.heads import Heads, Window
from hybridcoref.neural.network import TrainableNetwork
from hybridcoref.neural.pretrained import Segment
from hybridcoref.training.objectives import window_loss
from hybridcoref.training.texts import Targets
from recipes.networks.packs import Passage, encode, joined, proposed

_COARSE_WEIGHT, _GATE_WEIGHT = 0.3, 0.1


def label_loss(network: TrainableNetwork, pack: Sequence[Passage], predicts: bool) -> Tensor:
    """With `predicts`, the spans that the network finds join the labelled ones."""
    device = network.encoder.precision.device
    targets = joined([each.targets for each in pack], device)
    words, _ = encode(network, _segments(pack), _needed(targets))
    if predicts:
        found = zip(pack, proposed(network, words, pack, targets), strict=True)
        targets = joined([passage.including(spans).targets for passage, spans in found], device)
    return window_loss(network.heads, words, targets, range(len(words)))


@torch.no_grad()
def taught(teacher: TrainableNetwork, pack: Sequence[Passage]) -> list[Passage]:
    """Unlabelled passages with the teacher's word vectors and mentions."""
    documents = [each.outline.document for each in pack]
    segments = [each for document in documents for each in teacher.encoder.segments(document)]
    words, _ = encode(teacher, segments)
    targets = joined([each.targets for each in pack], teacher.encoder.precision.device)
    mentions = proposed(teacher, words, pack, targets)
    vectors = words.half().split([len(each) for each in pack])
    return [
        replace(passage.including(spans), taught=own)
        for passage, spans, own in zip(pack, mentions, vectors, strict=True)
    ]


def teacher_loss(student: TrainableNetwork, teacher: Heads, pack: Sequence[Passage]) -> Tensor:
    """How far the student is from the teacher on spans, antecedents, speakers and addressees."""
    device = student.encoder.precision.device
    targets = joined([each.targets for each in pack], device)
    verbs = torch.cat([each.verbs for each in pack if each.verbs is not None]).to(device)
    words, of_gate = encode(student, _segments(pack), _needed(targets), verbs)
    spans = teacher.proposer.spans_within(range(len(words)), targets.sentence)
    with torch.no_grad():
        vectors = torch.cat([each.taught for each in pack if each.taught is not None])
        is_mention = teacher.proposer(vectors, *spans).sigmoid()
        wanted = _window(teacher, vectors, targets)
    window = _window(student.heads, words, targets)
    scores = window.antecedents
    antecedents = torch.zeros_like(scores.coarse).scatter(
        1, _columns(wanted.antecedents.candidates), wanted.antecedents.fine.softmax(1)
    )
    logits = student.heads.proposer(words, *spans)
    return (
        binary_cross_entropy_with_logits(logits, is_mention, reduction="sum")
        + _COARSE_WEIGHT * _divergence(antecedents, scores.coarse.log_softmax(1))
        + _divergence(
            antecedents.gather(1, _columns(scores.candidates)), scores.fine.log_softmax(1)
        )
        + _divergence(wanted.pointers.log_probabilities.exp(), window.pointers.log_probabilities)
        + _GATE_WEIGHT * of_gate
    )


def _segments(pack: Sequence[Passage]) -> list[Segment]:
    return [segment for passage in pack for segment in passage.outline.segments]


def _needed(targets: Targets) -> Tensor:
    """[tokens]: whether the heads read it, as part of a mention or as a quotation mark."""
    table, ones = targets.table, torch.ones_like(targets.table.first)
    edges = targets.sentence.new_zeros(len(targets.sentence) + 1)
    edges = edges.index_add(0, table.first, ones).index_add(0, table.last + 1, -ones)
    return (edges.cumsum(0)[:-1] > 0).index_fill(0, targets.quotes[:, :2].flatten(), True)


def _window(heads: Heads, words: Tensor, targets: Targets) -> Window:
    rows = range(len(targets.table))
    window: Window = heads(words, targets.table, targets.quotes, rows, predicted=False)
    return window


def _columns(candidates: Tensor) -> Tensor:
    """Where the fine scores stand among the coarse ones."""
    return nn.functional.pad(candidates + 1, (1, 0))


def _divergence(wanted: Tensor, log_probabilities: Tensor) -> Tensor:
    return (wanted.xlogy(wanted) - wanted * log_probabilities.masked_fill(wanted == 0, 0)).sum()
