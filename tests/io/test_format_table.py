"""Every format that we write and read keeps its chains."""

import ast
import csv
import io
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html

from hybridcoref import HybridcorefError, Link, batch, data_frame
from hybridcoref.core.resolution import Mention, Quote, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.format_table import OUTPUT_FORMATS, format_of
from hybridcoref.formats.labels import moved_to
from hybridcoref.formats.token_files import DocumentAssembler
from hybridcoref.io import read_file, render, render_bytes
from tests.helpers import chains, labelled

WITH_GAPS = ("json", "conllu", "tei", "xmi")
IN_BRACKETS = ("conllu", "conll", "semeval")
each_format = pytest.mark.parametrize("format", [*WITH_GAPS, "conll", "semeval", "jsonlines"])

WORDS = [
    "Anna",
    "Thür",
    "ſie",
    "zum",
    "1812",
    "„",
    "“",
    '"',
    ".",
    "😀",
    "<script>",
    "&amp;",
    "=1+1",
]
WORDS += ["#", "_", "-", "(1)", "|", "[CLS]", "]]>"]
SEPARATORS = st.sampled_from(["space", "space", "none", "sentence", "paragraph"])

TABLES = [name for name, format in OUTPUT_FORMATS.items() if format.is_table]

SCRIPT, FORMULA = "<script>alert(1)</script>", "=1+1"
XML = ("tei", "xmi", "gexf", "graphml", "svg")
# No program runs these. A new format must be listed here, or get a test below.
INERT = ("text", "resolved", "json", "jsonlines", "conllu", "conll", "semeval")


def cross(one, other):
    a, b = sorted([one, other])
    return a.first < b.first < a.last < b.last or (a.gaps + b.gaps and b.first <= a.last)


@st.composite
def resolutions(draw, format):
    words = draw(st.lists(st.tuples(st.sampled_from(WORDS), SEPARATORS), min_size=1, max_size=12))
    text = DocumentAssembler()
    for word, separator in words:
        text.add(word, space_after=separator != "none")
        if separator in ("sentence", "paragraph"):
            text.start_sentence(new_paragraph=separator == "paragraph")
    document = text.document("test")
    covered = st.frozensets(st.integers(0, len(words) - 1), min_size=1, max_size=4)
    entity_of = {}
    for tokens, entity in draw(st.lists(st.tuples(covered, st.integers(1, 3)), max_size=8)):
        first, last = min(tokens), max(tokens)
        gaps = sorted({*range(first, last)} - tokens) if format in WITH_GAPS else ()
        entity_of[Mention(document, first, last, tuple(gaps))] = entity
    groups = [[m for m in entity_of if entity_of[m] == entity] for entity in (1, 2, 3)]
    if format in IN_BRACKETS:  # which cannot tell crossing mentions of one entity from nested ones
        groups = [
            [m for m in group if not any(cross(a, b) for a, b in combinations(group, 2) if b == m)]
            for group in groups
        ]
    return Resolution(document, named_entities(groups))


def letters(labels):
    """Chains by the places of their characters, white space aside, for tokens may change."""
    places, count = [], 0
    for token in labels.document.tokens:
        places.append(range(count, count := count + len(token.text)))
    return sorted(
        sorted(
            [at for index in mention.indices for at in places[index]] for mention in each.mentions
        )
        for each in labels.entities
    )


def saved_and_read(labels, format, folder):
    file = folder / "no-telling-suffix"
    file.write_bytes(render_bytes(labels, format))
    (copy,) = read_file(file)
    return copy


@each_format
@given(data=st.data())
def test_any_chains_survive(tmp_path_factory, format, data):
    labels = data.draw(resolutions(format))
    copy = saved_and_read(labels, format, tmp_path_factory.getbasetemp())
    assert "".join(copy.document.text.split()) == "".join(labels.document.text.split())
    assert letters(copy) == letters(labels)
    sentence_of = labels.document.sentence_of
    is_joined = any(sentence_of[each.first] != sentence_of[each.last] for each in labels.mentions)
    if format == "conllu" and is_joined:
        assert len(copy.document.sentences) < len(labels.document.sentences)
    elif format != "tei":
        assert copy.document.sentences == labels.document.sentences


