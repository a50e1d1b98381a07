from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from hybridcoref import render
from hybridcoref.core.errors import InputError
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.entities import named_entities
from hybridcoref.formats.plain import read_plain, split_collection
from hybridcoref.formats.tei_writer import write_tei
from hybridcoref.text.tokens import segment_by_rule
from tests.helpers import TALE, chains, labelled
from tests.tei_files import CAST, NAMESPACE, marked, read, read_all, tei, without_ours

ENTITIES = '<!DOCTYPE TEI [<!ENTITY auml "&#228;"><!ENTITY paar "Veit und Grete">]>\n'


def written(content, *chains):
    return write_tei([marked(read(content).document, *chains)]).decode()


def body_of(content):
    inner = content.partition("<body>")[2].partition("</body>")[0]
    return inner.replace(' resp="hybridcoref:1"', "")


def letters(result):
    """Each entity's mentions by the numbers of their characters, white space not counted."""
    text = result.document.text
    number = {at: n for n, at in enumerate(at for at, c in enumerate(text) if not c.isspace())}

    def covered(mention):
        tokens = [result.document.tokens[index] for index in mention.indices]
        return [number[at] for t in tokens for at in range(t.start, t.end) if at in number]

    return sorted(sorted(map(covered, entity.mentions)) for entity in result.entities)


@pytest.mark.parametrize(
    ("markup", "mention", "expected"),
    [
        ("Die Mül<pb/>lerin kam", "Müllerin", "Die [Mül<pb/>lerin] kam"),
        ("Der <expan><ex>König</ex></expan>", "König", "Der <expan>[<ex>König</ex>]</expan>"),
        (
            "Der <choice><am>K</am><ex>Kö</ex></choice>",
            "Kö",
            "Der [<choice><am>K</am><ex>Kö</ex></choice>]",
        ),
        ('Die Mül-<lb break="no"/>\nlerin', "Müllerin", 'Die [Mül-<lb break="no"/>\nlerin]'),
        ("<hi>D</hi>ie Magd kam", "Die Magd", "[<hi>D</hi>ie Magd] kam"),
        ("<hi>Die Magd</hi> kam", "Die Magd", "<hi>[Die Magd]</hi> kam"),
        ("Die<note>Trine</note> Magd", "Die Magd", "[Die<note>Trine</note> Magd]"),
        (
            "Die <choice><sic>Mgad</sic><corr>Magd</corr></choice>",
            "Die Magd",
            "[Die <choice><sic>Mgad</sic><corr>Magd</corr></choice>]",
        ),
        ("<w>Die</w> <w>Magd</w>", "Magd", "<w>Die</w> [<w>Magd</w>]"),
        ("Der B&auml;r &amp; &#220;x", "Bär & Üx", "Der [B&auml;r &amp; &#220;x]"),
        ("🐺 <![CDATA[<Veit>]]>", "Veit", "🐺 <![CDATA[<]]>[<![CDATA[Veit]]>]<![CDATA[>]]>"),
        ("<seg n='>' >Veit</seg >", "Veit", "<seg n='>' >[Veit]</seg >"),
    ],
)
def test_where_a_mention_is_tagged(markup, mention, expected):
    content = tei(f"<p>{markup}</p>", prologue=ENTITIES)
    output = written(content, [mention])
    shown = body_of(output).replace('<rs ref="#e1">', "[").replace("</rs>", "]")
    assert shown == f"<p>{expected}</p>"
    assert without_ours(output) == content
    assert chains(read(output)) == [[mention]]


def test_a_mention_that_crosses_tags_is_written_in_linked_parts():
    output = written(tei("<p>Die <hi>Magd kam</hi></p>"), ["Die Magd"])
    assert body_of(output) == (
        '<p><rs ref="#e1" xml:id="m1.1" next="#m1.2">Die</rs>'
        ' <hi><rs ref="#e1" xml:id="m1.2" prev="#m1.1">Magd</rs> kam</hi></p>'
    )
    assert chains(read(output)) == [["Die Magd"]]


