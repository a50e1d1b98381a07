import json
import shutil
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from hybridcoref.core.errors import HybridcorefError, ModelError
from hybridcoref.core.files import BUNDLED_MODELS
from hybridcoref.io import read_labelled
from hybridcoref.neural.bert import Bert
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.encoder import Encoder
from hybridcoref.neural.network import Bundle, Network
from hybridcoref.neural.precision import Int8Linear, Precision, has_int8
from tests.helpers import SAMPLE_LABELS, labelled
from tests.neural.marks import needs_int8, needs_large_encoder

CONFIG = NeuralConfig(layers=2, frozen_layers=1, adapter_rank=2, segment_pieces=128)
DOCUMENT = labelled("ANNA sah den großen Wolf 🐺 . Er lief über’s Feld , Café-Gäste !").document
TALE = read_labelled(SAMPLE_LABELS)[0].document


def bundled_vectors(precision, model="characters"):
    network = Bundle.open(BUNDLED_MODELS[model]).load(None, Precision(precision))
    assert isinstance(network.encoder, Bert)
    return network.word_vectors(network.encoder.segments(TALE)[:1]).float()


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-5), ("bf16", 0.1)])
def test_it_gives_what_transformers_gives(tiny_encoder, precision, tolerance):
    ours, theirs = Bert.if_plain(CONFIG, tiny_encoder), Encoder(CONFIG, tiny_encoder)
    assert (ours.fingerprint, ours.trained_shapes()) == (
        theirs.fingerprint,
        theirs.trained_shapes(),
    )
    trained = {name: torch.randn(shape) / 10 for name, shape in ours.trained_shapes().items()}
    ours.prepare(trained, Precision(precision))
    theirs.prepare(trained, Precision())
    (segment,) = ours.segments(DOCUMENT)
    assert [segment] == theirs.segments(DOCUMENT)
    assert torch.allclose(ours.encode(segment), theirs.encode(segment), atol=tolerance)


def test_a_gate_stops_the_same_pieces_as_with_transformers(tiny_encoder):
    config = replace(CONFIG, frozen_layers=0, gated=True)
    ours, theirs = Bert.if_plain(config, tiny_encoder), Encoder(config, tiny_encoder)
    assert ours.trained_shapes() == theirs.trained_shapes()
    torch.manual_seed(0)
    trained = {name: torch.randn(shape) / 10 for name, shape in ours.trained_shapes().items()}
    (segment,), stopped = ours.segments(DOCUMENT), set()
    for bias in (-100, -0.3, 0, 0.3, 100):
        trained["gate.output.bias"] = torch.tensor([float(bias)])
        encoders = Bert.if_plain(config, tiny_encoder), Encoder(config, tiny_encoder)
        for encoder in encoders:
            encoder.prepare(trained, Precision())
        words, expected = (encoder.encode(segment) for encoder in encoders)
        assert torch.allclose(words, expected, atol=1e-5)
        stopped.add(int((words == trained["gate.stopped"]).all(1).sum()))
    assert stopped > {0, len(words)}


@pytest.mark.parametrize(
    "model", ["characters", "fast", pytest.param("large", marks=needs_large_encoder)]
)
def test_a_bundled_model_is_the_same_with_transformers(monkeypatch, model):
    ours = bundled_vectors("fp32", model)
    monkeypatch.setattr(Bert, "if_plain", lambda *_: None)
    network = Bundle.open(BUNDLED_MODELS[model]).load()
    theirs = network.word_vectors(network.encoder.segments(TALE)[:1]).float()
    assert torch.allclose(ours, theirs, atol=0.01)


@pytest.mark.parametrize("setting", [{"hidden_act": "relu"}, {"model_type": "electra"}])
def test_another_architecture_is_left_to_transformers(tiny_encoder, tmp_path, setting):
    folder = shutil.copytree(tiny_encoder, tmp_path / "other")
    settings = json.loads((folder / "config.json").read_text()) | setting
    (folder / "config.json").write_text(json.dumps(settings))
    assert Bert.if_plain(CONFIG, folder) is None
    assert Bert.if_plain(replace(CONFIG, tuning="full"), tiny_encoder) is None