@each_format
def test_markup_and_formulas_stay_text(tmp_path, format):
    labels = labelled("[=1+1]1 rief [<script>alert(1)</script>]2 und [&lt;]1 .")
    labels = replace(labels, document=replace(labels.document, name="<script>"))
    assert chains(saved_and_read(labels, format, tmp_path)) == chains(labels)
    if format in ("tei", "xmi"):
        assert "<script>" not in render(labels, format)


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_a_users_tei_as_a_string_is_declared_as_utf_8(write, encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?><TEI><text><p>Tür</p></text></TEI>'
    written = render(read_file(write("a.xml", content.encode(encoding))), "tei")
    assert written == content.replace(encoding, "UTF-8")


@pytest.fixture(scope="module")
def result(parser):
    labels = labelled(f"[Anna]1 rief [Karl]2 {SCRIPT} . {FORMULA} sagte [er]2 zu [ihr]1 .")
    labels = moved_to(parser.parse(labels.document), labels)
    anna, karl = labels.entities
    return replace(
        labels,
        document=replace(labels.document, name=FORMULA + SCRIPT),
        entities=[replace(anna, name=SCRIPT), replace(karl, name=FORMULA)],
        quotes=[Quote(5, 5, karl.id, anna.id)],
    )


def test_no_format_is_left_out():
    assert {*XML, *INERT, *TABLES, "html", "cast", "pdf", "png"} == set(OUTPUT_FORMATS)


@pytest.mark.parametrize("format", INERT)
def test_plain_formats_hold_them_unchanged(result, format):
    written = render(result, format)
    assert SCRIPT in written
    assert FORMULA in written


@pytest.mark.parametrize("format", XML)
def test_xml_holds_them_as_values(result, format):
    tree = etree.fromstring(render(result, format).encode())
    assert tree.xpath("//*[local-name() = 'script']") == []
    values = set(tree.xpath("//@* | //text()"))
    # A figure breaks a long name into lines.
    assert FORMULA in values and (SCRIPT[:16] if format == "svg" else SCRIPT) in values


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


@pytest.mark.parametrize("format", OUTPUT_FORMATS.values(), ids=list(OUTPUT_FORMATS))
def test_each_suffix_chooses_its_format(format):
    for suffix in (format.suffix, *format.other_suffixes):
        assert isinstance(format, type(OUTPUT_FORMATS[format_of(Path(f"tale{suffix}"))]))


def test_the_table_imports_no_reader_or_writer():
    program = "import sys, hybridcoref.format_table; print(*sys.modules)"
    root = Path(__file__).parents[2]
    modules = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=root).split()
    packages = {name.split(".")[1] for name in modules if name.startswith("hybridcoref.")}
    assert packages == {"core", "format_table"}


@pytest.mark.parametrize("table", TABLES)
def test_a_data_frame_has_the_rows_and_columns_of_the_csv(result, table):
    pytest.importorskip("pandas", reason="needs the extra `pandas`")
    header, *rows = csv.reader(render([result, result], table).splitlines(), delimiter=";")
    frame = data_frame([result, result], table)
    assert (list(frame.columns), len(frame)) == (header, len(rows))
    assert list(data_frame([], table).columns) == header


def test_a_data_frame_holds_numbers_and_the_users_own_text():
    pytest.importorskip("pandas", reason="needs the extra `pandas`")
    labels = labelled(f"[{FORMULA}]1 rief : „ [Ich]1 komme “ , „ Gut “ .")
    links, quotes = [Link(*labels.mentions[::-1], "test", 0.25)], [Quote(3, 6, 1), Quote(8, 10)]
    labels = replace(labels, links=links, quotes=quotes)
    mentions, speakers = data_frame(labels, "mentions"), data_frame(labels, "quotes")["speaker"]
    assert (mentions["text"][0], mentions["score"].sum()) == (FORMULA, 0.25)
    assert (speakers.dtype, list(speakers.isna())) == ("Int64", [False, True])
    with pytest.raises(HybridcorefError, match="choose one of characters"):
        data_frame(labels, "html")


def test_without_pandas_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(HybridcorefError, match="extra `pandas`"):
        data_frame(labelled("[Anna]1 kam ."))


def test_folder_runs_know_no_format_by_its_name():
    for module in (Path(batch.__file__).parent).glob("*.py"):
        compared = (
            n for n in ast.walk(ast.parse(module.read_bytes())) if isinstance(n, ast.Compare)
        )
        values = {
            n.value for each in compared for n in ast.walk(each) if isinstance(n, ast.Constant)
        }
        assert not values & {*OUTPUT_FORMATS}, module.name
