"""Speakers that the input gives reach the document, and are written again."""

import json
from dataclasses import replace

import pytest
import stanza
from stanza.utils.conll import CoNLL

from hybridcoref.formats.stanza_document import from_stanza
from hybridcoref.io.loading import read_file
from hybridcoref.io.rendering import render_bytes
from tests.helpers import conllu, labelled

SENTENCES = [["Ich", "koche"], ["Ich", "auch"], ["Stille"]]
SPEAKERS = ["Ida", "Ida", "Max", "Max", None]
INPUTS = {
    "a.conllu": conllu("# speaker = Ida", "1 Ich", "2 koche")
    + conllu("# speaker_id=Max", "1 Ich", "2 auch")
    + conllu("1 Stille"),
    "a.conll": "a 0 0 Ich - * - - - Ida * -\na 0 1 koche - * - - - Ida * -\n\n"
    "a 0 0 Ich - * - - - Max * -\na 0 1 auch - * - - - Max * -\n\na 0 0 Stille - * - - - - * -\n",
    "words.jsonl": json.dumps({"sentences": SENTENCES, "speakers": SPEAKERS}),
    "sentences.jsonl": json.dumps({"sentences": SENTENCES, "speakers": ["Ida", "Max", "-"]}),
}


@pytest.mark.parametrize("name", INPUTS)
def test_every_format_gives_the_same_turns(write, name):
    (labels,) = read_file(write(name, INPUTS[name]))
    assert labels.document.speakers == SPEAKERS
    assert labels.document.text == "Ich koche\n\nIch auch\n\nStille"


@pytest.mark.parametrize("format", ["json", "conllu", "conll", "jsonlines", "xmi"])
@pytest.mark.parametrize("name", INPUTS)
def test_speakers_survive_converting(run, write, tmp_path, name, format):
    copy = tmp_path / f"copy.{format}"
    code, _, said = run("convert", write(name, INPUTS[name]), "-o", copy)
    assert code == 0
    assert "speakers of turns" not in said
    assert read_file(copy)[0].document.speakers == SPEAKERS


def test_conllu_keeps_speakers_that_change_within_a_sentence(write):
    labels = labelled("Ja ja ja ( lacht ) .")
    speakers = ["Frau Roß", "Frau Roß", "Frau Roß", None, "a|b=c%20", "_stage", "Frau Roß"]
    labels = replace(labels, document=replace(labels.document, speakers=speakers))
    (copy,) = read_file(write("a.conllu", render_bytes(labels, "conllu")))
    assert copy.document.speakers == speakers


def test_marked_paragraphs_are_the_only_ones(write):
    (labels,) = read_file(write("a.conllu", "# newpar\n" + INPUTS["a.conllu"]))
    assert list(labels.document.paragraphs) == [range(5)]


def test_stanzas_speakers_are_read():
    assembled = CoNLL.conll2doc(input_str=INPUTS["a.conllu"].replace("_id=", " = "))
    assert from_stanza(assembled, "a").speakers == SPEAKERS
    words = [("Ja", "start_char=0|end_char=2"), ("Nein", "start_char=3|end_char=7")]
    sentences = [[{"id": 1, "text": text, "misc": misc}] for text, misc in words]
    in_its_text = stanza.Document(sentences, text="Ja Nein")
    assert not from_stanza(in_its_text, "a").speakers
    in_its_text.sentences[1].speaker = "Max"
    assert from_stanza(in_its_text, "a").speakers == [None, "Max"]