def test_damaged_or_too_few_weights_are_refused(tiny_encoder, tmp_path):
    with pytest.raises(ModelError, match="has it 10 layers"):
        Bert.if_plain(NeuralConfig(), tiny_encoder)
    folder = shutil.copytree(tiny_encoder, tmp_path / "damaged")
    (folder / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(ModelError, match="cannot load the encoder"):
        Bert.if_plain(CONFIG, folder)


@needs_int8
def test_int8_stays_close_to_fp32():
    similarity = torch.cosine_similarity(bundled_vectors("int8"), bundled_vectors("fp32"))
    assert 0.995 < similarity.mean() < 1


@needs_int8
@torch.no_grad()
def test_a_large_piece_or_dimension_leaves_the_others_their_steps():
    torch.manual_seed(0)
    linear, typical, states = torch.nn.Linear(64, 32), torch.zeros(64), torch.randn(20, 64)
    typical[5] = 500
    states[0] *= 500
    error = Int8Linear(linear, typical)(states + typical) - linear(states + typical)
    assert 0 < error[1:].abs().max() < 0.05


@needs_int8
@torch.no_grad()
def test_the_many_zeros_of_an_activation_add_no_error():
    linear, states = torch.nn.Linear(1000, 1), torch.zeros(30, 1000)
    linear.weight.fill_(1)[0, 0] = 0
    states[:, 0] = torch.arange(1, 31)
    error = Int8Linear(linear, floor=-0.17)(states) - linear(states)
    assert error.abs().max() < 0.001


@pytest.mark.parametrize(
    ("device", "int8", "asked", "chosen"),
    [
        ("auto", True, "auto", ("int8", "cpu")),
        ("auto", False, "auto", ("fp32", "cpu")),
        ("auto", True, "int8", ("int8", "cpu")),
        ("cuda", True, "auto", ("bf16", "cuda")),
        ("cuda", True, "fp32", ("fp32", "cuda")),
    ],
)
def test_the_fastest_precision_is_chosen(monkeypatch, device, int8, asked, chosen):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("hybridcoref.neural.precision.has_int8", lambda: int8)
    monkeypatch.setattr("hybridcoref.neural.precision.is_fast_at_bf16", lambda _: True)
    assert Precision.chosen(asked, device) == Precision(*chosen)


def test_the_probe_passes_on_x86_and_leaves_the_seed_alone():
    state = torch.get_rng_state()
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    assert has_int8.__wrapped__() == (is_x86 and torch.backends.mkldnn.is_available())
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    "operations",
    [
        {},
        {"qlinear_prepack": lambda weight: weight},
        {"qlinear_prepack": lambda *_: None, "qlinear_pointwise": lambda *_: torch.ones(16, 16)},
    ],
    ids=["missing", "other arguments", "other result"],
)
def test_the_probe_notices_a_changed_pytorch(monkeypatch, operations):
    monkeypatch.setattr(torch.ops, "onednn", SimpleNamespace(**operations))
    assert not has_int8.__wrapped__()


def test_a_gpu_is_called_from_the_callers_thread_alone():
    threads = set()

    def encode(segment):
        threads.add(threading.get_ident())
        return torch.zeros(len(segment.tokens), 8)

    encoder = SimpleNamespace(width=8, precision=Precision(device="mps"), encode=encode)
    segments = [SimpleNamespace(tokens=range(at, at + 1)) for at in range(20)]
    assert Network(NeuralConfig(hidden=8), encoder).word_vectors(segments).shape == (20, 8)
    assert threads == {threading.get_ident()}


def test_int8_is_refused_where_it_cannot_run(monkeypatch):
    monkeypatch.setattr("hybridcoref.neural.precision.has_int8", lambda: False)
    with pytest.raises(HybridcorefError, match="--precision auto"):
        Precision.chosen("int8")
