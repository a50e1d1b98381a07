"""The recipe for a GPU reads many texts at once. That must be what runs on each alone."""

import json
import lzma
from dataclasses import replace

import pytest
import torch

from hybridcoref.core.resolution import Resolution
from hybridcoref.evaluation.evaluating import read_corpora
from hybridcoref.neural.bert import Bert
from hybridcoref.neural.config import NeuralConfig, read_config
from hybridcoref.neural.network import Bundle, TrainableNetwork
from hybridcoref.neural.precision import Precision
from hybridcoref.training.examples import Example
from recipes.networks.losses import label_loss, taught, teacher_loss
from recipes.networks.packs import Passage, cut, encode
from recipes.networks.train import Run, train
from tests.helpers import SAMPLE_LABELS, labelled

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SIZES = {"layers": 2, "frozen_layers": 1, "adapter_rank": 2, "hidden": 16, "segment_pieces": 128}


def on_device(config, encoder):
    torch.manual_seed(0)
    network = TrainableNetwork(config, encoder).eval()
    network.encoder.start_training(Precision(device=DEVICE))
    return network.to(DEVICE)


def passages(network):
    parts = [part for each in read_corpora([SAMPLE_LABELS]) for part in cut(Example(each), 120)]
    return [Passage.of(each, network) for each in parts[::3]]


@torch.no_grad()
@pytest.mark.parametrize("scheme", ["characters", "phrases"])
def test_the_loss_of_a_pack_is_that_of_its_texts(tiny_encoder, scheme):
    network = on_device(replace(read_config(scheme, NeuralConfig()), **SIZES), tiny_encoder)
    pack = passages(network)
    assert sum(len(each.outline.quotes) > 0 for each in pack) > 1

    alone = sum(label_loss(network, [each], predicts=False).item() for each in pack)

    assert label_loss(network, pack, predicts=False).item() == pytest.approx(alone, rel=1e-4)


@torch.no_grad()
@pytest.mark.parametrize("gated", [False, True])
def test_it_gives_the_vectors_that_are_used(tiny_encoder, gated):
    config = NeuralConfig(layers=2, frozen_layers=0, adapter_rank=2, segment_pieces=32, gated=gated)
    network, bert = on_device(config, tiny_encoder), Bert.if_plain(config, tiny_encoder)
    torch.manual_seed(1)
    trained = {name: torch.randn(shape) / 10 for name, shape in bert.trained_shapes().items()}
    network.encoder.load_state_dict(trained, strict=False)
    bert.prepare(trained, Precision())
    texts = ["Anna sah den Wolf . Er lief fort . " * 9, "Er kam .", "Sie ging ."]
    segments = [each for text in texts for each in bert.segments(labelled(text).document)]
    used = torch.cat([bert.encode(each) for each in segments])

    assert torch.allclose(encode(network, segments)[0].cpu(), used, atol=1e-4)
    if gated:
        assert 0 < (used == trained["gate.stopped"]).all(1).sum() < len(used)


def test_a_student_comes_nearer_to_its_teacher(tmp_path, write, tiny_model, tiny_encoder):
    document = read_corpora([SAMPLE_LABELS])[0].document
    words = [token.text for token in document.tokens]
    stored = {"words": words, "norms": {}, "gaps": "1" * len(words), "verbs": "0" * len(words)}
    stored |= {"sentences": [each.start for each in document.sentences], "paragraphs": [0]}
    unlabelled = write("passages.xz", lzma.compress(5 * f"{json.dumps(stored)}\n".encode()))
    settings = SIZES | {"gated": True, "adapter_epochs": 8, "head_learning_rate": 0.01}
    config = write("student.yaml", json.dumps(settings))
    document_alone = Example(Resolution(document, []))

    def loaded(folder):
        network = on_device((bundle := Bundle.open(folder)).config, tiny_encoder)
        bundle.copy_into(network)
        return network

    def distance(name, **teaching):
        run = Run([SAMPLE_LABELS], tmp_path / name, str(config), [SAMPLE_LABELS], **teaching)
        train(replace(run, encoder=tiny_encoder, device=DEVICE))
        teacher, student = loaded(tiny_model), loaded(run.output)
        passage = replace(Passage.of(document_alone, student), verbs=torch.zeros(len(words)).bool())
        return teacher_loss(student, teacher.heads, taught(teacher, [passage])).item()

    assert distance("taught", teacher=tiny_model, unlabelled=unlabelled) < 0.9 * distance("alone")