@pytest.mark.parametrize("markup", ["&paar;", "<w>Veit und Grete</w>"])
def test_what_cannot_be_cut_is_marked_whole_with_a_warning(markup, caplog):
    content = tei(f"<p>{markup} kamen</p>", prologue=ENTITIES)
    assert chains(read(written(content, ["Veit und Grete"]))) == [["Veit und Grete"]]
    assert not caplog.text
    assert chains(read(written(content, ["Grete"]))) == [["Veit und Grete"]]
    assert "a.xml: 1 mentions begin or end within" in caplog.text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("declared", "mark", "encoding"),
    [
        ("UTF-8", "\ufeff", "utf-8"),
        ("UTF-16", "\ufeff", "utf-16-le"),
        ("UTF-16", "\ufeff", "utf-16-be"),
        ("ISO-8859-1", "", "latin-1"),
    ],
)
def test_the_file_keeps_its_encoding_and_line_ends(declared, mark, encoding, line_end):
    prologue = f"{mark}<?xml version='1.0' encoding='{declared}'?>\n"
    content = tei("<p>Süß grüßt\n der\n Bär &#321;uk.</p>", prologue=prologue)
    data = content.replace("\n", line_end).encode(encoding)
    result = marked(read(data).document, ["der Bär Łuk"])
    output = write_tei([result])
    assert without_ours(output.decode(encoding)).encode(encoding) == data
    assert not {"\r", "\n"} & set(output.decode(encoding).replace(line_end, ""))
    assert read(output).entities[0].name == result.entities[0].name
    assert chains(read(render(result, "tei"))) == [["der Bär Łuk"]]


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (tei("<p>Veit</p>"), "teiHeader profileDesc particDesc"),
        (tei("<p>Veit</p>", "<revisionDesc/>"), "teiHeader profileDesc particDesc"),
        (tei("<p>Veit</p>", "<profileDesc><langUsage/></profileDesc>"), "profileDesc particDesc"),
        (tei("<p>Veit</p>", CAST), "profileDesc particDesc"),
        ("<TEI><text><p>Veit</p></text></TEI>", "TEI standOff"),
    ],
)
def test_the_list_goes_where_tei_allows_it(content, place):
    output = written(content, ["Veit"])
    (ours,) = etree.fromstring(output).xpath("//*[local-name()='listPerson'][@resp]")
    path = [etree.QName(element).localname for element in ours.iterancestors()]
    assert " ".join(reversed(path)).endswith(place)
    assert output.count("<profileDesc>") <= 1
    assert "</profileDesc>" not in output.partition("<revisionDesc/>")[2]
    assert without_ours(output) == content
    assert written(output, ["Veit"]) == output


def test_our_elements_take_the_editions_prefix():
    content = f'<t:TEI xmlns:t="{NAMESPACE}"><t:text><t:p>Veit</t:p></t:text></t:TEI>'
    root = etree.fromstring(written(content, ["Veit"]))
    assert {etree.QName(element).namespace for element in root.iter()} == {NAMESPACE}
    assert root.findtext(".//{*}rs") == "Veit"


def test_the_editions_own_tags_stay_and_its_people_are_pointed_at():
    body = '<p xml:id="e3"><rs ref="#wirt">Er</rs> ruft Grete, die ihn und <rs ref="#x">Karo</rs>'
    content = tei(f"{body} mit dem Boten sieht.</p>", CAST)
    output = written(content, ["Er", "ihn"], ["Grete", "die"], ["Boten"])
    pointers = etree.fromstring(output).xpath("//*[@resp]/@ref")
    assert pointers == ["#wirt", "#grete", "#grete", "#wirt", "#e3_2"]
    assert without_ours(output) == content
    assert chains(read(output)) == [["Er", "ihn"], ["Grete", "die"], ["Boten"]]


def test_a_new_result_replaces_an_earlier_one():
    content = tei("<p>Die <hi>Magd ruft</hi> <![CDATA[den Wirt]]>.</p>")
    earlier = written(content, ["Die Magd"], ["Wirt"])
    assert written(earlier, ["Magd", "den"]) == written(content, ["Magd", "den"])


def test_a_tag_added_by_hand_counts_if_it_points_into_our_list():
    output = written(tei("<p>Veit ruft, und er geht.</p>"), ["Veit"])
    assert chains(read(output.replace(" er ", ' <rs ref="#e1">er</rs> '))) == [["Veit", "er"]]


def test_tales_that_were_resolved_apart_go_into_the_one_file():
    content = tei(
        "<div><head>Die Furt</head><p>Veit kam.</p></div>"
        "<div><head>Das Wehr</head><p>Da ging Veit.</p></div>"
    )
    tales = split_collection(read(content).document)
    output = write_tei([marked(tale, ["Veit"]) for tale in tales]).decode()
    assert chains(read(output)) == [["Veit"], ["Veit"]]
    assert without_ours(output) == content


def test_each_work_of_a_corpus_gets_its_labels():
    content = f"<teiCorpus>{tei('<p>Veit kam.</p>')}{tei('<p>Da ging Grete.</p>')}</teiCorpus>"
    one, other = (labels.document for labels in read_all(content))
    output = write_tei([marked(one, ["Veit"]), marked(other, ["Grete"])]).decode()
    assert [chains(labels) for labels in read_all(output)] == [[["Veit"]], [["Grete"]]]
    assert without_ours(output) == content


def test_several_texts_in_one_output_make_a_new_corpus():
    copies = read_all(write_tei([labelled("[Veit]1 kam ."), labelled("[Anna]1 sah [sich]1 .")]))
    assert list(map(chains, copies)) == [[["Veit"]], [["Anna", "sich"]]]


