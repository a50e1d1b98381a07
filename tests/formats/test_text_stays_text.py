"""Markup in a text and a formula as a name stay text, in every output."""

import csv
import io
from dataclasses import replace

import pytest
import yaml
from lxml import etree, html

from hybridcoref import render
from hybridcoref.core.resolution import Quote
from hybridcoref.io.format_table import OUTPUT_FORMATS
from tests.helpers import labelled

TABLES = [name for name, format in OUTPUT_FORMATS.items() if format.is_table]

SCRIPT, FORMULA = "<script>alert(1)</script>", "=1+1"
XML = ("tei", "xmi", "gexf", "graphml")
# No program runs these. A new format must be listed here, or get a test below.
INERT = ("text", "resolved", "json", "jsonlines", "conllu", "conll", "semeval")


@pytest.fixture(scope="module")
def result():
    labels = labelled(f"[Anna]1 rief [Karl]2 {SCRIPT} . {FORMULA} sagte [er]2 zu [ihr]1 .")
    anna, karl = labels.entities
    return replace(
        labels,
        document=replace(labels.document, name=FORMULA + SCRIPT),
        entities=[replace(anna, name=SCRIPT), replace(karl, name=FORMULA)],
        quotes=[Quote(5, 5, karl.id, anna.id)],
    )


def test_no_format_is_left_out():
    assert {*XML, *INERT, *TABLES, "html", "cast"} == set(OUTPUT_FORMATS)


@pytest.mark.parametrize("format", INERT)
def test_plain_formats_hold_them_unchanged(result, format):
    written = render(result, format)
    assert SCRIPT in written
    assert FORMULA in written


@pytest.mark.parametrize("format", XML)
def test_xml_holds_them_as_values(result, format):
    tree = etree.fromstring(render(result, format).encode())
    assert tree.xpath("//*[local-name() = 'script']") == []
    assert {SCRIPT, FORMULA} <= set(tree.xpath("//@* | //text()"))


def test_the_page_shows_them_and_has_no_script_of_theirs(result):
    written = render(result, "html")
    assert SCRIPT not in written
    assert f"{SCRIPT} . {FORMULA}" in html.fromstring(written).find_class("text")[0].text_content()


@pytest.mark.parametrize("format", TABLES)
def test_no_cell_is_a_formula(result, format):
    rows = csv.reader(io.StringIO(render(result, format)), delimiter=";")
    cells = {cell for row in rows for cell in row}
    assert {SCRIPT, f"'{FORMULA}", f"'{FORMULA}{SCRIPT}"} <= cells
    assert not any(cell.startswith("=") for cell in cells)


def test_a_cast_holds_them_as_strings():
    name, result = f"{FORMULA}{SCRIPT}", labelled("Der [Graf]1 kam . " * 3)
    named = replace(result, entities=[replace(result.entities[0], name=name)])
    (entry,) = yaml.safe_load(render(named, "cast"))["characters"]
    assert entry["name"] == name
