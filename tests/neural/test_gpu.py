from dataclasses import replace

import pytest
import torch

import hybridcoref
from hybridcoref.neural.bert import Bert
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.encoder import Encoder
from hybridcoref.neural.precision import Precision
from tests.helpers import SAMPLE_LABELS, labelled

DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
CONFIG = NeuralConfig(layers=2, frozen_layers=1, adapter_rank=2, segment_pieces=128)

pytestmark = pytest.mark.skipif(DEVICE == "cpu", reason="needs a GPU")


@pytest.mark.parametrize("load", [Bert.if_plain, Encoder])
@pytest.mark.parametrize(
    ("precision", "gated", "tolerance"),
    [("fp32", False, 1e-3), ("fp32", True, 1e-3), ("bf16", False, 0.1), ("bf16", True, 0.1)],
)
def test_the_encoder_gives_what_it_gives_on_the_cpu(
    tiny_encoder, load, precision, gated, tolerance
):
    on_gpu, on_cpu = (load(replace(CONFIG, gated=gated), tiny_encoder) for _ in range(2))
    torch.manual_seed(0)
    trained = {name: torch.randn(shape) / 10 for name, shape in on_cpu.trained_shapes().items()}
    on_gpu.prepare(trained, Precision(precision, DEVICE))
    on_cpu.prepare(trained, Precision())
    (segment,) = on_cpu.segments(labelled("Anna sah den Wolf . Er lief davon !").document)
    assert torch.allclose(on_gpu.encode(segment), on_cpu.encode(segment), atol=tolerance)


def test_a_model_that_learnt_there_scores_as_on_the_cpu(tiny_model):
    options = {"model": tiny_model, "precision": "fp32", "mode": "gold-mentions"}
    on_gpu, on_cpu = (
        hybridcoref.evaluate(SAMPLE_LABELS, device=device, **options) for device in (DEVICE, "cpu")
    )
    assert on_gpu["c2f"].conll == pytest.approx(on_cpu["c2f"].conll, abs=1)
    assert on_gpu["c2f"].conll > 20
