import logging
import re
import shutil
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hybridcoref.core.document import Document, Passage
from hybridcoref.core.errors import InputError, ModelError
from hybridcoref.core.files import RESOURCES
from hybridcoref.formats.conllu import read_conllu
from hybridcoref.formats.plain import read_plain
from hybridcoref.parsing.parser import Parser, paragraphs_of
from hybridcoref.parsing.stanza_internals import best_tree
from hybridcoref.speech.quotes import find_quotes
from tests.helpers import TALE, conllu

LONG = "Sie gingen weiter" + " und weiter" * 20 + "."


def texts(text, **layers):
    return [paragraph.text for paragraph in paragraphs_of(Document("test", text, **layers))]


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["WIRT: Ich komme gleich.", "GAST: Ich warte hier.", "WIRT: Ich bin schon da."],
        ["Anna: Ich komme gleich.", "Paul: Ich warte hier.", "Anna: Ich bin schon da."],
        ["– Ich komme gleich.", "– Ich warte hier.", "– Ich bin schon da."],
        [LONG, "Zweites Kapitel", LONG, "Liebe Mutter,", "ich komme."],
        ["Die Nixe", "Es war einmal eine Nixe, die saß am Fluss."],
    ],
    ids=["play", "names", "dashes", "unwrapped", "title"],
)
def test_a_line_is_a_paragraph_where_nothing_is_wrapped(paragraphs):
    assert texts("\n".join(paragraphs)) == paragraphs


@pytest.mark.parametrize(
    ("indent", "line_end", "gap"),
    [("", "\n", "\n"), ("  ", "\n", "\n"), ("", "\n\n", "\n\n\n\n"), ("", "\r\r\n", "\f\f")],
    ids=["short last line", "indented", "double-spaced", "converted twice"],
)
def test_wrapped_paragraphs_are_found(indent, line_end, gap):
    wrapped = line_end.join(textwrap.wrap(LONG, 70, initial_indent=indent))
    assert texts(gap.join([wrapped] * 3)) == [LONG] * 3


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("der Kö-\nnig", "der König"),
        ("der Kö¬ \r\n  nig", "der König"),
        ("der Kö\xad\nnig", "der König"),
        ("der Ko\u0308-\n\n\fnig", "der König"),
        ("der KÖ-\nNIG", "der KÖNIG"),
        ("der Lord-\nProtektor", "der Lord-Protektor"),
        ("Haus-\nund Hofmeister", "Haus- und Hofmeister"),
        ("  die\tſcho\u0364ne\xa0 Ni\u200bxe ", "die schöne Nixe"),
        ("Er rief: >>Nur _du_ -- komm!<<", "Er rief: „Nur du – komm!“"),
        ("\x1b[1;32mAnna\x1b[0m kam", "Anna kam"),
        ("Anna\x00sah\x1b \ud800ihn", "Anna sah ihn"),
    ],
)
def test_typing_and_wrapping_leave_no_trace(typed, clean):
    assert texts(typed) == [clean]


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (
            "=Anna= sah ~ihn~, +den\nKönig+, *ganz* **nah** und _=allein=_.",
            "Anna sah ihn, den König, ganz nah und allein.",
        ),
        (
            "»=Komm!=« rief =Ober=Förster= Berg =un=willig",
            "„Komm!“ rief Ober-Förster Berg unwillig",
        ),
        ("=Anna=\nlachte", "Anna lachte"),
        ("der Kö=\nnig und sein Haus= und Hof=Narr", "der König und sein Haus- und Hof-Narr"),
        ("Anna[1] sah[A] den*) König¹ [12] dort[^a] stehen.**)", "Anna sah den König dort stehen."),
        ("Anna ging [S. 12] heim", "Anna ging heim"),
        ("die [Nixe](https://example.org/Nixe_(Sage)) sang", "die Nixe sang"),
        ("> Anna kam\n> heim\\.", "Anna kam heim."),
        ("D e r  K ö n i g sah F r i tz, und e r lief", "Der König sah Fritz, und er lief"),
        ("Mu¨ller, B¨acker, Ko \u0308nig und Ba¨ume", "Müller, Bäcker, König und Bäume"),
        ("deꝛ Heꝛꝛ", "der Herr"),
    ],
)
def test_an_editions_signs_leave_no_trace(typed, clean):
    assert texts(typed) == [clean]


