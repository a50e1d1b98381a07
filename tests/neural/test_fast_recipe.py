"""The recipe has a gated pass of its own, with gradients. It must be the one that runs in use."""

import torch

from hybridcoref.neural.bert import Bert
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.network import TrainableNetwork
from hybridcoref.neural.precision import Precision
from recipes.fast.lessons import Lesson
from recipes.fast.student import upper_states
from tests.helpers import labelled

CONFIG = NeuralConfig(layers=2, frozen_layers=0, adapter_rank=2, segment_pieces=32, gated=True)


@torch.no_grad()
def test_the_student_gives_the_vectors_that_are_used(tiny_encoder):
    torch.manual_seed(0)
    student, bert = (
        TrainableNetwork(CONFIG, tiny_encoder).eval(),
        Bert.if_plain(CONFIG, tiny_encoder),
    )
    torch.manual_seed(1)
    trained = {name: torch.randn(shape) / 10 for name, shape in bert.trained_shapes().items()}
    student.encoder.load_state_dict(trained, strict=False)
    bert.prepare(trained, Precision())
    first, second, *_ = bert.segments(labelled("Anna sah den Wolf . Er lief fort . " * 9).document)
    states = torch.cat([bert.lower_states(first), bert.lower_states(second)])
    words = [*first.first_pieces, *(len(first.pieces) + at for at in second.first_pieces)]
    lengths = torch.tensor([len(first.pieces), len(second.pieces)])
    none = torch.zeros(len(states), dtype=torch.bool)

    vectors, has_passed, _ = upper_states(
        student, Lesson(states, lengths, words, none, none, *[None] * 4)
    )

    assert 0 < has_passed[words].sum() < len(words)
    assert torch.allclose(
        vectors[words], torch.cat([bert.encode(first), bert.encode(second)]), atol=1e-5
    )
