import logging
import re

import pytest

from hybridcoref.core.document import Document, Passage
from hybridcoref.core.errors import InputError
from hybridcoref.formats.plain import read_plain
from tests.helpers import TALE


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
