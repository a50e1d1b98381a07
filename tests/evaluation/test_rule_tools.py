import json
import re

import pytest

from hybridcoref import render
from tests.helpers import labelled

TEXT = "Im Wald wohnte eine Hexe. Die Alte war blind, und sie suchte ihren Stock. Ein Jäger kam."
SIEVES = ("--system", "sieves")
WITCH = """
rules:
  - name: the-witch
    mention: {head: Alte}
    antecedent: {head: Hexe}
    examples: ["Im Wald wohnte eine [Hexe]1. Die [Alte]NUMBER war blind."]
"""


@pytest.fixture
def tale(write):
    return write("tale.txt", TEXT)


@pytest.fixture
def witch(write):
    return write("witch.yaml", WITCH.replace("NUMBER", "1"))


@pytest.fixture
def corpus(write):
    marked = "Im Wald wohnte eine [Hexe]1 . Die [Alte]1 war blind , und [sie]1 weinte ."
    return write("tale.conllu", render(labelled(marked), "conllu"))


def test_list_shows_the_passes_in_order(run, witch):
    names = [
        line.split()[1] for line in run("rules", "list", "--rules", witch)[1].splitlines() if line
    ]
    assert names[0] == "same-voice"
    assert names[names.index("the-witch") + 1] == "pronoun"


def test_check_passes_or_shows_what_it_got(run, witch, write):
    assert run("rules", "check", witch)[0] == 0
    code, out, _ = run("rules", "check", write("wrong.yaml", WITCH.replace("NUMBER", "2")))
    assert code == 1
    assert "got  Im Wald wohnte eine [Hexe]1. Die [Alte]1 war blind." in out


def test_check_refuses_an_example_that_tests_nothing(run, write):
    code, _, error = run("rules", "check", write("a.yaml", WITCH.replace("NUMBER", "")))
    assert (code, "a.yaml, line 3: an example marks two words" in error) == (2, True)


def test_explain_follows_the_links_to_the_first_mention(run, tale, witch):
    lines = run("explain", tale, "sie", "--rules", witch, *SIEVES)[1].splitlines()[:-1]
    assert [line.split()[0] for line in lines[1::2]] == ["sie#1", "Alte#1", "Hexe#1"]
    assert [line.split()[1] for line in lines[2::2]] == ["pronoun", "the-witch"]


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        (["Stock"], "no mention: it is not in the list characters"),
        (["Die"], "no mention: it is an article"),
        (["Hexe", "Alte"], "they do not have the same head"),
        (["Hexe", "Jäger"], "veto agreement"),
        (["Hexe", "sie"], "it preferred 'Alte'"),
        (["@30", "ihren"], "Both are in entity"),
    ],
)
def test_explain_gives_the_reason(run, tale, words, answer):
    assert answer in run("explain", tale, *words, *SIEVES)[1]


@pytest.mark.parametrize("system", ["sieves", "hybrid"])
def test_explain_gives_the_gender_and_number_that_it_assumed(run, tale, write, system):
    assert run("explain", tale, "sie", "Jäger", "--system", system)[1].splitlines()[-2:] == [
        "Assumed for sie#1: pronoun, feminine singular.",
        "Assumed for Jäger#1: noun, masculine singular.",
    ]
    rules = write("a.yaml", "words: {Jäger: {number: plural}}")
    assert "noun, plural." in run("explain", tale, "Jäger", "--system", system, "--rules", rules)[1]


@pytest.mark.parametrize(
    ("word", "cause"), [("Hexee", "did you mean 'Hexe'"), ("Hexe#2", "no Hexe#2")]
)
def test_explain_refuses_a_word_that_is_not_there(run, tale, word, cause):
    code, _, error = run("explain", tale, word)
    assert (code, cause in error) == (2, True)


def test_per_sieve_ends_at_the_sieves_score(run, corpus, witch):
    result = json.loads(run("eval", corpus, "--per-sieve", "--rules", witch, "--json")[1])
    linking = {row["name"]: row["right"] for row in result["passes"] if row["links"]}
    assert linking == {"the-witch": 1, "pronoun": 1}
    assert result["passes"][0]["conll"]["f1"] < 50
    assert result["passes"][-1]["conll"] == result["systems"]["sieves"]["conll"] == {"f1": 100}


def test_diff_judges_links_only_where_there_are_labels(run, tale, corpus, witch):
    judged, plain = (run("rules", "diff", witch, file)[1] for file in (corpus, tale))
    assert "+ the-witch (a right link)" in judged
    assert "-> 100.0 (+" in judged
    assert "+ the-witch\n" in plain
    assert "CoNLL" not in plain


def test_explain_shows_the_parts_behind_the_hybrids_links(run, tale):
    joined = run("explain", tale, "ihren")[1]
    assert re.search(r"merger \(\S+\); for: c2f \S+ incremental \S+ sieves \(", joined)
    apart = run("explain", tale, "Hexe", "Jäger")[1]
    assert re.search(r"options were:\n  \S+  a new entity\n(.*\n)*  0.0\d  entity 1, Hexe", apart)
    assert "the network gives it 0.0" in run("explain", tale, "Stock")[1]


def test_explain_says_when_a_model_is_named_for_the_sieves(run, tale):
    assert "use no --fast" in run("explain", tale, "sie", "--fast", *SIEVES)[2]
    assert run("explain", tale, "sie", *SIEVES)[2] == ""
