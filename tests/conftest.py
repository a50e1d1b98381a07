import json
import os
import string
from pathlib import Path

import pytest
from hypothesis import settings

from hybridcoref.cli.main import main
from hybridcoref.parsing.parser import Parser
from hybridcoref.pipeline.driver import Driver
from hybridcoref.pipeline.options import Options
from tests.helpers import SAMPLE_LABELS

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
# Test processes side by side would otherwise each take all cores, and wait for each other.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def own_user_folders(tmp_path_factory):
    """Keeps tests, and the processes that they start, out of the user's cache and state."""
    from huggingface_hub.constants import HF_HOME

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)  # or it would move too, and the encoder be fetched anew
        for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("user")))
        yield


@pytest.fixture(scope="session")
def data():
    default = Path(__file__).parents[2] / "shared/data"
    folder = Path(os.environ.get("HYBRIDCOREF_DATA", default))
    if not folder.is_dir():
        pytest.skip("needs the corpora; set HYBRIDCOREF_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def parser():
    return Parser()


@pytest.fixture(scope="session")
def parts(own_user_folders):
    return Driver(Options("fairy-tale")).parts


@pytest.fixture
def run(capsys):
    """Runs the command line, and gives its exit code, standard output and standard error."""

    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
            code = 0
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A random BERT of two layers that spells words letter by letter."""
    import torch
    from transformers import BertConfig, BertModel

    folder = tmp_path_factory.mktemp("encoder")
    letters = string.ascii_letters + "äöüßÄÖÜ"
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *".,:!?„“"]
    vocabulary += [f"##{letter}" for letter in letters]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(vocabulary), num_hidden_layers=2, **sizes)).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory):
    file = tmp_path_factory.mktemp("config") / "tiny.yaml"
    file.write_text(
        "layers: 2\nfrozen_layers: 1\nadapter_rank: 4\nhidden: 32\nsegment_pieces: 256\n"
        "head_epochs: 2\nadapter_epochs: 6\nincremental_epochs: 3\n"
        "head_learning_rate: 1e-2\nsegments_per_step: 1\n"
    )
    return file


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tiny_encoder, tiny_config):
    """Trained on two of the three sample tales."""
    from hybridcoref.training.networks import Training, train_neural

    folder = tmp_path_factory.mktemp("trained") / "model"
    train_neural(Training([SAMPLE_LABELS], folder, config=tiny_config, encoder=tiny_encoder))
    return folder
