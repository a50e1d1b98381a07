import csv
import io
from dataclasses import replace

import networkx as nx
import pytest
from lxml import etree

from hybridcoref.core.document import Passage
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Quote
from hybridcoref.io import render, render_bytes
from tests.helpers import labelled


@pytest.fixture(params=["gexf", "graphml"])
def graph(request):
    read = getattr(nx, f"read_{request.param}")
    return lambda results, **style: read(io.BytesIO(render_bytes(results, request.param, **style)))


@pytest.fixture
def story():
    result = labelled(
        "[Anna]1 rief [Jörg]2 . [Sie]1 half [ihm]2 . "
        "[Karl]3 kam wie ein [König]4 . [Er]3 sah [Anna]1 ."
    )
    headings = [Passage(0, 0, "I"), Passage(result.document.tokens[14].start, 0, "II")]
    document = replace(result.document, paragraphs=[range(4), range(4, 18)], headings=headings)
    quotes = [Quote(0, 1, 1, 2), Quote(2, 3, 1, 2), Quote(4, 5, 2, 1), Quote(6, 7, 3, 3)]
    return replace(result, document=document, quotes=[*quotes, Quote(8, 9, 3)])


def ties(graph):
    label = dict(graph.nodes(data="label"))
    return {label[a][0] + label[b][0]: weight for a, b, weight in graph.edges(data="weight")}


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({}, {"AJ": 2, "AK": 1, "JK": 1}),
        ({"unit": "sentence"}, {"AJ": 2, "AK": 1}),
        ({"unit": "chapter"}, {"AJ": 1, "AK": 2, "JK": 1}),
        ({"unit": 9}, {"AJ": 1, "AK": 2, "JK": 1}),
        ({"threshold": 2}, {"AJ": 2}),
        ({"network": "speech"}, {"AJ": 2, "JA": 1}),
        ({"network": "speech", "threshold": 2}, {"AJ": 2}),
    ],
)
def test_ties(graph, story, style, expected):
    found = graph(story, **style)
    assert ties(found) == expected
    assert found.is_directed() == ("network" in style)
    assert len(found) == 3


def test_a_node_says_who_it_is(graph, story):
    expected = {"label": "Jörg", "document": "test", "entity": 2, "kind": "individual"}
    expected |= {"gender": "male", "mentions": 2, "speeches": 1}
    assert expected.items() <= graph(story).nodes["d1e2"].items()


def test_documents_share_no_node(graph, story):
    found = graph([story, story])
    assert (len(found), nx.number_connected_components(found)) == (6, 2)


def test_markup_and_control_characters_stay_text(graph, story, caplog):
    entities = [replace(story.entities[0], name='<script>"&\x01🙂'), *story.entities[1:]]
    result = replace(story, document=replace(story.document, name="a\x02"), entities=entities)
    node = graph(result).nodes["d1e1"]
    assert (node["label"], node["document"]) == ('<script>"&\ufffd🙂', "a\ufffd")
    assert "control characters" in caplog.text


def test_a_text_without_characters_is_an_empty_network(graph):
    assert len(graph(labelled("Es regnet ."))) == 0


def test_a_unit_that_the_text_lacks_gets_a_warning(graph, caplog):
    graph(labelled("[Anna]1 rief [Jörg]2 und [Karl]3 ."), unit="chapter")
    assert "not divided into chapters" in caplog.text


def test_the_file_does_not_depend_on_the_day(story, monkeypatch):
    today = render(story, "gexf")
    monkeypatch.setattr("time.strftime", lambda _: "1999-12-31")
    assert render(story, "gexf") == today


def test_a_crowd_in_one_paragraph_is_refused_with_the_option_that_helps():
    crowd = labelled(" ".join(f"Da kam [Anna]{number} ." for number in range(2500)))
    with pytest.raises(HybridcorefError, match="try --unit sentence"):
        render(crowd, "gexf")
    assert render(crowd, "gexf", unit="sentence").count("<node ") == 2500


def test_too_many_ties_are_refused_unless_the_threshold_thins_them(monkeypatch):
    monkeypatch.setattr("hybridcoref.export.graphs.MOST_TIES", 2)
    three = labelled("[Anna]1 sah [Karl]2 und [Eva]3 .")
    with pytest.raises(HybridcorefError, match="or a higher --threshold"):
        render(three, "graphml")
    assert render(three, "graphml", threshold=2).count("<node ") == 3


@pytest.fixture
def village():
    """Anna meets everyone, Karl most of all, and the Bote meets no one."""
    sentences = ["[Anna]1 rief [Karl]2 ."] * 12 + ["[Anna]1 half [Eva]3 ."] * 3
    return labelled(" ".join([*sentences, "[Anna]1 sah [Otto]4 .", "Ein [Bote]5 ging ."]))


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({}, "Anna Karl Eva Otto Bote"),
        ({"keep": "main"}, "Anna Karl"),
        ({"keep": "minor"}, "Anna Karl Eva"),
        ({"keep": "connected"}, "Anna Karl Eva Otto"),
        ({"keep": "connected", "threshold": 4}, "Anna Karl"),
        ({"keep": 4}, "Anna Karl Eva Otto"),
        ({"keep": "1"}, "Anna"),
        ({"min_mentions": 3}, "Anna Karl Eva"),
    ],
)
def test_whom_a_network_keeps(graph, village, style, expected):
    found = graph(village, unit="sentence", **style)
    assert [label for _, label in found.nodes(data="label")] == expected.split()


