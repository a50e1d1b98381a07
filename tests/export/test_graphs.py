import io
from dataclasses import replace

import networkx as nx
import pytest

from hybridcoref.core.document import Passage
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.resolution import Quote
from hybridcoref.io.rendering import render, render_bytes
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
