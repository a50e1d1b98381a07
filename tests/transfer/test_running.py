import json
import shutil

import pytest

from hybridcoref.evaluation.evaluating import evaluate
from hybridcoref.transfer.runs import MergerRun

TINY = (
    "settings: {layers: 2, frozen_layers: 2, tuning: frozen, hidden: 16, head_epochs: 2, "
    "adapter_epochs: 0, incremental_epochs: 1}\n"
)


@pytest.fixture
def transfer(run, tmp_path, tiny_encoder):
    def transfer(file, *more):
        return run("transfer", file, "-o", tmp_path / "out", "--encoder", tiny_encoder, *more)

    return transfer


def results(tmp_path):
    return json.loads((tmp_path / "out/results.json").read_bytes())


def test_a_killed_experiment_resumes_and_agrees_with_eval(
    transfer, experiment, tmp_path, tiny_encoder, monkeypatch
):
    more = "trainings: [source, source-then-target]\nhybrid: source\nmodels: [c2f, incremental]"
    file, cache = experiment(TINY + more), ["--encoder-cache", tmp_path / "states"]

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(MergerRun, "_work", interrupt)
        assert transfer(file, *cache)[0] == 130
    (network,) = (tmp_path / "out/runs").glob("network-*")
    code, out, err = transfer(file, *cache)
    assert code == 0 and "5 of 11 runs are finished already" in err
    assert any((tmp_path / "states").iterdir()) and not (network / "unfinished").exists()

    rows = {row["label"]: row for row in results(tmp_path)["rows"]}
    assert {label: row["has_seen"]["target"] for label, row in rows.items()} == {
        "sieves, unadapted †": "in part",
        "sieves, adapted †": "yes",
        "c2f, trained on novels": "no",
        "c2f, trained on novels, then tales": "yes",
        "incremental, trained on novels": "no",
        "incremental, trained on novels, then tales": "yes",
        "hybrid, trained on novels †": "in part",
    }
    assert all(label in out for label in rows) and "salience factors" in out
    (merger,) = (tmp_path / "out/runs").glob("merger-*/merger.json")
    parts = {"model": network / "model", "merger": merger, "encoder": tiny_encoder}
    test = tmp_path / "tales/die-katze-des-glockengiessers.conllu"
    scores = evaluate(test, systems="hybrid", domain="novel", **parts)["hybrid"]
    (trial,) = rows["hybrid, trained on novels †"]["trials"]["target"]
    assert trial["scores"]["end-to-end"] == scores.as_dict()
    found = sum(kind["found"] for kind in trial["mentions"].values())
    assert found == scores.mentions.recall_numerator > 0

    before = results(tmp_path)
    record = next((tmp_path / "out/runs").glob("scores-*/run.json"))
    record.write_text(record.read_text().replace('_numerator": ', '_numerator": 1', 1))
    assert "10 of 11 runs are finished already" in transfer(file, *cache)[2]
    assert results(tmp_path) == before
    assert "0 of 11 runs are left" in transfer(file, "--dry-run")[1]


def test_folds_add_up_to_the_corpus_and_an_edited_rule_counts(
    transfer, experiment, tmp_path, write
):
    def adapted():
        assert transfer(experiment("models: []"), "--folds", 3)[0] == 0
        return results(tmp_path)["rows"][1]["f1"]["target"]["end-to-end"]["conll"]["mean"]

    whole = evaluate(tmp_path / "tales", systems="sieves", domain="fairy-tale")["sieves"].conll
    assert adapted() == pytest.approx(whole)
    write("mine.yaml", "extends: fairy-tale\ndisable: [pronoun]")
    assert adapted() < whole - 5


def test_seeds_a_grid_and_a_curve_reach_the_reports(transfer, experiment, tmp_path):
    more = (
        "trainings: target\nhybrid: []\nseeds: [1, 2]\ngrid: {dropout: 0.1}\ncurve: {documents: 1}"
    )
    assert transfer(experiment(TINY + more))[0] == 0
    found = results(tmp_path)
    assert found["rows"][-1]["label"] == "c2f, trained on tales (dropout=0.1)"
    assert [trial["seed"] for trial in found["rows"][-1]["trials"]["source"]] == [1, 2]
    assert [point["documents"] for point in found["curves"][0]["points"]] == [1, 2]
    assert len(found["comparisons"]) == 2 * 4
    assert (tmp_path / "out/report.html").read_text("utf-8").count("<svg") == 3
    assert (tmp_path / "out/curve.svg").exists()


def test_another_edition_of_a_test_document_is_marked(transfer, experiment, tmp_path):
    test = tmp_path / "tales/die-katze-des-glockengiessers.conllu"
    edition = tmp_path / "edition.conllu"
    shutil.copy(test, edition)
    edition.write_text(test.read_text("utf-8").replace("\tund\t", "\toder\t", 1), "utf-8")
    source = "train: edition.conllu, test: novels/im-kontor.conllu"
    code, out, _ = transfer(experiment(f"{TINY}trainings: source\nhybrid: []", source))
    assert code == 0 and "c2f, trained on source ‡" in out and test.stem in out
    assert results(tmp_path)["rows"][-1]["has_seen"]["target"] == "in part"