@pytest.mark.parametrize(
    "text",
    [
        "Es gilt 2 + 2 = 4 und E=mc bei ~5 m² oder 10³ km².",
        "Graf B*** traf die Lehrer*innen (*1950) in ***.",
        "Ruf +49 30 an, er kann C++ und sagt[e] #Hallo.",
    ],
)
def test_other_signs_stay(text):
    assert texts(text) == [text]


def test_a_picture_does_not_part_its_sentence():
    text = "Anna kam\n\n[Bild]\n\nnach Hause.\n\n[Bild]\n\nDort schlief sie."
    pictures = [Passage(at, at + 6, "picture") for at in (text.index("["), text.rindex("["))]
    assert texts(text, skipped=pictures) == ["Anna kam nach Hause.", "Dort schlief sie."]


def test_a_skipped_note_does_not_part_its_sentence():
    text = "Anna kam [Fußnote\n\nzwei] nach Hause."
    note = Passage(text.index("["), text.index("]") + 1, "note")
    assert texts(text, skipped=[note]) == ["Anna kam nach Hause."]


@given(st.text("ab Z-\xad\u200b\u0308\n\r\t\x00_#>,.=*[]1¨", max_size=30))
def test_each_letter_leads_back_to_its_place(text):
    for paragraph in paragraphs_of(Document("test", text)):
        assert paragraph.text == " ".join(paragraph.text.split())
        for at, letter in enumerate(paragraph.text):
            if letter in "abZ":
                assert text[paragraph.start_of(at) : paragraph.end_of(at + 1)][0] == letter


def sentences(parser, text):
    document = parser.tokenise(read_plain(text, "test", "test"))
    return [" ".join(document.tokens[at].norm for at in each) for each in document.sentences]


@pytest.mark.parametrize(
    "expected",
    [
        ["Er kam am 3. Mai nach Hause .", "Sie blieb ."],
        ["Da trat Hr. v. B. ins Zimmer .", "Er grüßte ."],
        ["Sie sprach mit Hrn. v. B.", "Er schwieg ."],
        ["Dr. Berg und Frl. Marie lasen E. T. A. Hoffmann ."],
        ["Im 19. Jahrhundert gab es z. B. Kutschen usw. in Alt-Berlin ."],
        ["Er kam im Jahre 1848 .", "Dann sprang er ."],
        ["„ Komm ! “ rief er .", "„ Wohin ?! “ fragte sie ."],
    ],
    ids=lambda expected: expected[0],
)
def test_sentences_survive(parser, expected):
    text = re.sub(r" (?=[.!?“])|(?<=„) ", "", " ".join(expected))
    assert sentences(parser, text) == expected


def test_a_heading_is_one_sentence_and_paragraph(parser):
    text = "Eins. Der Anfang Anna kam. Paul ging."
    document = parser.tokenise(Document("test", text, headings=[Passage(0, 16, "Eins")]))
    assert document.sentences[0] == document.paragraphs[0] == range(4)
    assert len(document.paragraphs) == 2


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("der alte König sah den Wald und " * 720, 5040),
        (f"Anna sah {'a' * 10_000} und lachte.", 6),
        ("Anna😀 sah\x00 \x07ihn \ud83d.", 5),
        ("\x1a\u200b", 0),
    ],
    ids=["no punctuation", "long word", "emoji and controls", "nothing"],
)
def test_odd_texts_are_parsed(parser, text, tokens):
    document = parser.parse(read_plain(text, "test", "test"))
    assert len(document.tokens) == len(document.parse) == tokens


def test_an_overlong_string_is_refused(parser):
    with pytest.raises(InputError, match=r"test: longer than the limit of 20,000,000 characters"):
        parser.tokenise(Document("test", "a" * 20_000_001))


