"""Stage directions are no one's words, however a play marks them."""

import csv
from dataclasses import replace

import pytest
from lxml import html

from hybridcoref import render
from hybridcoref.characters.roster import roster_of
from hybridcoref.core.resolution import Resolution
from hybridcoref.formats.plain import read_plain, split_collection
from hybridcoref.io import read_file, render_bytes
from hybridcoref.text.tokens import segment_by_rule
from tests.helpers import labelled
from tests.tei_files import CAST, marked, read, tei, turn

EDITION = tei(
    '<sp who="#wirt"><speaker>WIRT.</speaker><stage>am Fenster.</stage>'
    "<p>Wer klopft? <stage>Er liest »Zum Lamm, bitte.«</stage> Herein (und schnell)!</p>"
    "<stage>Er öffnet.</stage></sp>"
    '<sp who="#grete"><speaker>GRETE</speaker><stage>nickt.</stage></sp>'
    + turn("#wirt", "WIRT (leise).", "Setz dich."),
    CAST,
)
PLAIN = (
    "WIRT (am Fenster). Wer klopft? (Er horcht.) Herein! [Er öffnet.]\n\n"
    "GRETE (nickt).\n\nWIRT. Setz dich (zeigt hin).\n\nGRETE. Danke."
)


@pytest.fixture
def play():
    return marked(read(EDITION).document, ["WIRT"], ["GRETE"])


def speeches(result):
    rows = csv.DictReader(render(result, "quotes").lstrip("\ufeff").splitlines(), delimiter=";")
    return [(row["text"], int(row["words"])) for row in rows]


@pytest.mark.parametrize("format", [None, "json", "xmi", "tei"])
def test_the_table_leaves_out_an_editions_directions(play, write, format):
    if format:
        (play,) = read_file(write("saved", render_bytes(play, format)))
    assert speeches(play) == [("Wer klopft? … Herein (und schnell)!", 5), ("Setz dich.", 2)]
    assert [figure.speeches for figure in roster_of(play)] == [2, 0]


def test_the_page_sets_them_apart(play):
    page = html.fromstring(render(play, "html"))
    stages = [each.text_content() for each in page.find_class("stage")]
    assert stages == [
        "am Fenster.",
        "Er liest »Zum Lamm, bitte.«",
        "Er öffnet.",
        "nickt.",
        "(leise).",
    ]
    spoken = [each.text_content() for each in page.find_class("q")]
    assert spoken == ["Wer klopft?", "Herein (und schnell)!", "Setz dich."]


def test_the_models_still_see_one_turn(play):
    assert set(play.document.speakers) == {"wirt", "grete"}


def test_plain_text_has_them_in_brackets():
    result = Resolution(segment_by_rule(read_plain(PLAIN, "a", "a")))
    assert speeches(result) == [("Wer klopft? … Herein!", 3), ("Setz dich … .", 2), ("Danke.", 1)]


def test_a_speaker_column_names_them():
    result = labelled("Herein ! Er öffnet . Na also .")
    speakers = ["wirt"] * 2 + ["_stage"] * 3 + ["wirt"] * 3
    result = replace(result, document=replace(result.document, speakers=speakers))
    assert speeches(result) == [("Herein ! … Na also .", 3)]


def test_each_act_of_a_split_play_keeps_its_own():
    acts = (
        f"<div><head>{title}</head>{turn('#wirt', 'WIRT.', f'Ja. <stage>{words}</stage>')}</div>"
        for title, words in [("Am Abend", "Er geht."), ("Am Morgen", "Er kommt.")]
    )
    pieces = split_collection(read(tei("".join(acts))).document)
    found = [[act.text[each.start : each.end] for each in act.directions] for act in pieces]
    assert found == [["Er geht."], ["Er kommt."]]
