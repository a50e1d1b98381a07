import shutil

import pytest

from hybridcoref.core.errors import InputError
from hybridcoref.io import read_labelled
from hybridcoref.transfer.experiment import SHIPPED, write_texts
from hybridcoref.transfer.runs import MergerRun, NetworkRun, ScoresRun
from tests.helpers import spans

ALL_TALES = "name: tales, documents: tales, folds: 3"


def runs_of(plan, kind):
    return [run for run in plan.runs.values() if isinstance(run, kind)]


def seen_by(network):
    return {*network.train, *network.dev, *(seen_by(network.start) if network.start else ())}


def changed(before, after):
    """The kinds of run that `after` cannot take from `before`."""
    return {key.partition("-")[0] for key in after.runs.keys() - before.runs.keys()}


@pytest.mark.parametrize("folds", [None, 3])
def test_nothing_is_scored_or_merged_on_what_was_learnt(plan, folds):
    planned = plan("seeds: [1, 2]\ncurve: {documents: 2, trainings: source-then-target}", folds)
    assert runs_of(planned, MergerRun)
    for merger in runs_of(planned, MergerRun):
        assert merger.texts and not seen_by(merger.network) & set(merger.texts)
    for scores in runs_of(planned, ScoresRun):
        assert not scores.network or not seen_by(scores.network) & set(scores.texts)
        assert ("hybrid" in scores.systems) == bool(scores.merger)
        if scores.merger:
            assert scores.merger.network is scores.network
            assert not set(scores.merger.texts) & set(scores.texts)


def test_the_source_rows_get_nothing_of_the_target(plan):
    planned = plan()
    source = set(planned.splits["source"][0].train)
    for line, cells in planned.cells.items():
        if line.training == "source" and line.system != "sieves":
            (run,) = cells["target"][1]
            assert seen_by(run.network) | set(run.merger.texts) == source
            assert run.rules_of.name == run.merger.rules_of.name == "novels"


def test_folds_test_each_document_once_and_share_the_source_network(plan):
    planned = plan("hybrid: []", target=ALL_TALES)
    tested = [text for split in planned.splits["target"] for text in split.test]
    assert len(tested) == len(set(tested)) == 3
    assert len(runs_of(planned, NetworkRun)) == 1 + 3 * 3
    assert {len(run.train) for run in runs_of(planned, NetworkRun)} == {3, 2, 5}


def test_a_grid_and_seeds_multiply_the_networks(plan):
    more = "trainings: source\nseeds: [3, 4]\ngrid: {hidden: [8, 16], recall_names: [true, false]}"
    configs = [run.config for run in runs_of(plan(more), NetworkRun)]
    assert len({(c.seed, c.hidden, c.recall_names) for c in configs}) == len(configs) == 8


def test_a_curve_grows_by_adding_documents_and_uses_no_dev(plan):
    more = "trainings: []\ncurve: {documents: [2, 1], settings: {head_epochs: 9}}"
    small, large = runs_of(plan(more), NetworkRun)
    assert large.train[:1] == small.train and len(large.train) == 2
    assert not large.dev and large.config.head_epochs == 9


@pytest.mark.parametrize(
    ("rules", "kinds"),
    [
        ("# only a comment\nextends: fairy-tale", set()),
        ("extends: fairy-tale\nlists: {characters: [Glocke]}", {"merger", "scores"}),
        ("extends: fairy-tale\ndisable: [synonym]", {"merger", "scores"}),
    ],
)
def test_edited_rules_renew_all_but_the_networks(plan, write, rules, kinds):
    before = plan()
    write("mine.yaml", "extends: base.yaml")
    write("base.yaml", rules)
    assert changed(before, plan()) == kinds


@pytest.mark.parametrize(
    ("more", "kinds"),
    [
        ("title: Another\nmetric: lea", set()),
        ("singletons: false", {"scores"}),
        ("settings: {dropout: 0.1}", {"network", "merger", "scores"}),
        ("minutes: 5", {"network", "merger", "scores"}),
    ],
)
def test_keys_follow_the_settings(plan, more, kinds):
    assert changed(plan(), plan(more)) == kinds


def test_keys_follow_the_labels_and_the_encoder_but_not_its_place(plan, tmp_path, write):
    encoder = write("encoder/model.safetensors", "one").parent
    before = plan(encoder=encoder)
    assert not changed(before, plan(encoder=shutil.copytree(encoder, tmp_path / "moved")))
    test = tmp_path / "novels/im-kontor.conllu"
    write(test, test.read_text("utf-8").replace("(e1-", "(e2-", 1))
    assert changed(before, plan(encoder=encoder)) == {"scores"}
    write("encoder/model.safetensors", "two")
    assert "network" in changed(before, plan(encoder=encoder))


