import pytest

from hybridcoref.core.document import Document, Passage
from hybridcoref.text.tokens import segment_by_rule


def shown(document, units):
    return [" ".join(document.tokens[at].text for at in unit) for unit in units]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Am 3. Mai kam Hr. v. B. an. Er blieb.", ["Am 3. Mai kam Hr. v. B. an .", "Er blieb ."]),
        ("»Komm!« rief er. »Ja.« Sie kam.", ["» Komm ! « rief er .", "» Ja . «", "Sie kam ."]),
        ("Ist's der Kö-\r\nnig... oder nicht?", ["Ist's der Kö-\r\nnig ... oder nicht ?"]),
        ("Ein- und\nAusgang, 3,50 Mark", ["Ein - und Ausgang , 3,50 Mark"]),
        ("Die Mu\u0308h\u00adle 😀", ["Die Mu\u0308h\u00adle 😀"]),
        (" \n", []),
    ],
)
def test_sentences_and_tokens(text, sentences):
    document = segment_by_rule(Document("test", text))
    assert shown(document, document.sentences) == sentences


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("Er kam.\nSie ging.\n\nEnde", ["Er kam . Sie ging .", "Ende"]),
        (
            "Er kam.\nSie ging spät\nheim zur Mutter.",
            ["Er kam .", "Sie ging spät heim zur Mutter ."],
        ),
    ],
)
def test_paragraphs(text, paragraphs, line_end):
    document = segment_by_rule(Document("test", text.replace("\n", line_end)))
    assert shown(document, document.paragraphs) == paragraphs


def test_headings_and_turns_stand_apart_and_skipped_passages_have_no_tokens():
    layout = {
        "headings": [Passage(0, 4, "Eins")],
        "turns": [Passage(5, 28, "wirt"), Passage(29, 37, "gast")],
        "skipped": [Passage(14, 21, "note"), Passage(15, 17, "inner")],
    }
    document = segment_by_rule(Document("test", "Eins WIRT Wer [Notiz] klopft GAST Ich", **layout))
    assert shown(document, document.paragraphs) == ["Eins", "WIRT Wer klopft", "GAST Ich"]


@pytest.mark.parametrize(
    ("word", "norm"),
    [
        ("Kolleg*innen", "Kolleginnen"),
        ("Lehrer:innen", "Lehrerinnen"),
        ("Mitarbeiter_in", "Mitarbeiterin"),
        ("Ärzt/-innen", "Ärztinnen"),
        ("Schüler(innen)", "Schülerinnen"),
        ("LehrerInnen", "Lehrerinnen"),
        ("SPD-Wähler*innen-Treffen", "SPD-Wählerinnen-Treffen"),
        ("jede*r", "jeder"),
        ("K.s", "K.s"),
    ],
)
def test_a_word_with_a_sign_inside_is_one_token(parser, word, norm):
    document = Document("test", f"Sie kennt {word}, und zwar gut.")
    for tokenised in (segment_by_rule(document), parser.tokenise(document)):
        assert [(token.text, token.norm) for token in tokenised.tokens[2:4]] == [
            (word, norm),
            (",", ","),
        ]


def test_initials_and_regnal_numbers_keep_their_stop(parser):
    document = Document("test", "Dann sah Wilhelm II. den Hof. Sie traf Josef K. Danach ging sie.")
    for tokenised in (segment_by_rule(document), parser.tokenise(document)):
        assert shown(tokenised, tokenised.sentences) == [
            "Dann sah Wilhelm II. den Hof .",
            "Sie traf Josef K.",
            "Danach ging sie .",
        ]
