import json
from dataclasses import fields, replace
from pathlib import Path

import pytest

from hybridcoref import Pipeline, render
from hybridcoref.core.errors import InputError
from hybridcoref.formats.conllu import read_conllu
from hybridcoref.formats.result_json import read_json
from hybridcoref.io import read_file
from tests.helpers import PLAY, TALE, chains, conllu

RELEASED = Path(__file__).parents[1] / "fixtures/result-v1/tale.json"


def read(content):
    return read_json(content if isinstance(content, str) else json.dumps(content), "a.json", "a")


def layers(document):
    values = {field.name: getattr(document, field.name) for field in fields(document)}
    del values["source"]
    return {key: list(each) if isinstance(each, tuple) else each for key, each in values.items()}


@pytest.fixture(scope="module")
def result():
    text = f"Erstes Kapitel\n\n{TALE} 😀 Die Thür fiel in’s Schloß.\n\nZweites Kapitel\n\n{PLAY}"
    return Pipeline("drama", system="sieves").resolve(text)


@pytest.fixture
def saved(result):
    return json.loads(render(result, "json"))


def test_a_result_comes_back_whole(result):
    first, *others = result.entities
    document = replace(
        result.document,
        offset=7,
        speakers=["Wirt", *[None] * (len(result.document.tokens) - 1)],
        turns=result.document.headings[:1],
    )
    result = replace(result, document=document, entities=[replace(first, gender="f"), *others])
    (copy,) = read(render(result, "json"))
    assert all([document.headings, document.parse, result.links, result.quotes, result.provenance])
    assert layers(copy.document) == layers(document)
    assert (copy.entities, copy.quotes) == (result.entities, list(result.quotes))
    assert set(copy.links) == {replace(link, score=round(link.score, 3)) for link in result.links}
    assert copy.provenance == result.provenance
    assert render(copy, "json") == render(result, "json")


def test_parts_and_stated_heads_come_back():
    rows = ["1 Männer Entity=(e1[1/2]-person-1)", "2 kamen", "3 aus Entity=(e1[2/2]-person-1"]
    (labels,) = read_conllu(conllu(*rows, "4 Bremen Entity=e1[2/2])"), "a", "a")
    (copy,) = read(render(labels, "json"))
    (mention,) = json.loads(render(copy, "json"))["entities"][0]["mentions"]
    assert copy.mentions[0].indices == [0, 2, 3]
    assert mention["parts"] == [{"start": 0, "end": 6}, {"start": 13, "end": 23}]
    assert mention["head"] == {"start": 0, "end": 6}


def test_what_the_first_release_wrote_opens_whole():
    (labels,) = read_file(RELEASED)
    old, new = json.loads(RELEASED.read_bytes()), json.loads(render(labels, "json"))
    assert {key: new[key] for key in old} == old
    assert chains(labels)[0] == ["Müllerin", "sie"]
    assert labels.document.makeshift
    assert (len(labels.document.sentences), len(labels.document.paragraphs)) == (4, 2)


@pytest.mark.parametrize(
    "form",
    [
        lambda one: f"{json.dumps(one)}\r\n\r\n{json.dumps(one)}\r\n",
        lambda one: json.dumps(one, indent=2, sort_keys=True) * 2,
        lambda one: json.dumps([one, one], indent=1),
    ],
    ids=["lines", "indented", "list"],
)
def test_json_that_another_tool_has_saved_again(write, result, saved, form):
    copies = read_file(write("results.dat", form(saved).encode("utf-16")))
    assert [copy.entities for copy in copies] == [result.entities] * 2


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("format_version", 2, "format_version 2, and this release"),
        ("entities 0 mentions 0 end", 10**6, r"entities\[0\].mentions\[0\] runs from"),
        ("entities 0 mentions 0 text", "Kaiser", "is 'Kaiser', but the text has"),
        ("entities 0 mentions", [], "has no mention"),
        ("entities 1 id", 1, "each entity needs its own"),
        ("entities 1 id", "2", "must be a whole number, and is a string"),
        ("quotes 0 speaker", 99, "no entity has that id"),
        ("links 0", {}, 'lacks the key "mention"'),
        ("tokens end", [1], "has 1 items for"),
        ("tokens start 3", 0, "out of order"),
        ("sentences", [5, 2], "must be ascending"),
        ("parse head 0", 0, "circle"),
        ("parse head 0", 50, "same sentence"),
        ("parse tag 0", 9999, "numbers below"),
        ("parse tags 0", ["NOUN"], "must hold UPOS"),
    ],
)
def test_a_damaged_result_is_refused_with_the_place(saved, path, value, cause):
    *steps, last = (int(step) if step.isdecimal() else step for step in path.split())
    place = saved
    for step in steps:
        place = place[step]
    place[last] = value
    with pytest.raises(InputError, match=f"a.json, line 3: .*{cause}"):
        read("\n\n" + json.dumps(saved))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('\n{"format_version": 1, "text": "An', "line 2: not valid JSON"),
        ('{"colour": "red"}', "neither a result"),
        ("[1]", "must be an object"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["cut off", "foreign", "no object", "deep"],
)
def test_other_json_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
