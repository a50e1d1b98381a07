import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridcoref.text.marks import normalise_marks


@pytest.mark.parametrize("marks", ["„“", "»«", "«»", '""', "“”", "‚‘", "›‹", "''"])
def test_every_style_becomes_one(marks):
    text = "Er rief: {0}Komm her!{1} {0}Nein{1}, sagte sie."
    assert normalise_marks(text.format(*marks)) == text.format(*"„“")


def test_apostrophes_open_nothing():
    assert normalise_marks("Ich hab’ Hans’ Hut, 's ist wahr.") == "Ich hab' Hans' Hut, 's ist wahr."


@pytest.mark.parametrize(
    "text",
    [
        "Er sprach {0}nein, das tu ich nicht.{1}",
        "Sie rief: {0}Geh 'nüber und hol ihn!{1}",
        "{0}Erst kam der Winter.\n{0}Dann kam der Hunger.{1}",
    ],
    ids=["nein", "elision", "two paragraphs"],
)
def test_single_marks_may_be_the_main_ones(text):
    assert normalise_marks(text.format(*"‘’")) == text.format(*"„“")


def test_a_stray_mark_does_not_flip_the_rest():
    assert normalise_marks('"Komm. Sie sagte: "Nein."').endswith("„Nein.“")


def test_tokenised_text_may_begin_inside_a_quote():
    text = "Komm ! {1} rief er . Sie sagte : {0} Nein . {1}"
    for marks in ("»«", '""'):
        assert normalise_marks(text.format(*marks)) == text.format(*"„“")


@given(st.text("ab .,\n„“”\"»«‚‘’'›‹"))
def test_offsets_are_kept(text):
    assert len(normalise_marks(text)) == len(text)


@pytest.mark.parametrize(
    ("typed", "normalised"),
    [
        (">Komm<, sagte sie, >es eilt.<", "„Komm“, sagte sie, „es eilt.“"),
        ("»Er rief: >Hilf mir!< Da half ich.«", "„Er rief: „Hilf mir!“ Da half ich.“"),
        ("»>Nein!< rief er, >nie!<«", "„„Nein!“ rief er, „nie!““"),
        (">Es war Nacht.\n>Dann kam er.<", "„Es war Nacht.\n„Dann kam er.“"),
        ("Er rief : > Komm her ! < und ging", "Er rief : „ Komm her ! “ und ging"),
        ("«Er rief: <Komm her!> und ging.»", "„Er rief: „Komm her!“ und ging.“"),
    ],
)
def test_angle_brackets_may_be_quotation_marks(typed, normalised):
    assert normalise_marks(typed) == normalised


@pytest.mark.parametrize(
    "text", ["wenn a > b und c < d", "<p>Anna</p><p>Karl</p>", "bei >5 und <9 Grad", "A --> B"]
)
def test_other_angle_brackets_stay(text):
    assert normalise_marks(text) == text
