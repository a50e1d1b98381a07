"""What users have stored with a release still opens whole."""

import json
import shutil
from dataclasses import asdict

import pytest

import hybridcoref
from hybridcoref.batch.folders import Records
from hybridcoref.characters.cast_file import read_cast
from hybridcoref.core.files import RESOURCES
from hybridcoref.ensemble.merger import Merger
from hybridcoref.german.function_words import FEMININE, MASCULINE
from hybridcoref.neural.network import Bundle
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.transfer.experiment import read_experiment
from hybridcoref.transfer.runs import ScoresRun, Workspace
from tests.helpers import RELEASED, RELEASED_MODEL, SAMPLE_LABELS

TALE = sorted(SAMPLE_LABELS.iterdir())[1]


def stored(name):
    return json.loads((RELEASED / name).read_bytes())


@pytest.mark.parametrize("mode", ["end-to-end", "gold-mentions"])
@pytest.mark.parametrize("system", ["c2f", "incremental"])
def test_a_model_gives_the_result_that_it_gave(system, mode):
    pipeline = hybridcoref.Pipeline(system=system, precision="fp32", **RELEASED_MODEL)
    (result,) = pipeline.resolve_file(TALE, mode)
    chains = [[[m.first, m.last] for m in entity.mentions] for entity in result.entities]
    assert chains == stored("chains.json")[f"{system} {mode}"]


def test_a_model_keeps_its_settings_and_training_texts():
    bundle, description = Bundle.open(RELEASED / "model"), stored("model/model.json")
    assert asdict(bundle.config).items() >= description["config"].items()
    assert bundle.trained_on.as_json().items() <= description.items()


def test_a_merger_keeps_its_weights_and_runs(caplog):
    weights = stored("model/merger.json")
    assert weights.pop("format_version") == 2
    assert asdict(Merger.load(RELEASED / "model/merger.json")).items() >= weights.items()
    scores = hybridcoref.evaluate(TALE, systems="hybrid", mode="gold-mentions", **RELEASED_MODEL)
    assert scores["hybrid"].conll > 85
    assert "merger.json does not record its network" in caplog.text


def test_a_result():
    (result,) = hybridcoref.read_results(RELEASED / "run/tale.json")
    written, before = json.loads(hybridcoref.render(result, "json")), stored("run/tale.json")
    for key in ("text", "links", "provenance"):
        assert written[key] == before[key]
    for key in ("entities", "quotes"):
        for now, then in zip(written[key], before[key], strict=True):
            assert now.items() >= then.items()


def test_a_cast():
    cast = read_cast(RELEASED / "draft.cast.yaml")
    genders = {character.name: character.gender for character in cast}
    assert genders == {"Konrad": MASCULINE, "Müllerin": FEMININE}


def test_a_rule_file(run):
    assert load_rules(None, RELEASED / "rules.yaml") != load_rules("fairy-tale")
    listed = run("rules", "list", "--rules", RELEASED / "rules.yaml")
    assert (listed[0], "same-bell" in listed[1]) == (0, True)


def test_a_folder_run_knows_its_results_as_its_own(run, tmp_path):
    for name in ("texts", "run"):
        shutil.copytree(RELEASED / name, tmp_path / name)
    records = Records(tmp_path / "run")
    assert records.is_done(records.by_name["tale.json"])
    options = ("--system", "sieves", "--format", "json", "-o", tmp_path / "run")
    code, _, log = run("resolve", tmp_path / "texts", *options)
    assert (code, "kept" in log) == (0, False)


def test_an_experiment_and_its_finished_run(tmp_path, monkeypatch):
    experiment = read_experiment(str(RELEASED / "experiment.yaml"), RESOURCES)
    assert [corpus.name for corpus in experiment.corpora.values()] == ["novels", "tales"]
    monkeypatch.setattr(ScoresRun, "folder", RELEASED / "transfer-run")
    source = experiment.corpora["source"]
    scoring = ScoresRun(Workspace(tmp_path, tmp_path), "", source, None, None, ["sieves"], [], True)
    assert scoring.record() == stored("transfer-run/run.json")["result"]
