import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from hybridcoref.core.errors import InputError
from hybridcoref.core.escaping import xml_safe
from hybridcoref.formats.input_file import decode_xml, parse_xml


def refusal(content):
    with pytest.raises(InputError) as caught:
        parse_xml(content.encode() if isinstance(content, str) else content, "a.xml")
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1", "windows-1252"])
def test_the_declared_encoding_is_honoured(encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?><a>Bär</a>'
    assert parse_xml(content.encode(encoding), "a.xml").text == "Bär"


def test_harmless_entities_are_expanded():
    content = b'<!DOCTYPE a SYSTEM "absent.dtd" [<!ENTITY b "B&#228;r">]><a n="&b;">&b;</a>'
    root = parse_xml(content, "a.xml")
    assert (root.text, root.get("n")) == ("Bär", "Bär")


def test_an_error_names_the_file_and_the_line():
    cause = "not well-formed XML: Opening and ending tag mismatch: b line 2 and a"
    assert refusal("<a>\n<b>\n</a>") == f"a.xml, line 3: {cause}"
    assert "not well-formed" in refusal("")


def test_another_encoding_than_the_declared_one_is_named():
    assert "not in the encoding" in refusal("<a>Bär und Wolf</a>".encode("cp1252"))


@pytest.mark.parametrize("use", ["<a>&e9;</a>", '<a n="&e9;"/>'])
def test_nested_entities_that_explode_are_refused(use):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    assert "entities expand" in refusal(f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]>{use}')


def test_one_long_entity_that_is_used_very_often_is_refused():
    content = f'<!DOCTYPE a [<!ENTITY e "{"x" * 50_000}">]><a>{"&e;" * 50_000}</a>'
    assert "entities expand" in refusal(content)


def test_other_files_are_never_loaded(write):
    text, dtd = write("other.txt", "Wolf").as_uri(), write("a.dtd", '<!ENTITY e "Wolf">').as_uri()
    assert "never loaded" in refusal(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{text}">]><a>&e;</a>')
    assert "never loaded" in refusal(f'<!DOCTYPE a SYSTEM "{dtd}"><a>&e;</a>')
    assert "never loaded" in refusal(f'<!DOCTYPE a [<!ENTITY % d SYSTEM "{dtd}">%d;]><a>&e;</a>')


def test_forbidden_characters_are_replaced_with_a_warning(caplog):
    assert xml_safe("a\tb\r\n🐺", "tale") == "a\tb\r\n🐺"
    assert not caplog.text
    assert xml_safe("a\x0cb\x01", "tale") == "a b\ufffd"
    assert "tale: replaced 2 control characters" in caplog.text


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_becomes_xml_of_the_same_length(text):
    element = etree.Element("a")
    element.text = xml_safe(text, "tale")
    assert len(parse_xml(etree.tostring(element), "a.xml").text or "") == len(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_decoded_content_gives_the_same_bytes_again(encoding):
    content = "\ufeff<a>Bär\r\n</a>"
    assert decode_xml(content.encode(encoding), "a.xml") == (content, encoding)
