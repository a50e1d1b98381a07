import json
from dataclasses import replace

import pytest

from hybridcoref import render
from hybridcoref.core.document import NO_SOURCE
from hybridcoref.core.errors import InputError
from hybridcoref.formats.result_json import read_json
from tests.helpers import chains

WORDS = {
    "doc_key": "mühle",
    "sentences": [["Die", "Müllerin", "kam", "."], ["Sie", "sang", "."]],
    "speakers": [["a", "a", "a", "a"], ["-", "-", "-"]],
    "clusters": [[[0, 1], [4, 4]]],
}
PIECES = {
    "doc_key": "mühle",
    "sentences": [
        ["[CLS]", "Die", "Müller", "##in", "kam", ".", "[SEP]"],
        ["[CLS]", "Sie", "san", "##g", ".", "[SEP]"],
    ],
    "speakers": [["[SPL]", *"aaaaa", "[SPL]"], ["[SPL]", *"----", "[SPL]"]],
    "subtoken_map": [0, 0, 1, 1, 2, 3, 3, 3, 4, 5, 5, 6, 6],
    "sentence_map": [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2],
    "clusters": [[[1, 3], [8, 8]]],
}
SENTENCE_PIECES = PIECES | {
    "sentences": [
        ["<s>", "▁Die", "▁Müller", "in", "▁kam", "▁.", "</s>"],
        ["<s>", "▁Sie", "▁san", "g", "▁.", "</s>"],
    ]
}
PIECES_AND_WORDS = PIECES | {
    "sentences": [["[CLS]", "die", "[UNK]", "##in", "kam", ".", "[SEP]"], PIECES["sentences"][1]],
    "tokens": ["Die", "Müllerin", "kam", ".", "Sie", "sang", "."],
}
CASED_WORDS = {
    "document_id": "mühle",
    "cased_words": PIECES_AND_WORDS["tokens"],
    "sent_id": [0, 0, 0, 0, 1, 1, 1],
    "speaker": [*"aaaa---"],
    "span_clusters": [[[0, 2], [4, 5]]],
}
each_layout = pytest.mark.parametrize(
    "saved", [WORDS, PIECES, SENTENCE_PIECES, PIECES_AND_WORDS, CASED_WORDS]
)


def read(saved):
    (labels,) = read_json(json.dumps(saved), "a.jsonlines", "a")
    return labels


@each_layout
def test_all_layouts_give_the_same_document(saved):
    labels = read(saved)
    document = labels.document
    assert (document.name, document.text) == ("mühle", "Die Müllerin kam .\n\nSie sang .")
    assert document.sentences == [range(4), range(4, 7)]
    assert document.speakers == [*"aaaa", None, None, None]
    assert chains(labels) == [["Die Müllerin", "Sie"]]


@each_layout
def test_new_labels_are_written_in_the_layout_of_the_input(saved):
    labels = read(saved | {"genre": "tale", "top_spans": [[0, 0]]})
    written = render(replace(labels, entities=list(labels.entities)), "jsonlines")
    assert json.loads(written) == saved | {"genre": "tale"}


def test_other_input_is_written_as_words():
    labels = read(PIECES)
    labels = replace(labels, document=replace(labels.document, source=NO_SOURCE))
    assert json.loads(render(labels, "jsonlines")) == WORDS


def test_a_systems_predictions_count_before_the_gold_clusters(caplog):
    assert chains(read(WORDS | {"predicted_clusters": [[[2, 2]]]})) == [["kam"]]
    assert "its clusters are not read" in caplog.text
    assert chains(read(WORDS | {"predicted_clusters": []})) == []


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (WORDS | {"clusters": [[[0, 7]]]}, r"clusters\[0\]\[0\] is \[0, 7\], which is no stretch"),
        (WORDS | {"clusters": [[[0, 1, 2]]]}, "a mention's start and end"),
        (WORDS | {"speakers": [["a"]]}, "speakers has 1 items for 7"),
        (WORDS | {"sentences": ["Sie kam."]}, r"sentences\[0\] must be a list"),
        ({"sentences": [["Sie", " "]]}, "an empty word"),
        (PIECES | {"clusters": [[[0, 0]]]}, "no stretch"),
        (PIECES | {"subtoken_map": [0]}, "subtoken_map has 1 items"),
        (PIECES | {"tokens": ["Die"]}, "points past the 1 tokens"),
        (PIECES | {"sentences": [list(range(13))]}, "only its model can spell"),
        (CASED_WORDS | {"span_clusters": [[[4, 4]]]}, "no stretch"),
    ],
)
def test_a_malformed_object_is_named(saved, cause):
    with pytest.raises(InputError, match=f"a.jsonlines, line 1: .*{cause}"):
        read(saved)
