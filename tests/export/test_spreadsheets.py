import codecs
import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

from hybridcoref.core.resolution import Link, Mention, Quote, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.format_table import OUTPUT_FORMATS
from hybridcoref.formats.labels import moved_to
from hybridcoref.io import read_file, render, render_bytes
from tests.helpers import SAMPLE_LABELS, labelled

TABLES = [name for name, format in OUTPUT_FORMATS.items() if format.is_table]

RELEASED = Path(__file__).parents[1] / "fixtures/result-v1/tale.json"


def rows(results, format):
    text = render_bytes(results, format).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=";"))


@pytest.fixture
def story(parser):
    result = labelled(
        "[Jörg]1 lebte wie ein [König]2 . „ Kommt ; esst “ , rief der [Müller]1 den [Mägden]3 zu ."
    )
    result = moved_to(parser.parse(result.document), result)
    first, second = result.entities[0].mentions
    return replace(result, quotes=[Quote(6, 10, 1, 3)], links=[Link(second, first, "role", 0.9)])


def test_the_characters_as_german_excel_reads_them(story):
    assert (
        render_bytes(story, "csv")
        == codecs.BOM_UTF8
        + (
            "document;entity;name;aliases;kind;gender;mentions;speeches;rank;words;"
            "members;member_names\r\n"
            "test;1;Jörg;Müller;individual;male;2;1;main;2;;\r\n"
            "test;3;Mägde;;group;female;1;0;passing;0;;\r\n"
        ).encode()
    )


def test_every_mention_has_a_row_with_its_place_and_reason(story):
    table = rows(story, "mentions")
    assert [row["kind"] for row in table] == ["individual", "other", "individual", "group"]
    assert all(story.document.text[int(r["start"]) : int(r["end"])] == r["text"] for r in table)
    expected = {"name": "Jörg", "before": "; esst “ , rief der", "after": "den Mägden zu ."}
    expected |= {"sentence": "2", "rule": "role", "score": "0,900"}
    assert expected.items() <= table[2].items()


def test_words_are_counted_by_speaker_and_by_pair(story):
    quotes = [Quote(0, 4, 1, 3), Quote(6, 10, 1, 3), Quote(12, 14, 1), Quote(15, 16, 3, 1)]
    story = replace(story, quotes=quotes)
    assert [(row["name"], row["words"]) for row in rows(story, "characters")] == [
        ("Jörg", "10"),
        ("Mägde", "2"),
    ]
    columns = ("speaker_name", "addressee_name", "speeches", "words")
    assert [tuple(map(row.get, columns)) for row in rows(story, "conversations")] == [
        ("Jörg", "Mägde", "2", "7"),
        ("Jörg", "", "1", "3"),
        ("Mägde", "Jörg", "1", "2"),
    ]


def test_a_quote_has_its_parties_or_empty_cells(story):
    [row] = rows(story, "quotes")
    expected = {"speaker_name": "Jörg", "addressee_name": "Mägde", "text": "„ Kommt ; esst “"}
    assert (expected | {"words": "2"}).items() <= row.items()
    [row] = rows(replace(story, quotes=[Quote(6, 10)]), "quotes")
    assert row["speaker"] == row["speaker_name"] == row["addressee"] == ""


def test_offsets_point_into_the_collection_that_a_tale_came_from(story):
    tale = replace(story, document=replace(story.document, offset=100))
    assert rows(tale, "mentions")[0]["start"] == "100"


def test_a_gap_in_a_mention_shows():
    document = labelled("Anna kam und Karl").document
    result = Resolution(document, named_entities([[Mention(document, 0, 3, gaps=(1,))]]))
    assert rows(result, "mentions")[0]["text"] == "Anna … und Karl"


@pytest.mark.parametrize("format", TABLES)
def test_many_documents_make_one_table_even_if_they_share_a_name(story, format):
    assert {row["document"] for row in rows([story, story], format)} == {"test", "test (2)"}
    assert render(story, format).startswith(render([], format))


@pytest.mark.parametrize("format", TABLES)
@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1", "\t=1+1", "\0=1+1", " \r\n=1+1"])
def test_a_formula_stays_text(story, format, name):
    entities = [replace(story.entities[0], name=name), *story.entities[1:]]
    result = replace(story, document=replace(story.document, name=name), entities=entities)
    row = rows(result, format)[0]
    assert (
        row["document"] == row.get("name", row.get("speaker_name")) == "'" + name.strip("\0\t\r\n ")
    )


def test_a_speech_too_long_for_a_cell_is_shortened_with_a_warning(caplog):
    result = labelled("Wanderschaft " * 3000)
    [row] = rows(replace(result, quotes=[Quote(0, 2999)]), "quotes")
    assert len(row["text"]) < 32_767 and row["text"].endswith("…") and row["words"] == "3000"
    assert "too long for a cell" in caplog.text


@pytest.mark.parametrize("format", [*TABLES, "gexf", "graphml", "resolved"])
def test_saved_json_gives_the_same(format, write, parser):
    results = read_file(SAMPLE_LABELS / "der-faehrmann-und-die-nixe.conllu")
    if OUTPUT_FORMATS[format].needs_parse:
        results = [moved_to(parser.parse(each.document), each) for each in results]
    saved = read_file(write("saved.json", render(results, "json")))
    assert render(saved, format) == render(results, format)


def test_a_result_of_the_release_has_no_parse_and_works():
    results = read_file(RELEASED)
    characters = [(row["name"], row["speeches"]) for row in rows(results, "csv")]
    assert characters == [("Konrad", "1"), ("Müllerin", "1"), ("Sohn", "0")]
    assert "sprach die Müllerin zu Konrad.\n\nKonrad nahm Konrads Axt." in render(
        results, "resolved"
    )
