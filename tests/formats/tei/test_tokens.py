"""Editions in which every word is a <w>."""

import re

import pytest

from hybridcoref.formats.tei.tei_writer import write_tei
from hybridcoref.io.loading import read_file
from tests.helpers import chains
from tests.tei_files import marked, read, tei

TEXT = "Die Magd rief: »Komm (bald), Veit!« Er kam – zu spät."


def tokenised(text, between="", mark="pc"):
    tokens = re.findall(r"\w+|\S", text)
    tags = ["w" if token.isalnum() else mark for token in tokens]
    return between.join(f"<{tag}>{token}</{tag}>" for tag, token in zip(tags, tokens, strict=True))


def text_of(markup):
    return read(tei(f"<p>{markup}</p>")).document.text


@pytest.mark.parametrize("mark", ["pc", "w", "c"])
@pytest.mark.parametrize("marks", ["»«", "«»", "„“", '""'])
def test_an_edition_without_spaces_gets_the_printed_ones(mark, marks):
    text = TEXT.translate(str.maketrans("»«", marks))
    assert text_of(tokenised(text, mark=mark)) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<w>Er</w> <w>kam</w><pc>-</pc><w>lief</w> <w>weg</w> <pc>!</pc>", "Er kam-lief weg !"),
        ("<w>Er</w><hi><w>kam</w></hi><pb/><w>heim</w>", "Er kam heim"),
        ('<w>Es</w><w join="right">geht</w><w>s</w><pc>!</pc>', "Es gehts !"),
        ('<w>Er</w>\n<w>kam</w>\n<pc join="left">.</pc>\n<w>Ja</w>', "Er kam. Ja"),
        ('<w>Ost</w>\n<pc join="both">-</pc>\n<w>west</w>', "Ost-west"),
        ('<w>Die</w><w part="I">Mül-</w><lb/><w part="F">lerin</w>', "Die Müllerin"),
        ('<w>Die</w><w>Mül</w><lb break="no"/><w>lerin</w><w>kam</w>', "Die Müllerin kam"),
        ("<w>Die</w><w><w>Haus</w><w>tür</w></w><w>f<hi>ie</hi>l</w>", "Die Haustür fiel"),
        ("<w>Er</w><w>h&#228;lt</w><w>an</w>", "Er hält an"),
        ("<s>Er kam.</s><s>»Geh!</s>«", "Er kam. »Geh!«"),
    ],
)
def test_neighbours_are_two_words_unless_the_markup_joins_them(markup, text):
    assert text_of(markup) == text


def test_labels_go_around_the_words_and_are_read_back():
    document = read(tei(f"<p>{tokenised(TEXT)}</p>")).document
    copy = read(write_tei([marked(document, ["Die Magd"], ["Veit", "Er"])]))
    assert (copy.document.text, chains(copy)) == (TEXT, [["Die Magd"], ["Veit", "Er"]])


def test_a_tokenised_novel_has_the_words_of_its_plain_edition(data):
    files = ("samples/eltec-level2-DEU008.xml.gz", "sources/eltec/DEU008.xml.gz")
    texts = (read_file(data / file)[0].document.text for file in files)
    tokenised_words, plain_words = (re.findall(r"\w+", text) for text in texts)
    assert tokenised_words == plain_words
