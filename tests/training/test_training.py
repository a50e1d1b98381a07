import json
import re
from itertools import count
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

import hybridcoref
from hybridcoref.training.trainer import Trainer
from tests.helpers import SAMPLE_LABELS, labelled

HELD_OUT, *TRAINED_ON = sorted(SAMPLE_LABELS.iterdir())
BRIEF = (
    "layers: 2\nfrozen_layers: 1\nadapter_rank: 4\nhidden: 32\n"
    "head_epochs: 1\nadapter_epochs: 1\nincremental_epochs: 1\n"
)
PHRASES = labelled(
    "[Der alte Wirt]1 rief [[seinen]1 Knecht]2 . [Der Knecht]2 holte [das Pferd]3 für [ihn]1 ."
)


@pytest.fixture
def train(run, write, tmp_path, tiny_encoder):
    """A brief run. Gives its log and its model.json."""

    def train(*arguments, settings="", corpus=HELD_OUT, output="model"):
        replaced = re.findall(r"^\w+:", settings, re.MULTILINE)
        kept = [line for line in BRIEF.splitlines() if line.split()[0] not in replaced]
        config = write("config.yaml", "\n".join([*kept, settings]))
        options = ("--config", config, "--encoder", tiny_encoder, "-o", tmp_path / output)
        code, _, log = run("train", *arguments, corpus, *options)
        assert code == 0, log
        return log, json.loads((tmp_path / output / "model.json").read_text())

    return train


@pytest.mark.parametrize(
    "settings",
    [
        "tuning: full\nfrozen_layers: 0",
        "gated: on\nsegment_pieces: 128\nsegments_per_window: 3",
        "tuning: frozen\nsegment_pieces: 128\nsegment_overlap: 32",
        "segment_distance: on\ntoken_distance: on\nsame_speaker: on\nspan_width: off",
        "refinements: 2\npredicted_mentions: on\nquote_roles: off\ndecode_by_entity: off",
        "teacher_forcing: off\ndiscard: off\npair_evidence: off\nentities_in_play: 1",
    ],
)
def test_other_settings_train_and_load(train, tmp_path, settings):
    train(settings=settings)
    scores = hybridcoref.evaluate(HELD_OUT, model=tmp_path / "model", mode="gold-mentions")
    assert scores["c2f"].mentions.f1 == scores["incremental"].mentions.f1 == 100


def test_a_gated_model_cannot_change_its_scheme(run, write, tmp_path):
    options = ("--from", "fast", "--config", write("c.yaml", "scheme: phrases"))
    code, _, error = run("train", "c2f", HELD_OUT, *options, "-o", tmp_path / "model")
    assert (code, "its gate lets only characters pass" in error) == (2, True)


def test_the_seed_decides_the_weights(train):
    runs = [train("c2f", "--seed", seed, output=f"m{at}")[1] for at, seed in enumerate((3, 3, 4))]
    assert runs[0]["weights_sha256"] == runs[1]["weights_sha256"] != runs[2]["weights_sha256"]


def test_the_weights_do_not_depend_on_the_number_of_threads(train):
    before, digests = torch.get_num_threads(), set()
    for threads in (1, 2):
        torch.set_num_threads(threads)
        digests.add(
            train("c2f", settings="segment_pieces: 64", output=f"m{threads}")[1]["weights_sha256"]
        )
    torch.set_num_threads(before)
    assert len(digests) == 1


def test_every_phase_tells_the_time_left(train, monkeypatch):
    ticks = count(step=100)
    clock = SimpleNamespace(monotonic=lambda: next(ticks))
    monkeypatch.setattr("hybridcoref.core.progress.time", clock)
    log, _ = train("--dev", SAMPLE_LABELS, settings="segment_pieces: 64")
    phases = set(re.findall(r"^(.+): \d+%, about \d+ (?:min|s) left", log, re.MULTILINE))
    assert phases == {"Encoding", "Training c2f", "Training incremental", "Scoring on dev"}


def test_short_texts_are_learnt_but_not_recorded(train, write):
    text = hybridcoref.render(labelled("[Anna]1 rief [Eva]2 . [Eva]2 hörte [sie]1 ."), "conllu")
    _, plain = train("c2f", output="plain")
    _, more = train("c2f", "--short", write("short.conllu", text * 3), output="more")
    assert plain["weights_sha256"] != more["weights_sha256"]
    assert plain["trained_on"] == more["trained_on"]


def test_a_small_corpus_fine_tunes_the_bundled_model(run, write, tmp_path):
    config = write("brief.yaml", "adapter_epochs: 1")
    code, _, log = run(
        "train",
        "c2f",
        HELD_OUT,
        TRAINED_ON[0],
        "--dev",
        TRAINED_ON[1],
        "--config",
        config,
        "-o",
        tmp_path / "m",
    )
    before, after = map(float, re.findall(r"dev CoNLL F1 (\S+) end to end", log))
    assert (code, "`characters` is fine-tuned" in log) == (0, True)
    assert min(before, after) > 60