def test_a_foreign_text_gets_one_warning(parser, caplog):
    with caplog.at_level(logging.WARNING):
        parser.parse(Document("tale", TALE))
        parser.parse(parser.parse(Document("yarn", "The king and his daughter went to the well.")))
    assert caplog.messages == ["yarn does not seem to be German, so expect poor results"]


def parse(parser, text):
    return parser.parse(Document("test", text))


def test_a_sentence_gets_tags_lemmas_and_a_tree(parser):
    document = parse(parser, "Die Mutter ging zum Brunnen.")
    _, mother, went, to_the, well, _ = document.parse
    assert (mother.upos, mother.feats["Gender"], mother.deprel, mother.head) == (
        "NOUN",
        "Fem",
        "nsubj",
        2,
    )
    assert (went.lemma, went.head) == ("gehen", None)
    assert (to_the.head, well.head) == (4, 2)


def test_old_spelling_parses_like_new(parser):
    old = parse(parser, "Er weiß, daß es eine Thür giebt, die offen seyn muß.")
    new = parse(parser, "Er weiß, dass es eine Tür gibt, die offen sein muss.")
    assert old.parse == new.parse


def test_wrapped_lines_make_no_paragraphs(parser):
    wrapped = "\n\n".join(textwrap.fill(paragraph, 50) for paragraph in TALE.split("\n\n"))
    a, b = parse(parser, wrapped), parse(parser, TALE)
    assert (a.sentences, a.paragraphs, a.parse) == (b.sentences, b.paragraphs, b.parse)


@settings(max_examples=25)
@given(st.text("Der Königſ äß\n\r\t.,„“'1…<>😀|", max_size=60))
def test_no_character_is_lost(parser, text):
    document = parse(parser, text)
    assert "".join(token.text for token in document.tokens).replace(" ", "") == "".join(
        text.split()
    )
    assert len(document.parse) == len(document.tokens)


def test_a_given_parse_is_used_as_it_is(parser):
    (labels,) = read_conllu(conllu("1\tAnna\t_\tINTJ\t_\t_\t0\troot\t_\t_"), "a", "a")
    assert parser.parse(labels.document).parse[0].upos == "INTJ"


def test_titles_in_marks_are_no_speech(parser):
    document = parse(parser, "Im Gasthof „Löwe“ rief er: „Sie sagte ‚Komm her!‘ zu mir.“")
    openings = [document.tokens[quote.first + 1].text for quote in find_quotes(document)]
    assert openings == ["Sie", "Komm"]


def test_a_folder_of_models_is_used(parser, tmp_path):
    folder = shutil.copytree(RESOURCES / "parser", tmp_path / "models")
    # A folder runs in Stanza's own pipeline, which the bundled models go round.
    by_stanza, direct = parse(Parser(folder), TALE), parse(parser, TALE)
    for layer in ("tokens", "sentences", "parse"):
        assert getattr(by_stanza, layer) == getattr(direct, layer)
    (folder / "pos.pt").unlink()
    with pytest.raises(ModelError, match=r"pos\.pt: no such file"):
        parse(Parser(folder), TALE)


def test_the_cache_answers_without_models_and_mends_itself(parser, tmp_path, monkeypatch):
    expected = parse(Parser(cache=tmp_path), TALE).parse
    with monkeypatch.context() as patch:
        patch.setattr("hybridcoref.parsing.parser.load_analyser", pytest.fail)
        assert parse(Parser(cache=tmp_path), TALE).parse == expected
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:-9])
    assert parse(Parser(cache=tmp_path), TALE).parse == expected == parse(parser, TALE).parse


def test_a_cycle_is_broken_where_it_costs_least():
    scores = np.array([[0, 0, 0], [-5, 0, -1], [-3, -1, 0]])
    assert best_tree(scores)[1:].tolist() == [2, 0]


def test_only_the_better_of_two_roots_stays():
    scores = np.array([[0, 0, 0], [-1, 0, -9], [-2, -9, 0]])
    assert best_tree(scores)[1:].tolist() == [0, 1]
