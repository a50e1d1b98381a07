"""What can be checked without a browser."""

from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html

from hybridcoref import render
from hybridcoref.core.document import Document, Passage
from hybridcoref.core.resolution import Entity, Mention, Resolution
from hybridcoref.export.html_pages import PROSE, Block, Mark, render_blocks
from tests.helpers import TALE, labelled

TEXT = "Er <sah> \"sie\" & ging 'heim'."
offsets = st.integers(0, len(TEXT))
stretches = st.lists(offsets, min_size=2, max_size=2, unique=True).map(sorted)


def text_of(resolution):
    return html.fromstring(render(resolution, "html")).find_class("text")[0]


@given(st.lists(stretches, max_size=6), st.integers(1, len(TEXT) - 1))
def test_marks_that_cross_each_other_and_blocks_nest_and_keep_their_text(spans, cut):
    blocks = [Block(PROSE, 0, cut), Block(PROSE, cut, len(TEXT))]
    marks = [Mark(*span, {"mark": at}, last={"last": at}) for at, span in enumerate(spans)]
    paragraphs = "".join(f"<p>{each}</p>" for each in render_blocks(TEXT, blocks, marks).values())
    tree, covered = etree.fromstring(f"<div>{paragraphs}</div>"), defaultdict(str)
    for piece in tree.iter("span"):
        covered[int(piece.get("mark"))] += "".join(piece.itertext())
    assert "".join(tree.itertext()) == TEXT
    assert covered == {at: TEXT[start:end] for at, (start, end) in enumerate(spans)}
    assert sorted(map(int, tree.xpath("//@last"))) == list(range(len(spans)))


def test_a_gap_in_a_mention_is_left_unmarked():
    document = labelled("Anna kam und Paul .").document
    both = Entity(1, "beide", (Mention(document, 0, 3, (1,)),))
    pieces = text_of(Resolution(document, [both])).find_class("m")
    assert [piece.text for piece in pieces] == ["Anna", "und Paul"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_paragraphs_survive_any_line_end(parser, line_end):
    document = parser.tokenise(Document("tale", TALE.replace("\n", line_end)))
    assert [each.text for each in text_of(Resolution(document)).iter("p")] == TALE.split("\n\n")


def test_verse_keeps_its_lines_and_wrapped_prose_does_not(parser):
    prose = (
        "Es war einmal eine alte Müllerin, die hatte einen Sohn und wohnte mit\n"
        "ihm am Bach, und jeden Abend sang sie ihm, wenn er müde war, ein Lied:"
    )
    verse = "Der Mond steht überm Wald,\nDie Nacht ist lang und kalt."
    document = parser.tokenise(Document("tale", f"{prose}\n\n{verse}"))
    paragraphs = text_of(Resolution(document)).iter("p")
    assert [len(each.find_class("break")) for each in paragraphs] == [0, 1]


def test_a_skipped_passage_is_folded_away_and_not_lost(parser):
    document = Document("tale", "Licence\n\nEs regnet.")
    document = parser.tokenise(replace(document, skipped=[Passage(0, 7, "the licence")]))
    (folded,) = text_of(Resolution(document)).iter("details")
    assert [each.text_content() for each in folded] == ["Not resolved: the licence", "Licence"]


def test_control_characters_become_visible_and_emoji_stay():
    assert text_of(labelled("[An\x00na]1 🙂 \x1b[2J")).text_content().split() == [
        "An\ufffdna",
        "🙂",
        "\ufffd[2J",
    ]
