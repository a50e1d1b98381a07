import json

from hybridcoref import render
from tests.helpers import conllu, labelled


def test_eval_scores_all_systems_on_the_sample_from_any_folder(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, out, _ = run("eval", "--mode", "gold-mentions")
    rows = [line.split() for line in out.splitlines()[4:8]]
    assert (code, [row[0] for row in rows]) == (0, ["sieves", "c2f", "incremental", "hybrid"])
    assert {row[-2] for row in rows} == {"100.0"}
    assert "model-labelled" in out
    assert "hybridcoref eval CORPUS" in out


def test_eval_json_holds_nothing_but_json(run):
    _, out, note = run("eval", "--system", "sieves", "--json")
    assert list(json.loads(out)["systems"]) == ["sieves"]
    assert "model-labelled" in note


def test_eval_refuses_a_corpus_without_labels(run, write):
    assert "no mention is labelled" in run("eval", write("a.conllu", conllu("1 Er")))[2]


def test_score_compares_across_formats(run, write):
    key = write("key.conllu", render(labelled("[a]1 [b]1 [c]2 d"), "conllu"))
    response = write("response.conll", render(labelled("[a]1 [b]1 c d"), "conll"))
    scores = json.loads(run("score", key, response, "--json")[1])
    assert list(scores) == ["muc", "b3", "ceafe", "lea", "mentions", "conll"]
    assert scores["ceafe"] == {"precision": 100, "recall": 50, "f1": 200 / 3}
    assert run("score", key, response, "--no-singletons")[1].split()[-2:] == ["CoNLL", "100.0"]


def test_a_file_without_mentions_is_not_scored_in_silence(run, write):
    key = write("key.conllu", render(labelled("[a]1 [b]1"), "conllu"))
    bare = write("bare.conllu", render(labelled("a b"), "conllu"))
    for pair in ((key, bare), (bare, key)):
        assert run("score", *pair)[2] == f"{bare} has no labelled mentions, so every score is 0\n"


def test_a_lost_token_is_located(run, write):
    key = write("key.conllu", conllu("1 Er", "2 kam", "3 heim"))
    code, _, error = run("score", key, write("response.conllu", conllu("1 Er", "2 heim")))
    assert (code, error.count("\n")) == (2, 1)
    assert "response.conllu, line 2: document response has 2 tokens" in error
    assert "'heim' against 'kam'" in error


def test_what_the_page_saved_pairs_with_the_result_that_it_corrects(run, write):
    content = render(labelled("[a]1 [b]1"), "json")
    key, response = write("key/a.corrected.json", content), write("response/a.json", content)
    assert run("score", key.parent, response.parent)[1].split()[-1] == "100.0"
    write("key/a.json", content)
    assert "a.corrected.json" in run("score", key.parent, response.parent)[2]


def test_folders_pair_by_name_and_none_is_left_out(run, write):
    content = render(labelled("[a]1 [b]1"), "conll")
    key, response = write("key/a.conll", content), write("response/a.conll", content)
    assert run("score", key.parent, response.parent)[1].split()[-1] == "100.0"
    write("key/b.conll", content)
    assert "b.conll" in run("score", key.parent, response.parent)[2]
