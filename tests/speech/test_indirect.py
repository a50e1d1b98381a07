import csv
import io
import json

import pytest

from hybridcoref import Pipeline, read_results, render

REPORT = "Der Bauer sagte zu der Magd, er komme gleich. „Gut“, sagte die Magd."


def reports(result):
    tokens, text = result.document.tokens, result.document.text
    name = {entity.id: entity.name for entity in result.entities}
    return [
        (text[tokens[quote.first].start : tokens[quote.last].end], name.get(quote.speaker))
        for quote in result.quotes
        if quote.indirect
    ]


@pytest.fixture(scope="module")
def sieves():
    return Pipeline(system="sieves")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Der Bauer sagte, er komme gleich. Dann ging er.", [("er komme gleich", "Bauer")]),
        ("Der Plan sei zu teuer, sagte Anna.", [("Der Plan sei zu teuer", "Anna")]),
        ("Man werde ihn prüfen, so Anna.", [("Man werde ihn prüfen", "Anna")]),
        ("Das sei „ein Skandal“, betonte Karl.", [("Das sei „ein Skandal“", "Karl")]),
        ("„Schlimm, sehr schlimm“ sei das, betonte Karl.", [("sei das", "Karl")]),
        ("Der Plan, erklärte Anna, sei alt.", [("Der Plan", "Anna"), ("sei alt", "Anna")]),
        ("Laut Anna sei der Plan alt.", [("Laut Anna sei der Plan alt", "Anna")]),
        ("Anna sagte zu Karl, sie wäre müde.", [("sie wäre müde", "Anna")]),
        ("„Nein“, sagte Anna. Die Stadt müsse zahlen.", [("Die Stadt müsse zahlen", "Anna")]),
        (
            "Anna lehnte den Plan ab. Er sei teuer. Die Länder hätten kein Geld. Karl ging.",
            [("Er sei teuer. Die Länder hätten kein Geld", "Anna")],
        ),
        (
            "Der Vogt antwortete, indem er ihn ansah: ohne Pass würde niemand eingelassen.",
            [("ohne Pass würde niemand eingelassen", "Vogt")],
        ),
    ],
)
def test_indirect_speech_has_a_speaker(sieves, text, expected):
    assert reports(sieves.resolve(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Er sah aus, als sei er krank.",
        "Anna kam. Man denke sich ihre Freude.",
        "Gott sei Dank kam Anna.",
        "Anna hätte gern geweint. Wenn er käme, wäre sie froh.",
        "Ich habe Hunger und gehe heim.",
        "Er rief laut, damit sie komme.",
        "Er bleibt, es sei denn, sie geht.",
        "Anna sagte: „Ich habe Hunger.“",
    ],
)
def test_not_every_subjunctive_reports(sieves, text):
    assert reports(sieves.resolve(text)) == []


@pytest.mark.parametrize("system", ["sieves", "hybrid"])
def test_in_news_whoever_speaks_once_is_an_entity(system):
    text = "Der Plan sei zu teuer, sagte ein Sprecher. „Wir helfen“, sagte eine Ärztin."
    result = Pipeline("news", system=system).resolve(text)
    first = {entity.id: [each.text for each in entity.mentions] for entity in result.entities}
    speakers = [first[quote.speaker] for quote in result.quotes]
    assert "ein Sprecher" in speakers[0]
    assert "eine Ärztin" in speakers[1]


def test_json_and_the_table_mark_it(write):
    result = Pipeline().resolve(REPORT)
    saved = render(result, "json")
    assert [quote.get("indirect") for quote in json.loads(saved)["quotes"]] == [True, None]
    (loaded,) = read_results(write("result.json", saved))
    assert loaded.quotes == result.quotes
    rows = csv.DictReader(
        io.StringIO(render(loaded, "quotes").removeprefix("\ufeff")), delimiter=";"
    )
    indirect, direct = ((r["speaker_name"], r["indirect"], r["addressee_name"]) for r in rows)
    assert indirect == ("Bauer", "yes", "Magd")
    assert direct[:2] == ("Magd", "no")


def test_formats_that_cannot_mark_it_do_not_pass_it_off_as_direct(sieves):
    assert render(sieves.resolve(REPORT), "conllu").count("Speaker=") == 1
