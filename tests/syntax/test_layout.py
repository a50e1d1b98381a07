import pytest

from hybridcoref.syntax.layout import paragraphs_of

LONG = "Sie gingen weiter" + " und weiter" * 20 + "."


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["WIRT: Ich komme gleich.", "GAST: Ich warte hier.", "WIRT: Ich bin schon da."],
        ["– Ich komme gleich.", "– Ich warte hier.", "– Ich bin schon da."],
        [LONG, "Zweites Kapitel", LONG, "Liebe Mutter,", "Ich komme."],
        ["Die Nixe", "Es war einmal eine Nixe, die saß am Fluss."],
    ],
    ids=["play", "dashes", "unwrapped", "title"],
)
def test_a_line_is_a_paragraph_where_nothing_is_wrapped(paragraphs):
    assert [found.text for found in paragraphs_of("\n".join(paragraphs))] == paragraphs


def test_a_word_survives_the_end_of_a_line():
    (paragraph,) = paragraphs_of("Da kam der alte Kö-\nnig mit seinem\nHund nach Hause.")
    assert paragraph.text == "Da kam der alte König mit seinem Hund nach Hause."