def test_keys_follow_the_code(plan, monkeypatch):
    before = plan()
    monkeypatch.setattr("hybridcoref.transfer.runs.code_digest", lambda job: job)
    assert not before.runs.keys() & plan().runs.keys()


def test_rules_edited_midway_are_not_stored_under_the_old_key(plan, write):
    run = next(run for run in runs_of(plan(), ScoresRun) if run.rules_of.name == "tales")
    write("mine.yaml", "extends: novel")
    with pytest.raises(InputError, match="has changed"):
        run.finish()
    assert not run.record()


def test_gold_speakers_reach_training_as_a_column(plan, tmp_path):
    text = plan(target=f"{ALL_TALES}, speakers: gold").splits["target"][0].train[0]
    (stored,) = read_labelled(*write_texts([text], tmp_path / "written"))
    column, quotes = stored.document.speakers, text.labels.quotes
    assert spans(stored) == spans(text.labels) and stored.quotes == quotes
    assert list(column) == text.labels.document.speakers and column[0] is None
    assert len({column[quote.first] for quote in quotes}) == len({q.speaker for q in quotes}) > 1
    shutil.copy(tmp_path / "written/000000.xmi", tmp_path / "tales/with-column.xmi")
    (tmp_path / f"tales/{text.labels.document.name}.conllu").unlink()
    texts = plan(target=f"{ALL_TALES}, speakers: automatic").splits["target"][0].train
    assert not any(text.labels.document.speakers for text in texts)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"more": "seed: 1"}, "line 3: unknown key 'seed'; did you mean 'seeds'?"),
        ({"more": "seeds: [1, 1]"}, "line 3: expected a list of different seeds"),
        ({"more": "settings: {hidden: -2}"}, "line 3: hidden must be of type int"),
        ({"more": "grid: {hidden: []}"}, "line 3: expected a list of different values"),
        ({"more": "minutes: nan"}, "line 3: expected a number of minutes"),
        ({"more": "trainings: source\nhybrid: both"}, "line 4: hybrid may list source here"),
        ({"more": "config: schmidt-2022\nmodels: incremental"}, "needs incremental_epochs"),
        ({"more": "curve: {documents: 3}"}, "the curve asks for 3 documents"),
        ({"more": "curve: {}"}, "line 3: the key 'documents' is missing"),
        ({"more": "format_version: 2"}, "reads format_version 1"),
        ({"target": "documents: tales"}, "line 2: the target needs train and test, or"),
        ({"target": "documents: tale, folds: 2"}, "line 2: there is no"),
        ({"target": "documents: tales, folds: 4"}, "3 documents are too few for 4 folds"),
        ({"target": "documents: tales, folds: 2"}, "the hybrid needs a second"),
        ({"target": f"{ALL_TALES}, rules: drama"}, "and the target's phrases"),
        ({"target": "train: novels, test: tales"}, "im-kontor has the same text as"),
    ],
)
def test_a_mistake_is_one_line(run, experiment, parts, cause):
    code, out, err = run("transfer", experiment(**parts), "--dry-run")
    assert (code, out) == (2, "") and cause in err and err.count("\n") == 1


def test_reports_never_go_into_a_corpus(run, experiment, tmp_path):
    code, _, err = run("transfer", experiment(target=ALL_TALES), "-o", tmp_path / "tales")
    assert code == 2 and "is an input" in err


@pytest.mark.parametrize("name", SHIPPED)
def test_a_dry_run_of_each_shipped_experiment(run, write, tmp_path, name):
    folders = [
        f"{c}/{part}" for c in ("novels", "grimm", "droc") for part in ("train", "dev", "test")
    ]
    for at, folder in enumerate([*folders, "tales"]):
        for number in range(40):
            word = f"A{'n' * at}{'a' * number}"
            rows = ["„ Speaker=e1", f"{word} Entity=(e1)", "! _", "“ _"]
            lines = [
                "{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format(n, *row.split())
                for n, row in enumerate(rows, 1)
            ]
            write(f"data/{folder}/{word}.conllu", "".join(lines))
    data = [] if name == "sample" else ["--data", tmp_path / "data"]
    code, out, _ = run("transfer", name, *data, "-o", tmp_path / "out", "--dry-run")
    assert code == 0 and "On one core they take about" in out
    assert not (tmp_path / "out").exists()
    assert not data or "with --data" in run("transfer", name, "--dry-run")[2]