@pytest.mark.parametrize("keep", ["heroes", 0, -1])
def test_an_unknown_choice_of_characters_is_refused(village, keep):
    with pytest.raises(HybridcorefError, match="choose main, minor, connected, all or a number"):
        render(village, "gexf", keep=keep)


def test_a_threshold_that_leaves_many_alone_names_the_option_that_helps(caplog):
    crowd = labelled(" ".join(f"Da kam [Anna]{number} ." for number in range(12)))
    render(crowd, "gexf", unit="sentence", threshold=2)
    assert "12 characters have no tie; --keep connected" in caplog.text


def centralities(result, **style):
    return list(csv.DictReader(io.StringIO(render(result, "centralities", **style)), delimiter=";"))


def test_centralities_of_a_star(graph, village):
    anna, karl, _, otto, bote = centralities(village, unit="sentence")
    assert (anna["degree"], anna["weighted_degree"], karl["weighted_degree"]) == ("3", "16", "12")
    # She lies between three of the six pairs of the others.
    assert (anna["betweenness"], karl["betweenness"]) == ("0,5000", "0,0000")
    # Her ways are 1, 4 and 12 long, and she reaches three of four.
    assert anna["closeness"] == f"{3 / 17 * 3 / 4:.4f}".replace(".", ",")
    assert anna["eigenvector"] == "0,7071" > karl["eigenvector"] > otto["eigenvector"]
    assert {bote[name] for name in ("betweenness", "closeness", "eigenvector")} == {"0,0000"}
    assert graph(village, unit="sentence").nodes["d1e1"]["betweenness"] == 0.5


def test_both_ways_of_speech_are_one_tie_for_centralities(story):
    rows = centralities(story, network="speech")
    assert [(row["degree"], row["weighted_degree"]) for row in rows[:2]] == [("1", "3")] * 2


def test_by_chapter_each_has_its_own_nodes_and_counts(graph, story):
    found = graph(story, unit="sentence", by_chapter=True)
    assert sorted(found.edges(data="weight")) == [("d1c1e1", "d1c1e2", 2), ("d1c2e1", "d1c2e3", 1)]
    assert (found.nodes["d1c2e1"]["heading"], found.nodes["d1c2e1"]["mentions"]) == ("II", 1)
    rows = centralities(story, network="speech", by_chapter=True, keep=1)
    assert [(row["chapter"], row["speeches"]) for row in rows] == [("1", "2"), ("2", "0")]


def test_a_folders_table_of_centralities_follows_the_options(run, write, village, tmp_path):
    saved = write("village.json", render(village, "json"))
    for keep in (1, 3):
        run("convert", saved, "--format", "centralities", "--keep", keep, "-o", f"{tmp_path}/out/")
        assert len((tmp_path / "out/centralities.csv").read_bytes().splitlines()) == 1 + keep


def texts(svg):
    return etree.fromstring(svg.encode()).xpath("//*[local-name() = 'text']/text()")


def test_a_figure_shows_the_main_characters_unless_told_otherwise(village):
    assert {"Anna", "Karl", "Eva"} & {*texts(render(village, "svg"))} == {"Anna", "Karl"}
    assert {"Anna", "Bote", "female"} <= {*texts(render(village, "svg", keep="all"))}


def test_a_figure_by_chapter_has_a_panel_for_each(story):
    found = texts(render(story, "svg", network="speech", keep="all", by_chapter=True))
    assert [found.count(text) for text in ("I", "II", "Anna", "Jörg")] == [1, 1, 2, 1]


@pytest.mark.parametrize(
    ("format", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_a_figure_is_chosen_by_its_suffix_and_is_always_the_same(
    run, write, village, format, start
):
    saved = write("village.json", render(village, "json"))
    run("convert", saved, "-o", figure := saved.with_suffix(f".{format}"))
    run("convert", saved, "-o", again := figure.with_stem("again"))
    assert figure.read_bytes().startswith(start)
    assert figure.read_bytes() == again.read_bytes()


def test_a_figure_of_no_one_is_empty_and_one_of_a_crowd_is_refused(caplog):
    assert texts(render(labelled("Es regnet ."), "svg")) == []
    assert "the figure is empty" in caplog.text
    crowd = labelled(" ".join(f"Da kam [Anna]{number} ." for number in range(101)))
    with pytest.raises(HybridcorefError, match="try --keep 30"):
        render(crowd, "svg", keep="all", unit="sentence")


def test_a_binary_figure_is_no_string(story):
    with pytest.raises(HybridcorefError, match="call render_bytes"):
        render(story, "png")
