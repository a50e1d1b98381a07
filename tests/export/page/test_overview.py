import pytest

from hybridcoref.core.document import Document, Passage
from hybridcoref.export.reading_page import chapters_of
from hybridcoref.text.tokens import segment_by_rule


def outline(*lines):
    """A line that ends in a full stop is text, and any other a heading."""
    text, headings = "", []
    for line in lines:
        if not line.endswith("."):
            headings.append(Passage(len(text), len(text) + len(line), line))
        text += f"{line}\n\n"
    return shown(chapters_of(segment_by_rule(Document("test", text, headings=headings))))


def shown(chapters):
    return [(each.number, each.label, *shown(each.parts)) for each in chapters]


def test_scenes_stand_under_their_acts_and_title_lines_are_no_chapters():
    found = outline(
        *("Ida Berg", "Die Mühle", "Prolog", "Still.", "Erster Akt", "Erste Szene", "Hm."),
        *("Zweite Szene", "So.", "Zwischenakt", "Nun.", "Zweiter Akt", "Erste Szene", "Ja."),
    )
    assert found == [
        (None, "Prolog"),
        (1, "Erster Akt", (1, "Erste Szene"), (2, "Zweite Szene")),
        (None, "Zwischenakt"),
        (2, "Zweiter Akt", (1, "Erste Szene")),
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Roman", "Ankunft", "Ja.", "Abschied", "So."], [(1, "Ankunft"), (2, "Abschied")]),
        (["Vorwort", "Ja.", "XVI", "Ankunft", "So."], [(None, "Vorwort"), (16, "XVI · Ankunft")]),
        (["XVI", "Ja.", "Letztes Kapitel", "So."], [(16, "XVI"), (17, "Letztes Kapitel")]),
        (["Zweiter Band", "Ankunft", "Ja."], [(2, "Zweiter Band", (1, "Ankunft"))]),
        (["Nur ein Titel"], [(1, "Nur ein Titel")]),
    ],
)
def test_chapters_have_the_numbers_that_the_text_gives_them(lines, expected):
    assert outline(*lines) == expected
