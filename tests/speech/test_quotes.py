import pytest

from hybridcoref.core.document import Document
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.speech.quotes import find_speech


@pytest.fixture(scope="module")
def speeches(parser):
    lexicon = load_rules("novel", None).lexicon

    def found(text):
        document = parser.parse(Document("test", text))
        quotes = [speech.quote for speech in find_speech(document, lexicon)]
        return [quote.placed_in(document).text for quote in quotes]

    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Komm, sagte der Wirt, es ist spät. Die Magd schwieg.", ["Komm", "es ist spät."]),
        ("Da sprach er: Ich gehe. Du bleibst hier. Dann ging er.", ["Ich gehe. Du bleibst hier."]),
        ("Karl war müde. Wo bist du? rief er und stand auf.", ["Wo bist du?"]),
        ("Ich gehe, sagte Karl, der Sohn des Wirts. Anna lachte.", ["Ich gehe"]),
        ("Ich gehe, fuhr er fort, indem er aufstand; du bleibst.", ["Ich gehe", "du bleibst."]),
        (
            "Wo bist du? fragte Karl.\n\nIch bin im Hof.\n\nDa ging er hinaus.",
            ["Wo bist du?", "Ich bin im Hof."],
        ),
        ("Ich gehe, sagte er. – Bleib doch! rief sie.", ["Ich gehe", "Bleib doch!"]),
        (
            "– Er kam gestern, sagte Karl, und ich sah ihn.\n\n– Wo ist er? Anna stand auf.",
            ["– Er kam gestern", "und ich sah ihn.", "– Wo ist er?"],
        ),
        ("Als er kam, fragte sie nach dem Weg.", []),
        ("Er sei müde, sagte Karl.", []),
        ("Sich umwendend, sagte er: „Komm.“", ["„Komm.“"]),
    ],
    ids=[
        "resumed",
        "after a colon",
        "narration around it",
        "apposition",
        "long inquit",
        "reply",
        "two in a paragraph",
        "dashes",
        "clause",
        "indirect",
        "participle",
    ],
)
def test_speech_without_marks_ends_where_the_narration_begins(speeches, text, expected):
    assert speeches(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Er wollte das Kind „erziehen“, und es lief davon.", []),
        ("Sie hielt ihn für „den klügsten Kopf der ganzen Stadt“ und ging.", []),
        ("„Der Alte“ hieß er im Dorf.", []),
        ("Der Wirt sprach „komm her“ und winkte.", ["„komm her“"]),
        ("„Nein“ lachte sie.", ["„Nein“"]),
    ],
)
def test_a_term_in_marks_is_no_speech(speeches, text, expected):
    assert speeches(text) == expected


def test_a_speech_without_marks_may_end_the_text_at_any_word(speeches):
    words = "Komm , sagte er , es ist spät . Da rief sie : Nein".split()
    for stop in range(1, len(words) + 1):
        assert all(speeches(" ".join(words[:stop])))