def test_an_edition_is_not_written_together_with_other_texts(run, write):
    files = write("a.txt", "Anna kam."), write("b.xml", tei("<p><hi>Veit</hi> kam.</p>"))
    code, output, messages = run("convert", *files, "--format", "tei")
    assert (code, output, messages.count("\n")) == (2, "", 1)
    assert "b.xml: a TEI file keeps its markup only in an output of its own" in messages
    with pytest.raises(InputError, match="output of its own"):
        write_tei([read(files[1].read_bytes()), labelled("[Anna]1 kam .")])


def test_plain_text_becomes_a_minimal_tei():
    document = read_plain(f"Erstes Kapitel\n\n{TALE}", "a.txt", "Die Axt")
    output = render(marked(document, ["Müllerin", "Mutter"], ["Konrad"]), "tei")
    root = etree.fromstring(output.encode())
    assert root.findtext("{*}teiHeader//{*}title") == "Die Axt"
    assert [etree.QName(each).localname for each in root.find(".//{*}div")] == ["head", "p", "p"]
    assert [person.get("sex") for person in root.iter("{*}person")] == ["FEMALE", "MALE"]
    assert read(output).document.text == document.text


def test_a_word_that_a_line_end_parts_stays_one():
    document = read_plain("Da kam die Mül-\r\nlerin heim.", "a.txt", "a")
    assert chains(read(write_tei([marked(document, ["Mül-\r\nlerin"])]))) == [["Müllerin"]]


def test_an_empty_text_is_written():
    assert read(write_tei([Resolution(read_plain("", "a.txt", "a"))])).document.text == ""


@pytest.mark.parametrize("is_tei", [True, False])
def test_markup_in_texts_and_names_stays_text(is_tei):
    text, name = "Veit schrieb <script>a&b</script> ]]>", '=1+1 "</persName><script/>'
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    document = read(tei(f"<p>{escaped}</p>")).document if is_tei else read_plain(text, "a", name)
    result = marked(document, ["Veit", "<script>"])
    output = render(replace(result, entities=[replace(result.entities[0], name=name)]), "tei")
    assert "<script" not in output
    again = read(output)
    assert (again.document.text, again.entities[0].name) == (text, name)


WORDS = ["Veit ", "die ", "Magd", ", ", "\r\n ", "B&auml;r ", "&lt;", "🐺 ", "<![CDATA[a < b ]]>"]
BREAKS = ["<pb/>", "<lb/>", '<lb break="no"/>', "Mül-<lb/>", "<!-- c -->", "<w>ihn</w> "]
FRAMES = [
    "<hi>{}</hi>",
    "<note>{}</note>",
    "<l>{}</l>",
    "<stage>{}</stage>",
    '<persName ref="#wirt">{}</persName>',
    "<choice><sic>Mgad</sic><corr>{}</corr></choice>",
]
MARKUP = st.recursive(
    st.lists(st.sampled_from(WORDS + BREAKS), min_size=1, max_size=4).map("".join),
    lambda inner: st.builds(
        lambda a, frame, b, c: a + frame.format(b) + c, inner, st.sampled_from(FRAMES), inner, inner
    ),
    max_leaves=10,
)


def any_result(data, document):
    """Its mentions may nest, cross, have gaps, and run over paragraphs."""
    document = segment_by_rule(document)
    indices = st.frozensets(st.integers(0, len(document.tokens) - 1), min_size=1, max_size=3)
    groups = [[], [], []]
    for number, own in enumerate(data.draw(st.lists(indices, min_size=1, max_size=6))):
        gaps = () if number % 3 else tuple(sorted(set(range(min(own), max(own))) - own))
        mention = Mention(document, min(own), max(own), gaps)
        if not any(mention in group for group in groups):
            groups[data.draw(st.integers(0, 2))].append(mention)
    return Resolution(document, named_entities(filter(None, groups)))


@settings(max_examples=200)
@given(st.lists(MARKUP, min_size=1, max_size=2), st.data())
def test_any_chains_in_any_edition_survive_and_change_nothing_else(paragraphs, data):
    content = tei("".join(f"<p>Da {each}</p>" for each in paragraphs), prologue=ENTITIES)
    content = content.replace("]]><![CDATA[", "")
    result = any_result(data, replace(read(content).document, tokens=()))
    output = write_tei([result]).decode()
    assert without_ours(output) == content
    again = read(output)
    assert again.document.text == result.document.text
    assert letters(again) == letters(result)


@given(st.lists(st.sampled_from([*WORDS, "\n\n", ". ", "\xa0"])), st.data())
def test_any_chains_in_any_plain_text_survive(words, data):
    result = any_result(data, read_plain("Da " + "".join(words), "a.txt", "a"))
    assert letters(read(write_tei([result]))) == letters(result)
