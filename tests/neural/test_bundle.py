import json
import shutil

import pytest

from hybridcoref.core.errors import HybridcorefError, InputError, ModelError
from hybridcoref.neural.bundle import Bundle
from hybridcoref.neural.config import NeuralConfig
from hybridcoref.neural.pretrained import locate_encoder


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def test_damaged_weights_are_refused(copy):
    file = copy / "weights.safetensors"
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(ModelError, match="damaged"):
        Bundle.open(copy).load()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda stored: stored.update(format_version=9), "format_version 9"),
        (lambda stored: stored.pop("config"), "damaged"),
        (lambda stored: stored["config"].update(hidden=64), "does not fit"),
    ],
)
def test_a_wrong_description_is_refused(copy, change, cause):
    stored = json.loads((copy / "model.json").read_text())
    change(stored)
    (copy / "model.json").write_text(json.dumps(stored))
    with pytest.raises(HybridcorefError, match=cause):
        Bundle.open(copy).load()


def test_without_a_network_both_ways_out_are_named(monkeypatch):
    def offline(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    with pytest.raises(ModelError, match=r"network.*--encoder FOLDER.*--system sieves"):
        locate_encoder("example/not-downloaded", "main")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"hiden": 8}, "did you mean 'hidden'"),
        ({"layers": "ten"}, "int"),
        ({"layers": 2}, "more than"),
    ],
)
def test_a_wrong_setting_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        NeuralConfig.from_mapping(values, "config.yaml")