def test_a_start_that_is_better_on_dev_is_kept(train, tmp_path, tiny_model):
    ruinous = "head_learning_rate: 1\nadapter_learning_rate: 1"
    log, _ = train("c2f", "--from", tiny_model, "--dev", TRAINED_ON[0], settings=ruinous)
    old, new = (
        load_file(each / "weights.safetensors") for each in (tiny_model, tmp_path / "model")
    )
    assert "no epoch beat the start" in log
    assert all(old[name].equal(new[name]) for name in new)


def test_a_model_does_not_tell_where_its_encoder_lay(tiny_model, tiny_encoder):
    for name in ("model.json", "MODEL_CARD.md"):
        assert str(tiny_encoder.parent) not in (tiny_model / name).read_text(encoding="utf-8")


def test_a_time_budget_ends_a_long_run_with_a_model(train, monkeypatch):
    ticks = count(step=0.25)
    clock = SimpleNamespace(monotonic=lambda: next(ticks))
    monkeypatch.setattr("hybridcoref.training.trainer.time", clock)
    endless = "head_epochs: 500\nadapter_epochs: 500\nincremental_epochs: 500"
    log, _ = train("--minutes", 0.5, "--dev", HELD_OUT, settings=endless)
    assert log.count("The time is up") == 2
    assert "incremental, epoch 1: dev CoNLL F1" in log
    assert next(ticks) < 35


def test_a_run_never_takes_up_the_checkpoint_of_another(train, tmp_path):
    train("c2f", output="first")
    start = ("--from", tmp_path / "first")
    logs = [train(*command, *start)[0] for command in (["incremental"], [], ["--minutes", 9])]
    assert not any("going on" in log for log in logs)


def test_a_model_for_characters_is_fine_tuned_on_phrases(train, write, tiny_model):
    corpus = write("play.conll", hybridcoref.render(PHRASES, "conll"))
    _, stored = train("--from", tiny_model, corpus=corpus, settings="head_learning_rate: 1e-9")
    config = stored["config"]
    assert (config["scheme"], config["max_span_width"], config["singletons"]) == (
        "phrases",
        30,
        False,
    )
    assert len(stored["trained_on"]) == 3
    old, new = (load_file(f / "weights.safetensors") for f in (tiny_model, corpus.parent / "model"))
    assert torch.allclose(old["heads.scorer.product.weight"], new["heads.scorer.product.weight"])


def test_the_incremental_model_is_added_and_leaves_the_rest_alone(train, tmp_path):
    train("c2f", output="first")
    train("incremental", "--from", tmp_path / "first")
    old, new = (load_file(tmp_path / name / "weights.safetensors") for name in ("first", "model"))
    assert all(old[name].equal(new[name]) for name in old)
    assert {name.split(".")[0] for name in new.keys() - old.keys()} == {"incremental"}


def test_labels_that_cannot_be_used_are_counted(train, write, tmp_path):
    content = hybridcoref.render(PHRASES, "conll").replace("\t-\n", "\t(9\n", 1)
    log, _ = train(corpus=write("play.conll", content), settings="max_span_width: 2")
    assert re.search(r"play\.conll, line \d+: .*never closed; left out", log)
    for text in (log, (tmp_path / "model/MODEL_CARD.md").read_text(encoding="utf-8")):
        assert "1 labels are broken" in text
        assert "1 mentions are wider than max_span_width" in text


def test_the_incremental_model_needs_a_start(run, tmp_path):
    code, _, error = run("train", "incremental", HELD_OUT, "-o", tmp_path / "model")
    assert (code, "--from" in error) == (2, True)


@pytest.mark.parametrize("system", ["c2f", "incremental"])
def test_the_model_learns_its_training_texts(tiny_model, system):
    scores = hybridcoref.evaluate(
        *TRAINED_ON, systems=system, model=tiny_model, mode="gold-mentions"
    )
    assert scores[system].conll > 45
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
    assert (code, "going on from step" in log) == (0, True)
    folders = (tmp_path / "model", tiny_model)
    resumed, straight = (json.loads((folder / "model.json").read_text()) for folder in folders)
    assert resumed["weights_sha256"] == straight["weights_sha256"]


def test_the_merger_learns_from_unseen_documents_only(run, tmp_path, tiny_model):
    file = tmp_path / "merger.json"
    code, _, log = run(
        "train", "merger", SAMPLE_LABELS, "--dev", HELD_OUT, "--model", tiny_model, "-o", file
    )
    assert (code, "1 of 3 documents" in log) == (0, True)
    assert "by mention threshold: " in log and " at 0.5, " in log
    scores = hybridcoref.evaluate(HELD_OUT, model=tiny_model, merger=file, mode="gold-mentions")
    assert scores["hybrid"].conll > scores["c2f"].conll


def test_the_merger_refuses_the_networks_training_texts(run, tmp_path, tiny_model):
    code, _, error = run(
        "train", "merger", *TRAINED_ON, "--model", tiny_model, "-o", tmp_path / "m.json"
    )
    assert (code, "trained on every document" in error) == (2, True)
