import json

import pytest

from hybridcoref import evaluate, render
from tests.helpers import SAMPLE_LABELS, labelled

SIEVES = ["eval", "--system", "sieves"]
EVERYTHING = "--significance --by document --by kind --by length --errors 2".split()


@pytest.fixture
def corpus(write):
    def corpus(name, *documents):
        return write(f"{name}.conllu", render([labelled(each) for each in documents], "conllu"))

    return corpus


def test_the_default_output_is_one_table(run):
    code, out, error = run(*SIEVES, SAMPLE_LABELS, "--domain", "fairy-tale")
    assert (code, len(out.splitlines()), error) == (0, 5, "")


def test_tables_and_json_give_the_same_figures(run):
    found, text = json.loads(run(*SIEVES, *EVERYTHING, "--json")[1]), run(*SIEVES, *EVERYTHING)[1]
    total, (low, high) = found["systems"]["sieves"]["conll"], found["intervals"]["sieves"]["conll"]
    assert low < total["f1"] < high
    assert f"{low:.1f} to {high:.1f}" in text
    lengths = found["lengths"]["sieves"]
    assert [row["max_tokens"] for row in lengths] == [512, 1024, 2048, None]
    assert lengths[-1]["conll"] == total
    assert list(found["kinds"]["sieves"]) == ["name", "noun", "pronoun"]
    rows = {line.split()[0]: line.split()[-1] for line in text.splitlines() if line}
    assert len(found["documents"]["sieves"]) == 3
    for document in found["documents"]["sieves"]:
        assert rows[document["name"]] == f"{document['conll']['f1']:.1f}"
    assert len(found["errors"]["sieves"]["splits"]) == 2
    assert found["errors"]["sieves"]["splits"][0]["parts"][0]["passage"] in text


def test_a_response_is_tested_against_a_baseline(run, corpus):
    key = corpus("key", *["[a]1 [b]1 [c]2"] * 6)
    arguments = ["score", key, key, "--baseline", corpus("worse", *["[a]1 [b]2 [c]2"] * 6)]
    found = json.loads(run(*arguments, "--json")[1])
    (compared,) = found["comparisons"]
    assert (compared["system"], compared["baseline"]) == ("response", "baseline")
    assert compared["conll"]["difference"] == pytest.approx(100 - found["baseline"]["conll"]["f1"])
    assert compared["conll"]["p"] == 2 / 2**6
    _, out, error = run(*arguments)
    assert out.splitlines()[-1].startswith("response - baseline")
    assert "only 6 documents" in error


def test_one_document_gets_no_interval(run, corpus):
    key = corpus("key", "[a]1 [b]1")
    code, out, error = run("score", key, key, "--significance", "--json")
    assert (code, "intervals" in json.loads(out)) == (0, False)
    assert "two documents or more" in error


def test_a_fusion_shows_where_each_character_comes_in(run, corpus):
    key = corpus("key", "[Anna]1 sang . [Sie]1 rief [Eva]2 .")
    response = corpus("response", "[Anna]1 sang . [Sie]1 rief [Eva]1 .")
    splits, fusions = run("score", key, response, "--errors", 1)[1].split("Worst ")[1:]
    assert splits.split()[-1] == "none"
    assert "Anna in test: 1 of 3 mentions misplaced" in fusions
    assert "Sie rief [Eva] ." in fusions


def test_head_matching_forgives_an_article(run, corpus):
    key = corpus("key", "[Der König]1 schlief . [Er]1 träumte .")
    assert evaluate(key, systems="sieves", domain="novel")["sieves"].conll < 100
    assert evaluate(key, systems="sieves", domain="novel", match="head")["sieves"].conll == 100
    assert run(*SIEVES, key, "--domain", "novel", "--match", "head")[1].split()[-1] == "100.0"
    assert run(*SIEVES, key, "--match", "head", "--per-sieve")[0] == 2


def test_eval_warns_of_another_scheme(run, corpus):
    key = corpus("key", "[Der König]1 schlief . [Er]1 träumte .")
    _, out, error = run(*SIEVES, key, "--domain", "novel", "--json")
    assert "seems to mark phrases and the domain marks characters" in error
    assert json.loads(out)["schemes"] == {"corpus": "phrases", "domain": "characters"}
    assert run(*SIEVES, key, "--domain", "news")[2] == ""


def test_eval_warns_of_labels_with_prepositions(run, corpus):
    key = corpus("key", "[Der König]1 wohnt [in der Burg]2 . [Er]1 liebt [die Burg]2 .")
    assert "give --domain pcc" in run(*SIEVES, key, "--domain", "news")[2]
    assert run(*SIEVES, key, "--domain", "pcc")[2] == ""


def test_eval_warns_of_training_texts_only_when_the_model_runs(run, tiny_model, tiny_encoder):
    arguments = [*SIEVES, "--model", tiny_model, "--encoder", tiny_encoder, "--json"]
    _, out, error = run(*arguments, "--system", "c2f", "--significance")
    found, seen = json.loads(out), [file.stem for file in sorted(SAMPLE_LABELS.iterdir())[1:]]
    assert found["seen_in_training"] == seen
    assert f"trained on 2 of the 3 documents ({', '.join(seen)})" in error
    assert [(row["system"], row["baseline"]) for row in found["comparisons"]] == [("c2f", "sieves")]
    _, out, error = run(*arguments)
    assert (json.loads(out)["seen_in_training"], "trained on" in error) == (None, False)
