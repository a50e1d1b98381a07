import json
import shutil

import pytest
import torch
from transformers import BertModel

import hybridcoref
from hybridcoref.core.document import Document
from hybridcoref.core.errors import HybridcorefError, ModelError
from hybridcoref.neural.network import Bundle
from hybridcoref.neural.pretrained import locate_encoder
from hybridcoref.pipeline.driver import Driver
from hybridcoref.pipeline.options import Options
from tests.helpers import SAMPLE_LABELS, SAMPLE_TEXTS


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def test_a_model_without_the_incremental_runs_the_other_systems(copy):
    stored = json.loads((copy / "model.json").read_text())
    stored["config"]["incremental_epochs"] = 0
    (copy / "model.json").write_text(json.dumps(stored))
    assert Driver(Options(model=copy)).parts.models.checked_systems([]) == [
        "sieves",
        "c2f",
        "hybrid",
    ]
    with pytest.raises(ModelError, match="no incremental model"):
        hybridcoref.Pipeline(system="incremental", model=copy)


def test_a_training_text_is_known_in_another_edition(tiny_model):
    bundle = Bundle.open(tiny_model)
    unseen, seen, _ = (file.read_text(encoding="utf-8") for file in sorted(SAMPLE_TEXTS.iterdir()))
    edition = "Ein Märchen\n\n" + seen.replace("dass", "daß").replace("sagte", "sprach")
    assert bundle.has_seen(Document("", edition))
    assert not bundle.has_seen(Document("", unseen))


def test_damaged_weights_are_refused(copy):
    file = copy / "weights.safetensors"
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(ModelError, match="damaged"):
        Bundle.open(copy).load()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda stored: stored.update(format_version=9), "format_version 9"),
        (lambda stored: stored.update(format_version=1), "format_version 1"),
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


def test_another_encoder_of_the_same_shape_is_refused(tiny_model, tiny_encoder, tmp_path):
    other = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    torch.manual_seed(1)
    BertModel(BertModel.config_class.from_pretrained(other)).save_pretrained(other)
    with pytest.raises(ModelError, match="this is another one"):
        Bundle.open(tiny_model).load(other)


def test_without_a_network_both_ways_out_are_named(monkeypatch):
    def offline(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    with pytest.raises(ModelError, match=r"network.*--encoder FOLDER.*--system sieves"):
        locate_encoder("example/not-downloaded", "main")


@pytest.mark.parametrize("name", ["./gone", "../gone", "/gone/encoder", "~/gone", "my encoder"])
def test_a_config_whose_encoder_is_a_missing_folder_is_refused(run, write, tmp_path, name):
    options = ("--config", write("c.yaml", f"encoder: {name}"), "-o", tmp_path / "model")
    code, _, log = run("train", SAMPLE_LABELS, *options)
    assert (code, f"{name}: no such encoder folder" in log) == (2, True)
