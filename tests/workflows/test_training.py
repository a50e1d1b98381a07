import json

import hybridcoref
from hybridcoref.neural.trainer import Trainer
from tests.helpers import SAMPLE_LABELS

HELD_OUT, *TRAINED_ON = sorted(SAMPLE_LABELS.iterdir())


def test_the_model_learns_its_training_texts(tiny_model):
    scores = hybridcoref.evaluate(
        *TRAINED_ON, systems="c2f", model=tiny_model, mode="gold-mentions"
    )
    assert scores["c2f"].conll > 45
    assert "Trained on 2 documents" in (tiny_model / "MODEL_CARD.md").read_text(encoding="utf-8")


def test_an_interrupted_run_goes_on_to_the_same_weights(
    run, tmp_path, monkeypatch, tiny_model, tiny_encoder, tiny_config
):
    command = ["train", SAMPLE_LABELS, "-o", tmp_path / "model"]
    command += ["--config", tiny_config, "--encoder", tiny_encoder]
    run_epoch = Trainer._run_epoch

    def interrupted(trainer, epoch):
        if epoch == 2:
            raise KeyboardInterrupt
        run_epoch(trainer, epoch)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_run_epoch", interrupted)
        assert run(*command)[0] == 130
    code, _, log = run(*command)
    assert (code, "Going on from step" in log) == (0, True)
    folders = (tmp_path / "model", tiny_model)
    resumed, straight = (json.loads((folder / "model.json").read_text()) for folder in folders)
    assert resumed == straight


def test_the_merger_learns_from_unseen_documents_only(run, tmp_path, tiny_model):
    file = tmp_path / "merger.json"
    code, _, log = run(
        "train", "merger", SAMPLE_LABELS, "--dev", HELD_OUT, "--model", tiny_model, "-o", file
    )
    assert (code, "1 of 3 documents" in log) == (0, True)
    scores = hybridcoref.evaluate(HELD_OUT, model=tiny_model, merger=file, mode="gold-mentions")
    assert scores["hybrid"].conll > scores["c2f"].conll


def test_the_merger_refuses_the_networks_training_texts(run, tmp_path, tiny_model):
    code, _, error = run(
        "train", "merger", *TRAINED_ON, "--model", tiny_model, "-o", tmp_path / "m.json"
    )
    assert (code, "trained on every document" in error) == (2, True)
