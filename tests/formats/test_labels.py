import json
from dataclasses import replace

import pytest
import stanza
from stanza.utils.conll import CoNLL

from hybridcoref.core.document import Document, Passage, Syntax
from hybridcoref.core.resolution import Quote
from hybridcoref.formats.labels import (
    Chain,
    QuoteSpan,
    as_text,
    offsets_of,
    resolution_at,
    with_gold_speakers,
)
from hybridcoref.formats.token_files import from_stanza
from hybridcoref.io import read_file, render_bytes
from tests.helpers import chains, conllu, labelled

TEXT = Document("test", "Annas Bruder rief: „Ich komme!“ Der Mann kam, der alt war.")


def test_tokens_are_cut_for_a_label_and_the_offsets_come_back():
    given = (
        [
            Chain([[(0, 4)]], 7, "Anna", "feminine"),
            Chain([[(6, 12)], [(20, 23)], [(32, 40), (46, 57)]], 9, "der Bruder"),
        ],
        [QuoteSpan(19, 31, 9, 7)],
    )
    labels = resolution_at(TEXT, *given)
    assert [token.text for token in labels.document.tokens[:3]] == ["Anna", "s", "Bruder"]
    assert labels.mentions[-1].norm == "Der Mann der alt war"
    assert offsets_of(labels) == given


def test_other_ids_give_way_to_the_order_of_appearance():
    given = [Chain([[(6, 12)]], "b"), Chain([], "offstage"), Chain([[(0, 5)]])]
    labels = resolution_at(TEXT, given, [QuoteSpan(19, 31, "b", "offstage"), QuoteSpan(32, 40)])
    assert [(entity.id, entity.name) for entity in labels.entities] == [(1, "Annas"), (2, "Bruder")]
    assert [(quote.speaker, quote.addressee) for quote in labels.quotes] == [
        (2, None),
        (None, None),
    ]


def test_what_is_left_out_is_reported(caplog):
    given, unusable = [Chain([[(6, 12)], [(5, 6)], [(8, 8)]]), Chain([[(5, 13)]])], []
    labels = resolution_at(TEXT, given, [QuoteSpan(5, 6)], file="a.json", unusable=unusable)
    assert chains(labels) == [["Bruder"]] and not labels.quotes and len(unusable) == 4
    assert "a.json: the mention at 5-13 is marked twice" in caplog.text


def test_a_cut_keeps_the_tree_and_the_speakers():
    document = labelled("Annas Bruder . Ja").document
    parse = [Syntax("_", "X", "_", {}, head, "dep") for head in (1, None, 1, None)]
    document = replace(document, parse=parse, speakers=["a", "a", "a", "b"])
    cut = resolution_at(document, [Chain([[(0, 4)]])]).document
    assert [word.head for word in cut.parse] == [2, 0, None, 2, None]
    assert cut.speakers == [*"aaaab"] and cut.sentences == [range(4), range(4, 5)]


def test_only_makeshift_tokens_are_given_up():
    play = Document("test", "WIRT Ja GAST Nein", turns=[Passage(8, 17, "gast")])
    document = resolution_at(play, []).document
    assert document.speakers == [None, None, "gast", "gast"]
    assert vars(as_text(document)) == vars(play)
    tokenised = resolution_at(labelled("Anna kam .").document, []).document
    assert as_text(tokenised) is tokenised


def test_gold_speakers_tell_voices_apart_and_leave_a_play_alone():
    labels = labelled("[A]1 „ a ‚ b ‘ a “ [B]2 „ c “")
    assert with_gold_speakers(labels) is labels.document
    labels = replace(labels, quotes=[Quote(1, 7, 1), Quote(3, 5, 2), Quote(9, 11, 2)])
    told = with_gold_speakers(labels)
    number_of = {None: "-", told.speakers[1]: "1", told.speakers[3]: "2"}
    assert "".join(number_of[voice] for voice in told.speakers) == "-1122211-222"
    assert not labels.document.speakers
    assert with_gold_speakers(replace(labels, document=told)) is told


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
