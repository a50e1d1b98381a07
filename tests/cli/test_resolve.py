import json
import re

import pytest

from hybridcoref.io import read_file
from tests.helpers import PLAY, SAMPLE_LABELS, SAMPLE_TEXTS, TALE, conllu

SIEVES = ("--system", "sieves")
KEY = min(SAMPLE_LABELS.iterdir())


def test_the_hybrid_is_the_default(run):
    code, out, _ = run(
        "resolve", SAMPLE_TEXTS / "der-faehrmann-und-die-nixe.txt", "--format", "json"
    )
    assert code == 0
    assert {link["source"] for link in json.loads(out)["links"]} == {"merger"}


def test_json_offsets_point_into_the_users_text(run, write):
    text = "😀 " + TALE.replace("\n", "\r\n").replace("„", "»").replace("“", "«")
    result = json.loads(
        run("resolve", write("a.txt", "\ufeff" + text), *SIEVES, "--format", "json")[1]
    )
    assert (result["format_version"], result["text"]) == (1, text)
    mentions = [mention for entity in result["entities"] for mention in entity["mentions"]]
    assert [text[m["start"] : m["end"]] for m in mentions] == [m["text"] for m in mentions] != []
    assert [text[q["start"]] + text[q["end"] - 1] for q in result["quotes"]] == ["»«"] * 3
    assert {quote["speaker"] for quote in result["quotes"]} <= {e["id"] for e in result["entities"]}


@pytest.mark.parametrize("name", ["a.txt", "a.conllu", "a.conll"])
def test_an_empty_file_gives_an_empty_result(run, write, name):
    code, out, error = run("resolve", write(name, ""), "--format", "json")
    assert (code, json.loads(out)["entities"], "holds no text" in error) == (0, [], True)


@pytest.mark.parametrize("format", ["conllu", "conll"])
def test_tokenised_input_keeps_tokens_and_sentences(run, tmp_path, format):
    assert run("resolve", KEY, *SIEVES, "-o", tmp_path / f"a.{format}")[0] == 0
    given, written = (read_file(file)[0].document for file in (KEY, tmp_path / f"a.{format}"))
    assert [token.text for token in written.tokens] == [token.text for token in given.tokens]
    assert written.sentences == given.sentences


def test_gold_mentions_takes_boundaries_and_nothing_else(run, write):
    content = KEY.read_text(encoding="utf-8")
    blinded = write(KEY.name, re.sub(r"(\(|Speaker=|Addressee=)e\d+", r"\1e1", content))
    options = ("--mode", "gold-mentions", "--format", "json")
    assert run("resolve", blinded, *options) == run("resolve", KEY, *options)


def test_several_inputs_fill_a_folder(run, write, tmp_path):
    files = write("in/a.txt", TALE), write("in/b.conllu", conllu("1 Er"))
    folder = tmp_path / "out"
    assert run("resolve", *files, *SIEVES, "--format", "json", "-o", folder)[:2] == (0, "")
    assert sorted(file.name for file in folder.iterdir()) == [".hybridcoref", "a.json", "b.json"]


def test_no_result_overwrites_an_input_or_another_result(run, write, tmp_path):
    a, b = write("in/a.txt", TALE), write("other/a.txt", TALE)
    assert "would be overwritten" in run("resolve", a.parent, *SIEVES, "-o", a.parent)[2]
    assert "would both be" in run("resolve", a, b, *SIEVES, "-o", tmp_path / "out")[2]
    rules = write("mine.txt", "disable: [relative]")
    assert "would be overwritten" in run("resolve", a, *SIEVES, "--rules", rules, "-o", rules)[2]
    assert a.read_text(encoding="utf-8") == TALE


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", None, [], r"a\.txt: cannot be read: no such file"),
        ("a.txt", bytes(range(256)), [], r"a\.txt.*binary"),
        ("a.conllu", conllu("1 Er", "2\tkam"), [], r"a\.conllu, line 2: .*10 columns"),
        ("a.txt", "Er kam.", ["--mode", "gold-mentions"], r"a\.txt: this text has no labelled"),
        ("a.txt", "Er kam.", ["--model", "nowhere"], r"nowhere: no model\.json"),
        ("a.txt", "Er kam.", ["--encoder", "nowhere"], "nowhere: no such encoder folder"),
        ("a.txt", "Er kam.", ["--parser", "nowhere"], "nowhere: no such folder"),
        ("a.txt", "Er kam.", ["--system", "oracle"], "'oracle' is not one of"),
        ("a.txt", "Er kam.", ["-o", "a.odp"], "the suffix names no format"),
    ],
    ids=[
        "missing",
        "binary",
        "malformed",
        "no mentions",
        "model",
        "encoder",
        "parser",
        "system",
        "suffix",
    ],
)
def test_a_users_error_is_one_line(run, write, tmp_path, name, content, options, message):
    file = tmp_path / name if content is None else write(name, content)
    code, out, error = run("resolve", file, *options)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert re.search(message, error)


@pytest.mark.parametrize("system", ["c2f", "incremental", "hybrid"])
def test_a_play_is_resolved_in_phrases_with_its_speakers(run, write, system):
    options = ("--domain", "drama", "--system", system, "--format", "json")
    result = json.loads(run("resolve", write("a.txt", PLAY), *options)[1])
    texts = {e["id"]: [m["text"] for m in e["mentions"]] for e in result["entities"]}
    host, guest, host_again, guest_again = (quote["speaker"] for quote in result["quotes"])
    assert host == host_again != guest == guest_again
    assert texts[host][0] == "WIRT."
    assert {"GAST.", "Ich", "meinen"} <= set(texts[guest])
    assert any({"einen Brief", "den Brief"} <= set(chain) for chain in texts.values())


@pytest.mark.parametrize(("domain", "phrase"), [("news", "die Brücke"), ("pcc", "auf die Brücke")])
def test_only_pcc_counts_the_preposition_into_a_mention(run, write, domain, phrase):
    text = "Die Stadt baut eine Brücke. Der Bürgermeister ist stolz auf die Brücke."
    options = ("--domain", domain, "--system", "c2f", "--format", "json")
    entities = json.loads(run("resolve", write("a.txt", text), *options)[1])["entities"]
    assert ["eine Brücke", phrase] in [
        [mention["text"] for mention in entity["mentions"]] for entity in entities
    ]
