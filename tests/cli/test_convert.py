import json
import subprocess
import sys
from dataclasses import replace

import pytest

from hybridcoref import Pipeline, render
from hybridcoref.format_table import OUTPUT_FORMATS
from hybridcoref.io import read_file
from tests.formats.test_conll import PLAY, SEMEVAL
from tests.formats.test_conllu import complaints, in_udapi
from tests.formats.test_result_json import RELEASED
from tests.helpers import TALE, chains, conllu

CORPUS = conllu(
    "1-2 Zum", "1 Zu", "2 dem", "3 Tor Entity=(e1-place-1)|Gloss=gate", "3.1 _", "4 hinaus"
)

PRINTABLE = [name for name, format in OUTPUT_FORMATS.items() if not format.is_binary]


@pytest.fixture(scope="module")
def result():
    result = Pipeline("fairy-tale", system="sieves").resolve(TALE)
    return replace(result, links=sorted(result.links, key=lambda link: link.mention))


@pytest.fixture
def saved(write, result):
    return write("tale.json", render(result, "json"))


@pytest.mark.parametrize("format", PRINTABLE)
def test_saved_json_gives_what_the_result_gave(run, saved, result, format):
    code, output, _ = run("convert", saved, "--format", format)
    assert code == 0
    assert output.removeprefix("\ufeff") == render(result, format).removeprefix("\ufeff")


def test_no_format_needs_a_model(saved, tmp_path):
    script = f"""
import sys
from hybridcoref.cli.main import main
for format in {list(OUTPUT_FORMATS)}:
    main(["convert", sys.argv[1], "--format", format, "-o", format])
print({{"torch", "stanza", "transformers"}} & set(sys.modules))"""
    done = subprocess.run([sys.executable, "-c", script, saved], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (0, b"set()"), done.stderr


@pytest.mark.parametrize(
    ("format", "lost"),
    [
        ("conllu", "links, provenance"),
        ("conll", "quotes, links, provenance, the parse, paragraphs, spacing"),
        ("tei", "quotes, links, provenance, the parse, tokens and sentences"),
        ("xmi", "links, provenance, the parse"),
    ],
)
def test_what_is_lost_is_named(run, saved, format, lost):
    assert (
        run("convert", saved, "--format", format)[2] == f"{saved}: not kept in {format}: {lost}\n"
    )


@pytest.mark.parametrize(
    ("content", "format", "lost"),
    [
        (CORPUS, "conllu", ""),
        (CORPUS, "json", "the words of multi-word tokens, empty nodes, entity types, Gloss="),
        (PLAY, "conll", ""),
        (PLAY, "conllu", "further columns"),
        (SEMEVAL, "semeval", ""),
        (SEMEVAL, "conll", "further columns"),
        ('{"sentences": [["Sie"]], "clusters": [[[0, 0]]], "ner": [1]}', "conll", "the keys ner"),
        ('{"sentences": [["Sie"]], "clusters": [[[0, 0]]], "ner": []}', "conll", ""),
    ],
)
def test_only_what_the_input_has_is_named(run, write, content, format, lost):
    code, _, messages = run("convert", write("a", content), "--format", format)
    assert (code, messages.partition(f"not kept in {format}: ")[2].strip()) == (0, lost)


def test_the_suffix_chooses_the_format_and_its_columns(run, write, tmp_path):
    run("convert", write("a.semeval", SEMEVAL), "-o", tmp_path / "a.conll")
    assert (tmp_path / "a.conll").read_text().splitlines()[1].startswith("brief.txt\t0\t0\tMein")


def test_a_folder_is_converted_past_a_bad_file(run, write, tmp_path):
    write("in/a.conll", PLAY)
    write("in/b.json", '{"format_version": 1, "text": 5}')
    code, _, messages = run("convert", tmp_path / "in", "--format", "json", "-o", tmp_path / "out")
    assert code == 2
    assert "b.json, line 1: text must be a string" in messages
    assert chains(read_file(tmp_path / "out/a.json")[0]) == [["Mein"], ["Mein Vater", "Ich"]]


def test_an_input_is_not_overwritten(run, saved):
    code, _, messages = run("convert", saved, "-o", saved)
    assert (code, "is an input" in messages) == (2, True)


def test_a_result_of_the_first_release_gets_tokens_and_a_parse(run):
    old = json.loads(RELEASED.read_bytes())
    new = json.loads(run("convert", RELEASED, "--parse", "--format", "json")[1])
    assert {key: new[key] for key in old} == old
    assert "parse" in new
    assert "makeshift" not in new


def test_a_corpus_without_trees_gets_them_on_request(run, write):
    output = run("convert", write("a.conllu", CORPUS), "--parse", "--format", "conllu")[1]
    (labels,) = read_file(write("b.conllu", output))
    assert (len(labels.document.parse), chains(labels)) == (3, [["Tor"]])


def test_no_sentence_ends_inside_a_mention_that_came_without_tokens(run, write):
    text = '<TEI><text><p>Wir lasen <rs ref="#a">Sie kam. Er ging</rs> vor.</p></text></TEI>'
    output = run("convert", write("a.xml", text), "--format", "jsonlines")[1]
    assert len(json.loads(output)["sentences"]) == 1


def test_corefud_gets_one_sentence_where_a_mention_spans_two(run, write):
    trees = ["1\tAch\tach\tINTJ\t_\t_\t0\troot\t_\tEntity=(e1-person-1", ""]
    trees += ["1\tGott\tGott\tNOUN\t_\t_\t0\troot\t_\tEntity=e1)"]
    saved = write("a.json", render(read_file(write("a.conllu", conllu(*trees))), "json"))
    _, output, messages = run("convert", saved, "--format", "conllu")
    assert "their sentences are joined" in messages
    assert (complaints(output), in_udapi(output)) == ("", [["Ach Gott"]])
    assert "Ach\tach\tINTJ\t_\t_\t0\troot\t_\tEntity=(e1-person-1\n" in output


@pytest.mark.parametrize("format", PRINTABLE)
def test_a_text_without_labels_is_converted_with_a_hint(run, write, format):
    code, _, messages = run("convert", write("a.txt", "Anna kam."), "--format", format)
    assert code == 0
    assert "has no labels; `hybridcoref resolve` finds them" in messages
