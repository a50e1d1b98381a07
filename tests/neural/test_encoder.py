import shutil
import string
from dataclasses import replace

import pytest
import torch
import transformers

from hybridcoref.core.errors import HybridcorefError, ModelError
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.encoder import Encoder
from hybridcoref.neural.precision import Precision, choose_device, is_fast_at_bf16
from tests.helpers import labelled
from tests.neural.marks import needs_int8

CONFIG = NeuralConfig(layers=2, frozen_layers=1, adapter_rank=2, segment_pieces=128)
DOCUMENT = labelled("Anna sah den Wolf . Er lief fort .").document
SIZES = {"vocab_size": 130, "num_hidden_layers": 2, "num_attention_heads": 2, "hidden_size": 16}


@pytest.fixture(scope="module", params=["Bert", "Electra", "XLMRoberta", "DistilBert"])
def folder(request, tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp(request.param)
    sizes = SIZES | {"intermediate_size": 16, "hidden_dim": 16, "embedding_size": 8}
    if request.param == "XLMRoberta":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, ".", "<mask>"]
        tokenizer = transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
        tokenizer.save_pretrained(folder)
    else:
        for name in ("vocab.txt", "tokenizer_config.json"):
            shutil.copy(tiny_encoder / name, folder)
    config = getattr(transformers, f"{request.param}Config")(**sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def vectors(encoder):
    (segment,) = encoder.segments(DOCUMENT)
    return encoder.word_vectors(segment, encoder.lower_states(segment))


@pytest.mark.parametrize("frozen_layers", [0, 1, 2])
def test_the_two_halves_give_what_the_whole_model_gives(folder, frozen_layers):
    encoder = Encoder(replace(CONFIG, frozen_layers=frozen_layers), folder)
    (segment,) = encoder.segments(DOCUMENT)
    whole = transformers.AutoModel.from_pretrained(folder)(torch.tensor([segment.pieces]))[0][0]
    assert len(set(segment.pieces)) > 10
    assert torch.allclose(vectors(encoder), whole[list(segment.first_pieces)], atol=1e-5)


@pytest.mark.parametrize(
    ("tuning", "frozen_layers", "parts"),
    [("adapters", 1, {"upper"}), ("full", 1, {"upper"}), ("full", 0, {"upper", "pretrained"})],
)
def test_gradients_reach_the_weights_that_are_tuned(folder, tuning, frozen_layers, parts):
    encoder = Encoder(replace(CONFIG, tuning=tuning, frozen_layers=frozen_layers), folder)
    vectors(encoder)[:, 0].sum().backward()
    reached = [name for name, weight in encoder.named_parameters() if weight.grad is not None]
    assert {name.split(".")[0] for name in reached} == parts
    assert all((".up." in name or ".down." in name) == (tuning == "adapters") for name in reached)


def test_a_frozen_encoder_has_nothing_to_train(tiny_encoder):
    assert not vectors(Encoder(replace(CONFIG, tuning="frozen"), tiny_encoder)).requires_grad


def test_bf16_stays_close_to_fp32(tiny_encoder):
    encoder = Encoder(CONFIG, tiny_encoder)
    exact = vectors(encoder)
    encoder.precision = Precision("bf16")
    assert 0 < (vectors(encoder) - exact).abs().max() < 0.1


def test_an_encoder_with_too_few_layers_is_refused(tiny_encoder):
    with pytest.raises(ModelError, match="has it 10 layers"):
        Encoder(NeuralConfig(), tiny_encoder)


@pytest.mark.parametrize("gpu", ["cuda", "mps"])
def test_a_gpu_is_taken_only_by_its_name(monkeypatch, gpu):
    monkeypatch.setattr(f"torch.{gpu}.is_available", lambda: True)
    assert (choose_device().type, choose_device(gpu).type) == ("cpu", gpu)


def test_a_missing_device_is_refused(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(HybridcorefError, match="no cuda device"):
        choose_device("cuda")


@pytest.mark.parametrize("has_instructions", [True, False])
def test_a_cpu_uses_bf16_only_with_its_own_instructions(monkeypatch, has_instructions):
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: has_instructions)
    assert is_fast_at_bf16(torch.device("cpu")) == has_instructions


@pytest.mark.parametrize("precision", ["fp32", "bf16", pytest.param("int8", marks=needs_int8)])
def test_a_prepared_encoder_gives_what_training_saw(folder, precision):
    encoder = Encoder(CONFIG, folder)
    trained = {name: torch.randn(shape) / 10 for name, shape in encoder.trained_shapes().items()}
    encoder.load_state_dict(trained, strict=False)
    exact = vectors(encoder)
    encoder.prepare(trained, Precision(precision))
    error = (encoder.encode(*encoder.segments(DOCUMENT)) - exact).abs().max()
    assert error < 1e-5 if precision == "fp32" else 0 < error < 0.1
